#pragma once

#include "ir/opcode.hpp"

namespace layc::ir {

/// One lane of an arithmetic operation other than Constant: its meaning, for folding and for the interpreter.
/// `operand` is the type of the last operand; operands that the operation lacks are ignored.
Bits evaluate(Opcode code, Scalar result, Scalar operand, Bits a, Bits b = 0, Bits c = 0);

/// False if either is a NaN.
bool is_at_most(Scalar scalar, Bits a, Bits b);

/// Whether both are integers, and Convert changes no value.
bool keeps_every_value(Scalar from, Scalar to);

/// The value that changes nothing as the first operand of an accumulation with Add, Min, Max, And, Or or Xor.
Bits neutral_element(Opcode combine, Scalar scalar);

}  // namespace layc::ir
