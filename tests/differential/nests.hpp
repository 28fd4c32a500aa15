#pragma once

#include "tests/differential/program.hpp"

namespace layc::differential {

/// A program of matrix nests in the shapes that passes block, interchange, fuse and peel, and of near misses.
Program generate_nests(std::uint64_t seed);

}  // namespace layc::differential
