#pragma once

#include <span>

#include "migrate/parse/program.hpp"

namespace layc::migrate {

using Nodes = std::vector<NodeId>;
using Symbols = std::set<SymbolId>;

/// An OpenMP or OpenACC directive, with the statement below it as each configuration has it.
struct Pragma {
    FileId file;
    int directive;
    Nodes statements;
};

/// Who uses what, and who calls whom. Every list of nodes is in rising order.
class Index {
public:
    Index(const Program& program, const Files& files);

    struct Entry {
        /// The Reference, Member and Arrow nodes that name it.
        Nodes mentions;
        /// The Assign, Update, Variable and FieldValue nodes that give it a value.
        Nodes writes;
        bool is_address_taken = false;

        // Of functions.
        Nodes bodies;
        Nodes calls;
        Nodes returns;
        /// Those that it calls, names, or may call through a pointer; and the reverse.
        Symbols callees;
        Symbols callers;
    };

    const Entry& operator[](SymbolId symbol) const { return entries_[symbol]; }
    const std::vector<Pragma>& pragmas() const { return pragmas_; }
    bool is_defined(SymbolId function) const { return function != none && !entries_[function].bodies.empty(); }
    std::span<const NodeId> within(const Nodes& nodes, NodeId outer) const;
    /// What a write stores, or none for an Update.
    NodeId value_of(NodeId write) const;
    /// The functions that a call may run: the one named, or all that it could reach through a pointer.
    std::vector<SymbolId> targets(NodeId call) const;
    /// Both include the functions given.
    Symbols called_from(Symbols functions) const { return closure(std::move(functions), &Entry::callees); }
    Symbols calling(Symbols functions) const { return closure(std::move(functions), &Entry::callers); }
    /// The functions that an expression or statement calls or names.
    Symbols functions_in(NodeId outer) const;
    /// Whether several threads may run it at once.
    bool is_parallel(NodeId node) const;
    /// The innermost For or Loop around a node, or none.
    NodeId loop_around(NodeId node) const;

private:
    Symbols closure(Symbols functions, Symbols Entry::* edges) const;
    void add_node(NodeId id);
    void find_pragmas(const Files& files);

    const Program& program_;
    std::vector<Entry> entries_;
    std::vector<SymbolId> pointed_functions_;
    std::vector<Pragma> pragmas_;
    std::set<NodeId> parallel_statements_;
    Symbols parallel_functions_;
};

}  // namespace layc::migrate
