// Cheaper forms of integer vector arithmetic with a constant. Back ends know them for scalars.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// These give Value::None where the plain operation is as good.
ir::Value multiply_by_constant(ir::Builder& builder, ir::Value value, ir::Bits factor);
/// The divisor is neither 0 nor -1.
ir::Value divide_by_constant(ir::Builder& builder, ir::Value value, ir::Bits divisor);

}  // namespace layc::passes
