#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Keeps in a variable the element that one iteration stores and the next one loads.
///
/// That shortens a recurrence such as `x[j] = f(x[j - 1])` by a trip through memory, and on lanes saves a gather. Where
/// it is always the same element, as in `y[i] += a[i, j] * x[j]`, the store moves after the loop as well.
bool carry_elements(const ir::Module& module, ir::Function& function, ir::Target target);

}  // namespace layc::passes
