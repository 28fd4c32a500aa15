#pragma once

#include "tests/differential/program.hpp"

namespace layc::differential {

/// A program whose elements hold lists of random items, which its loops change, copy, share and append.
Program generate_lists(std::uint64_t seed);

}  // namespace layc::differential
