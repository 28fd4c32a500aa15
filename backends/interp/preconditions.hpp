// What ir::Opcode promises of memory IR. Back ends rely on it, so a pass that breaks it should be caught here.
#pragma once

#include "ir/function.hpp"

namespace layc::interp {

/// Throws InternalError for an operation or a type that memory IR may not have.
void require_memory_ir(const ir::Function& function);

/// Throws InternalError if one lane of this arithmetic has operands that memory IR may not give it.
void require_defined(const ir::Function& function, const ir::Op& op, ir::Scalar result, ir::Scalar operand, ir::Bits a,
                     ir::Bits b);

}  // namespace layc::interp
