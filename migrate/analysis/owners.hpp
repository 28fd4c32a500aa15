#pragma once

#include "migrate/analysis/flow.hpp"

namespace layc::migrate {

/// How the code at some place gets to the columns of the array that a pointer is into.
struct Owner {
    /// The mention of the array, if that is a member: the columns are in the same struct.
    NodeId member = none;
    /// Whether that mention is part of the pointer's own expression.
    bool is_at_hand = false;
    /// The parameter that they are passed with. With neither, they are the variable beside the array.
    SymbolId parameter = none;
};

class Owners {
public:
    Owners(const Context& context, const Flow& flow) : context_(context), program_(context.program), flow_(flow) {}

    /// Refuses a pointer that has no one owner, or whose owner may change while it is in use.
    std::optional<Owner> of(NodeId pointer) const;
    bool are_same(const Owner& left, const Owner& right) const;

private:
    /// Whether all that were found agree.
    bool collect(NodeId pointer, bool is_at_hand, std::optional<Owner>& found, Symbols& visited) const;
    bool is_same_expression(NodeId left, NodeId right) const;
    bool stays_valid(const Owner& owner, NodeId use) const;
    bool may_replace(NodeId replacement, NodeId member) const;

    const Context& context_;
    const Program& program_;
    const Flow& flow_;
};

}  // namespace layc::migrate
