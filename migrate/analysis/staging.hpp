#pragma once

#include "migrate/analysis/uses.hpp"

namespace layc::migrate {

/// Elements that a callee sees as plain structs.
struct Buffer {
    int argument = 0;
    /// Without it, the whole array is converted.
    std::optional<Product> bytes;
    bool is_read_or_written = false;
    bool is_written = false;
    bool is_freed = false;
    /// The argument that gets an MPI request, if the elements arrive only once that has been waited for.
    int request = -1;
};

/// A call around which elements go from the columns to the array of structs, and back if it may change them.
struct StagedCall {
    NodeId call = none;
    std::vector<Buffer> buffers;
    /// Whether it runs code that works on both columns and plain structs, and must be told to use the structs.
    bool hides_columns = false;
};

struct Staging {
    std::vector<StagedCall> calls;
    /// The calls of `MPI_Wait` and `MPI_Waitall` that complete such a receive.
    std::set<NodeId> waits;
};

Staging plan_staging(const Context& context, const Lifetime& lifetime, const Flow& flow, const Uses& uses);

}  // namespace layc::migrate
