#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Spells out the cases that Lay defines and processors do not, leaving arithmetic as memory IR wants it.
///
/// Divisors avoid 0 and -1, shift counts are masked, floats are clamped before they become integers, and masks meet
/// only bitwise operations. Only the clean-up of Stage::Lowered keeps these forms.
void legalize_arithmetic(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
