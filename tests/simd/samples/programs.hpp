// Whole functions for the statement printer, and the sequences that a C++ compiler is tempted to round only once.
#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::samples {

/// Adds Entry functions that take a Frame of any bytes, and leave a result in it.
void add_programs(ir::Module& module, ir::Target target);

}  // namespace layc::samples
