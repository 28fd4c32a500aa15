#pragma once

#include "ir/module.hpp"

namespace layc::ir {

/// Throws InternalError unless values are defined before use, types agree, and regions end as Opcode says.
void verify(const Module& module, const Function& function);

}  // namespace layc::ir
