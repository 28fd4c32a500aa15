#pragma once

#include "passes/lower/addressing.hpp"

namespace layc::passes {

/// Lowers a Load or Store of a bit field, and returns its results.
///
/// A scalar goes through the aligned words that hold it. Lanes whose fields follow each other from a byte's boundary
/// are packed and unpacked in registers; any others are gathered, or stored one by one.
ir::Values access_bit_field(ir::Builder& builder, const ir::Op& access, ir::Value memory, Addressing& addressing,
                            int gather_lanes);

}  // namespace layc::passes
