// An order drawn on a small array: each element's position, and the path that memory takes through them.
#pragma once

#include <string>
#include <vector>

#include "ir/layout.hpp"

namespace layc::reports {

/// Small enough to draw, and large enough to show how the order repeats and ends.
std::vector<std::int64_t> sample_extents(const ir::Order& order, int rank);

/// Adds SVG elements below `y`, and moves that past them. The positions are those of an array of the sample's extents,
/// with the last index fastest. An element's colour tells its cache line in the first group.
void paint_order(const ir::Layout& layout, int rank, const std::vector<std::int64_t>& positions,
                 std::int64_t cache_line, double left, std::string& svg, double& y);

}  // namespace layc::reports
