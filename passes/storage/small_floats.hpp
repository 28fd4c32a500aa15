// IEEE-style floats of any width up to f64's, from integer and f32 or f64 operations.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// Rounds an f32 or f64 once, ties to even. The code is a u32 or u64.
ir::Value encode_small_float(ir::Builder& builder, ir::Value value, const ir::Encoding& encoding);
/// From a code of any unsigned type to an f32 if that holds every value, and otherwise to an f64.
ir::Value decode_small_float(ir::Builder& builder, ir::Value code, const ir::Encoding& encoding);

/// `f16`, the one small float that processors convert.
inline ir::Encoding half_precision() { return ir::Encoding::floating(5, 10); }

}  // namespace layc::passes
