#pragma once

#include "migrate/analysis/lifetime.hpp"

namespace layc::migrate {

/// Where a pointer may point. A null one has no origin.
struct Origin {
    bool array = false;
    bool elsewhere = false;
    /// Into the array, at a time when the array's own pointer may hold something else.
    bool unsettled = false;

    bool absorb(const Origin& other);
};

/// Which pointers point into the array. It is insensitive to the order of statements, and has one answer for each
/// variable, parameter, field and function result, and one for all pointers to elements that are stored elsewhere.
class Flow {
public:
    Flow(const Context& context, const Lifetime& lifetime);

    Origin origin(NodeId pointer) const;
    Origin origin_of_symbol(SymbolId symbol) const { return origins_[vertex_of_symbol(symbol)]; }
    /// Whether a column must be looked up once the pointer is known: it may point elsewhere, or working it out may
    /// move the array and its columns, as in `append()->x`.
    bool needs_lookup(NodeId pointer) const;
    bool is_stored_in_memory() const { return origins_[memory_].array; }
    /// The expressions that a pointer is made from, by arithmetic, casts and choices.
    Nodes leaves(NodeId pointer) const;
    /// Whether the callee is to see plain structs, rather than be rewritten.
    bool is_staged(NodeId argument) const;
    /// The write by which a local became the array before this mention of it, or none.
    NodeId adoption_before(NodeId mention) const;
    /// The first node, and one past the last, that may run between a local getting its value and this use.
    std::pair<NodeId, NodeId> stretch_before(NodeId use) const;
    /// What in that stretch may give the array a new block.
    std::span<const NodeId> replacements_before(NodeId use) const;
    /// Whether a pointer into a former block may still be used.
    bool outlives_blocks() const { return outlives_blocks_; }

private:
    using Vertex = std::int32_t;

    struct Passing {
        bool is_staged = false;
        bool is_returned = false;
    };

    bool can_hold(TypeId type) const { return context_.points_to_element(type) || context_.points_to_void(type); }
    SymbolId wrapped_library_function(SymbolId wrapper) const;
    Passing passing(NodeId argument) const;
    void add_leaves(NodeId pointer, Nodes& found) const;
    Vertex vertex_of_symbol(SymbolId symbol) const;
    Vertex vertex_of(NodeId leaf) const;
    void connect(NodeId value, Vertex target);
    void connect_call(NodeId call);
    void connect_symbols();
    void mark_stale_locals(const Symbols& assigning);
    void propagate();

    const Context& context_;
    const Program& program_;
    const Lifetime& lifetime_;
    /// These follow the symbols' own vertices.
    Vertex array_;
    Vertex resized_;
    Vertex maybe_array_;
    Vertex elsewhere_;
    Vertex memory_;
    Vertex indirect_result_;
    std::vector<Origin> origins_;
    std::vector<std::vector<Vertex>> successors_;
    Nodes replacements_;
    /// The writes to the array's pointer, and the calls that lead to one.
    Nodes moves_;
    bool outlives_blocks_ = false;
    mutable std::map<std::pair<SymbolId, int>, Passing> passings_;
};

}  // namespace layc::migrate
