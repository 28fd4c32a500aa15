// How many inline slots a list may get. The cost model picks among these.
#pragma once

#include <vector>

#include "analysis/length_estimates.hpp"

namespace layc::passes {

/// Rising, and never empty. They are limited by memory, which must stay near that of flat arrays with offsets (CSR)
/// however long a few of the lists are. So if the lengths are only guessed, only a small bound gives any slots.
std::vector<std::int64_t> inline_sizes(const std::vector<ir::Leaf>& leaves, int length,
                                       const analysis::LengthEstimate& lengths, bool optimizes_size);

/// A few that differ enough to be worth measuring.
std::vector<std::int64_t> inline_sizes_to_try(const std::vector<ir::Leaf>& leaves, int length,
                                              const analysis::LengthEstimate& lengths);

/// Whether it is padding that takes a layout with arenas beyond that limit on memory.
bool pads_lists_too_much(const std::vector<ir::Leaf>& leaves, const ir::Layout& layout,
                         const analysis::ListEstimates& lengths);

/// The bytes of a list in CSR: an offset and its items.
double csr_bytes(const std::vector<ir::Leaf>& leaves, int length, const analysis::LengthEstimate& lengths);

}  // namespace layc::passes
