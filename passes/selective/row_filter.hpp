#pragma once

#include <set>

#include "analysis/effects.hpp"
#include "ir/builder.hpp"

namespace layc::passes {

/// Iterations that one run of a filter judges: a bit each in a u64.
inline constexpr int filter_lanes = 64;

struct RowFilter {
    /// A u64 with a bit for each iteration that has to run.
    ir::Value survivors = ir::Value::None;
    /// The expected share of such iterations.
    double share = 1;
    /// The arrays' leaves that it reads, at the loop's index, which the caller must keep within them.
    std::set<analysis::Place> planes;
};

/// Emits a test that tells which of the loop's iterations from `first` on would do nothing.
///
/// It runs the body's conditions on masks, without branches, as far as they are cheap and read only dense planes.
/// A condition that it cannot evaluate may go either way, so it never drops an iteration that has an effect or a run
/// error. The one exception is counting, as in a cut flow, which it does itself for the iterations that it drops.
RowFilter emit_row_filter(ir::Builder& builder, const ir::Op& loop, ir::Value first);

/// The share of an If's runs that take its first region.
double share_of_first_side(const ir::Op& branch);

}  // namespace layc::passes
