#include "ir/counters.hpp"

namespace layc::ir {

std::uint64_t order_key(Scalar scalar, Bits value) {
    if (!is_float(scalar)) return is_signed(scalar) ? value ^ (Bits{1} << 63) : value;
    const Bits sign = Bits{1} << (bit_size(scalar) - 1);
    return value ^ ((value & sign) != 0 ? low_bits(bit_size(scalar)) : sign);
}

Bits from_order_key(Scalar scalar, std::uint64_t key) {
    if (!is_float(scalar)) return wrap(scalar, order_key(scalar, key));
    const Bits sign = Bits{1} << (bit_size(scalar) - 1);
    const Bits all = low_bits(bit_size(scalar));
    return (key ^ ((key & sign) != 0 ? sign : all)) & all;
}

}  // namespace layc::ir
