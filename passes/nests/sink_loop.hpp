// Moves a sequential loop inside the loop that it holds, where that one's iterations each keep to a row of their own.
//
//     for k in begin..end { head(k); for i in k + 1..n { row(k, i); } }
//
// Step k may read row k, since no later step changes it, as in every elimination. The rows that are still to be
// finished during the steps keep their order, and the others then take all the steps at once:
//
//     for k in begin..end { head(k); for i in k + 1..end { row(k, i); } }
//     for i in end..n { for k in begin..end { row(k, i); } }
#pragma once

#include "passes/nests/recompute.hpp"

namespace layc::passes {

struct Sinking {
    const ir::Op* steps = nullptr;
    const ir::Op* rows = nullptr;
    /// How far ahead of the step the rows begin, unless they are the same in every step.
    std::optional<std::int64_t> lead;
    /// Stores of the head whose values the rows use, and so can read back.
    Operations read_back;
};

std::optional<Sinking> find_sinking(const ir::Function& function, ir::Op& steps);

/// Builds both parts for a range of steps that is not empty.
void sink_loop(ir::Builder& builder, const Sinking& sinking, ir::Value begin, ir::Value end);

}  // namespace layc::passes
