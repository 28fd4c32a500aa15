#pragma once

#include "migrate/analysis/allocators.hpp"

namespace layc::migrate {

/// A block that was filled as plain structs, and then becomes the array.
struct Adoption {
    /// The write to the array's pointer.
    NodeId write = none;
    /// The calls that may have allocated the block, which must note its size.
    std::vector<Allocation> allocations;
    /// The local that the size is noted beside. Without one it is noted in the struct of arrays.
    SymbolId local = none;
};

/// Where the array gets its memory.
struct Lifetime {
    /// By call. Each has its size.
    std::map<NodeId, Allocation> allocations;
    std::vector<Adoption> adoptions;
    /// Assignments of one struct's array to another's.
    Nodes transfers;
    /// Assignments from a local that held the array already.
    Nodes restorations;
    /// By the local: the write from which on it points to the array.
    std::multimap<SymbolId, NodeId> adopted_locals;
    /// Writes after which a pointer that was into the array is into a former one.
    Nodes replacements;
};

Lifetime find_lifetime(const Context& context);

}  // namespace layc::migrate
