#pragma once

#include "passes/profile/instrument.hpp"

namespace layc::passes {

/// Fills the histograms of list lengths. A list counts when it is emptied or dropped, and when the kernel returns.
///
/// A call that does little with a long array counts only a sample of its lists on return, so that many such calls do
/// not take quadratic time.
void count_lengths(const ir::Module& module, ir::Function& function, const Instrumented& kernel);

}  // namespace layc::passes
