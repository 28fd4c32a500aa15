#pragma once

#include "tests/differential/program.hpp"

namespace layc::differential {

/// A program of stencils with random ranks, points, boundaries and ranges. It may be `fast`, and then computes only
/// with small multiples of a quarter, which no order of operations rounds.
Program generate_stencils(std::uint64_t seed);

}  // namespace layc::differential
