// Counts the misses of a nest from its footprints. A loop finds again what its previous round touched, if all that one
// round touches fits into the sets that its addresses fall in. `benchmarks/run misses` compares this with cachegrind.
#pragma once

#include "analysis/walks.hpp"
#include "ir/machine.hpp"

namespace layc::analysis {

/// In each of the three caches, and then in the TLB.
using Misses = std::array<double, 4>;

/// For each walk, in all the nest's runs, with the loop at one level moved innermost. The orders are by array type.
std::vector<Misses> count_misses(const Nest& nest, std::size_t innermost, const std::vector<ir::Order>& orders,
                                 const ir::Machine& machine);

}  // namespace layc::analysis
