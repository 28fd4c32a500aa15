// Powers -1/2, -3/2 and so on from the processor's estimate of a reciprocal square root, which spares the divider.
#pragma once

#include "ir/builder.hpp"
#include "ir/machine.hpp"

namespace layc::passes {

/// Whether base^(-halves / 2) is better estimated than divided out, for a base of this type.
bool can_estimate_inverse_root(const ir::Machine& machine, ir::Type type, int halves);

/// The product of `scale` and all of `factors`. They are kept apart so that the scale can join other constants.
struct InverseRoot {
    double scale = 1;
    ir::Values factors;
};

/// base^(-halves / 2), within 4 ULP for a normal base.
InverseRoot estimate_inverse_root(ir::Builder& builder, const ir::Machine& machine, ir::Value base, int halves);

/// base^exponent by squaring, for an exponent of at least 1.
ir::Value whole_power(ir::Builder& builder, ir::Value base, int exponent);

}  // namespace layc::passes
