// The number that some bits stand for.
#pragma once

#include "ir/type.hpp"

namespace layc::ir {

/// Holds any integer of Lay, and any sum or difference of two.
__extension__ using Wide = __int128;

constexpr Wide integer_value(Scalar scalar, Bits bits) {
    return is_signed(scalar) ? Wide{static_cast<std::int64_t>(bits)} : Wide{bits};
}

/// Of any type. Long integers are rounded.
inline double real_value(Scalar scalar, Bits bits) {
    return is_float(scalar) ? float_value(scalar, bits) : static_cast<double>(integer_value(scalar, bits));
}

}  // namespace layc::ir
