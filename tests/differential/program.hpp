#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/differential/layouts.hpp"

namespace layc::differential {

/// The arguments `n` and `m` of `main`, from which all extents follow.
struct Sizes {
    std::int64_t n = 0;
    std::int64_t m = 0;
};

/// A valid program without races, whose kernel `main` prints all that it computes. Its array types are `T0`, `T1`
/// and so on, and any array parameters start empty.
struct Program {
    std::string source;
    std::vector<Element> array_types;
    std::vector<int> ranks;
    /// Worth running; the last is long enough for several chunks.
    std::vector<Sizes> sizes;
    /// For a larger `n`, interpreting the memory IR would take too long.
    std::int64_t longest_interpreted = 400;
};

Program generate(std::uint64_t seed);

}  // namespace layc::differential
