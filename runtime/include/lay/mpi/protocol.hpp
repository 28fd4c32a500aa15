// What kernels ask of the ranks. passes/distribute/requests.hpp has the same numbers, and describes each.
#ifndef LAY_MPI_PROTOCOL_HPP
#define LAY_MPI_PROTOCOL_HPP

#include <cstdint>

namespace lay::mpi::detail {

enum class Request : std::int64_t {
    Allocate,
    Resize,
    Gather,
    Locate,
    BeginLoop,
    SetRange,
    Use,
    StartLoop,
    NextBox,
    Bound,
    NewSpare,
    Append,
    AddTerm,
    Combine,
    Total,
    CombineArray,
    Agree,
};

inline constexpr int max_levels = 3;

enum LoopFlag : std::int64_t { Star = 1, Repeatable = 2, Ordered = 4 };
enum LeafFlag : std::int64_t { Read = 1, ReadAround = 2, Written = 4, Replaced = 8, ReadAcrossBorder = 16 };

}  // namespace lay::mpi::detail

#endif
