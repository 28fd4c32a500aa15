// A register of u32 lanes, to and from codes of `bits` bits that lie end to end from a byte's boundary.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// It may read up to three bytes past the run.
ir::Value read_bit_run(ir::Builder& builder, ir::Value start, int bits, int lanes);
void write_bit_run(ir::Builder& builder, ir::Value start, int bits, ir::Value codes);

/// For a run of at most 32 bits, to and from the low bits of a u32.
ir::Value spread_bit_run(ir::Builder& builder, ir::Value word, int bits, int lanes);
ir::Value collect_bit_run(ir::Builder& builder, int bits, ir::Value codes);

}  // namespace layc::passes
