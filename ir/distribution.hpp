// What the runtime needs to know of a program whose kernels run on MPI ranks.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace layc::ir {

/// Whether it is the type that a distributed array has in kernels, with global extents and no memory.
inline bool is_shape(const ArrayType& type) { return type.is_twin && type.leaves.empty(); }

/// Becomes a lay::mpi::detail::Kind.
struct RankKind {
    /// The rank; the bytes of a packed scalar; whether it has lists; the ghost depth asked for, or 0; for each axis its
    /// reach, whether it wraps, its granule and whether it may be split; the leaves, each as its packed scalars and its
    /// groups; and the formats of the array and its arenas. Lists of any length start with that.
    std::vector<std::int64_t> table;
    // Entry functions, or empty where none is needed.
    /// (array) gives every element of zeroed memory its defaults.
    std::string fill;
    /// (array, words, i64[4] first, i64[4] end, i64[leaves] offsets, i64 scalars) copies the codes of a box to words,
    /// `scalars` for each element, and for each leaf from its offset unless that is negative. With lists they simply
    /// follow each other, and `pack` sizes the words.
    std::string pack;
    std::string unpack;
};

/// By array type.
using Distribution = std::map<int, RankKind>;

}  // namespace layc::ir
