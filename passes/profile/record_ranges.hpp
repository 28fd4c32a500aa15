#pragma once

#include "passes/profile/instrument.hpp"

namespace layc::passes {

/// Records each array's greatest size, and the ends of the values that go into and out of each leaf.
void record_ranges(const ir::Module& module, ir::Function& function, const Instrumented& kernel);

}  // namespace layc::passes
