// Recognises the library's allocators, and the program's own functions that hand on what one of those returns.
#pragma once

#include "migrate/analysis/values.hpp"

namespace layc::migrate {

/// A call that returns a fresh or resized block.
struct Allocation {
    NodeId call = none;
    /// Unknown if the callee works out the size itself; it then allocates at `inner`.
    std::optional<Product> bytes;
    NodeId inner = none;
    /// The arguments that are the block to resize, and the place for the new one.
    int old_block = -1;
    int result_place = -1;
    /// Whether the callee may read or write the block.
    bool touches_contents = false;
    /// Whether it is `malloc` or one of its kin, and so may fail, and can be undone by `free`.
    bool is_standard = false;
};

std::optional<Allocation> allocation_at(const Context& context, NodeId call);

/// The allocator that is given the address of this mention, as `posix_memalign` is.
std::optional<Allocation> allocation_filling(const Context& context, NodeId mention);

/// Whether the value is null or comes from an allocator, directly or through one local. Collects those calls.
/// `depth` counts the program's own allocators that the value lies in.
bool collect_allocations(const Context& context, NodeId value, std::vector<Allocation>& found, std::size_t depth);

}  // namespace layc::migrate
