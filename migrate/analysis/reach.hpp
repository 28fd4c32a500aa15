#pragma once

#include "migrate/analysis/values.hpp"

namespace layc::migrate {

/// A read or write through a pointer that is being followed.
struct Touch {
    NodeId node = none;
    /// Both in bytes, from where the pointer first pointed.
    Range offset;
    Range size;
    /// The same size, if the offset is 0 and the first call's arguments give it.
    std::optional<Product> product;
    bool writes = false;
    /// Whether the pointer is to an item of an array, which C does not let it leave.
    bool is_in_array = false;
    /// Whether it ends where the data says, as a string does, or is taken on trust.
    bool is_open_ended = false;
    /// Whether the pointer was never stored or passed on.
    bool is_direct = false;
    /// The argument that gets a request, if the write is complete only once that has been waited for.
    NodeId request = none;
};

/// Everything that the program may do with one pointer, through variables and calls.
struct Reach {
    std::vector<Touch> touches;
    /// Where it gets out of sight, and how, as in "is converted to an integer".
    NodeId escape = none;
    std::string how;
    /// The function without a body that it escapes to, if that is how.
    SymbolId unknown_callee = none;
    /// A cast to a pointer to an element.
    NodeId conversion = none;
    /// The variables and fields that hold it.
    Symbols holders;
    /// The functions that have it.
    Symbols functions;
    bool is_freed = false;
    bool is_reallocated = false;
    bool is_returned = false;
};

/// Follows what is done with a member, and with every pointer to it or into it.
Reach reach_of_member(const Context& context, NodeId member);

/// Follows an argument through its call. Storing it anywhere but in a local is an escape.
Reach reach_of_argument(const Context& context, NodeId argument);

/// The same for any pointer, within its function and those that it calls.
Reach reach_in_function(const Context& context, NodeId pointer);

}  // namespace layc::migrate
