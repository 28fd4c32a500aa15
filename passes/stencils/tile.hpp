// Several neighbouring rows at once, which share what they load and compute.
#pragma once

#include "ir/machine.hpp"
#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

inline constexpr Point single_point{1, 1, 1, 1};

/// The outputs of all points in a box of these extents, whose first is the stencil's point.
std::vector<Output> tile_outputs(Stencil& stencil, const Point& extents);
/// The values of the outputs, and their indices.
Nodes roots_of(const std::vector<Output>& outputs);

/// What a buffer holds, and the least and greatest offset along the row at which it is read.
using Stages = std::map<NodeId, std::pair<std::int64_t, std::int64_t>>;
Stages stages_of(const Graph& graph, const Nodes& roots);
Nodes contents_of(const Stages& stages);

/// The lanes of a row's vectors: those of one register of 64-bit values if it has no others, that is a cache line, and
/// its weights fit the registers.
int row_lanes(const Stencil& stencil, const ir::Machine& machine);

/// The tile with the least work for each point, among those that fit the registers. Its extents are powers of two.
Point choose_tile(Stencil& stencil, const ir::Machine& machine);

}  // namespace layc::passes::stencils
