#include "ir/evaluate.hpp"

#include <bit>
#include <cmath>
#include <string>

#include "support/diagnostics.hpp"

namespace layc::ir {
namespace {

[[noreturn]] void refuse(Opcode code, Scalar operand) {
    throw InternalError("cannot evaluate " + std::string(info(code).name) + " on " + std::string(name_of(operand)));
}

template <class Float>
Bits evaluate_float(Opcode code, Scalar scalar, Bits first, Bits second, Bits third) {
    const auto a = static_cast<Float>(float_value(scalar, first));
    const auto b = static_cast<Float>(float_value(scalar, second));
    const auto c = static_cast<Float>(float_value(scalar, third));
    const auto bits = [scalar](Float value) { return float_bits(scalar, value); };
    switch (code) {
        case Opcode::Add: return bits(a + b);
        case Opcode::Sub: return bits(a - b);
        case Opcode::Mul: return bits(a * b);
        case Opcode::Div: return bits(a / b);
        case Opcode::Neg: return bits(-a);
        case Opcode::Abs: return bits(std::fabs(a));
        case Opcode::Min: return b < a ? second : first;
        case Opcode::Max: return a < b ? second : first;
        case Opcode::Equal: return a == b;
        case Opcode::NotEqual: return a != b;
        case Opcode::Less: return a < b;
        case Opcode::LessEqual: return a <= b;
        case Opcode::Sqrt: return bits(std::sqrt(a));
        case Opcode::Floor: return bits(std::floor(a));
        case Opcode::Ceil: return bits(std::ceil(a));
        case Opcode::Round: return bits(std::nearbyint(a));
        case Opcode::Trunc: return bits(std::trunc(a));
        case Opcode::Fma: return bits(std::fma(a, b, c));
        case Opcode::CopySign: return bits(std::copysign(a, b));
        case Opcode::RsqrtEstimate: return bits(1 / std::sqrt(a));
        default: refuse(code, scalar);
    }
}

Bits evaluate_integer(Opcode code, Scalar scalar, Bits a, Bits b) {
    const bool has_sign = is_signed(scalar);
    const auto signed_a = static_cast<std::int64_t>(a);
    const auto signed_b = static_cast<std::int64_t>(b);
    const bool a_less = has_sign ? signed_a < signed_b : a < b;
    const auto count = static_cast<int>(b & (bit_size(scalar) - 1));
    switch (code) {
        case Opcode::Add: return a + b;
        case Opcode::Sub: return a - b;
        case Opcode::Mul: return a * b;
        case Opcode::Div: return b == 0 ? 0 : !has_sign ? a / b : signed_b == -1 ? -a : signed_a / signed_b;
        case Opcode::Rem: return b == 0 ? 0 : !has_sign ? a % b : signed_b == -1 ? 0 : signed_a % signed_b;
        case Opcode::Neg: return -a;
        case Opcode::Abs: return has_sign && signed_a < 0 ? -a : a;
        case Opcode::Min: return a_less ? a : b;
        case Opcode::Max: return a_less ? b : a;
        case Opcode::And: return a & b;
        case Opcode::Or: return a | b;
        case Opcode::Xor: return a ^ b;
        case Opcode::Not: return ~a;
        case Opcode::Shl: return a << count;
        case Opcode::Shr: return has_sign ? signed_a >> count : a >> count;
        case Opcode::Popcount: return std::popcount(a << (64 - bit_size(scalar)));
        case Opcode::TrailingZeros: return std::countr_zero(a);
        case Opcode::Equal: return a == b;
        case Opcode::NotEqual: return a != b;
        case Opcode::Less: return a_less;
        case Opcode::LessEqual: return a_less || a == b;
        default: refuse(code, scalar);
    }
}

Bits convert_float(Scalar to, double value) {
    if (is_float(to)) return float_bits(to, value);
    if (to == Scalar::Bool) return value != 0;
    if (std::isnan(value)) return 0;
    const double beyond = std::ldexp(1.0, bit_size(to) - (is_signed(to) ? 1 : 0));
    if (value >= beyond) return highest(to);
    if (value <= (is_signed(to) ? -beyond : 0)) return lowest(to);
    return is_signed(to) ? static_cast<std::int64_t>(value) : static_cast<Bits>(value);
}

template <class Integer>
Bits convert_integer(Scalar to, Integer value) {
    // Straight to f32: by way of a double it would round twice.
    if (to == Scalar::F32) return float_bits(to, static_cast<float>(value));
    if (to == Scalar::F64) return float_bits(to, static_cast<double>(value));
    return to == Scalar::Bool ? value != 0 : wrap(to, value);
}

}  // namespace

Bits evaluate(Opcode code, Scalar result, Scalar operand, Bits a, Bits b, Bits c) {
    switch (code) {
        case Opcode::Identity: return a;
        case Opcode::Select: return a != 0 ? b : c;
        case Opcode::Bitcast: return wrap(result, a);
        case Opcode::FromHalf: return float_bits(result, std::bit_cast<_Float16>(static_cast<std::uint16_t>(a)));
        case Opcode::ToHalf: return std::bit_cast<std::uint16_t>(static_cast<_Float16>(float_value(operand, a)));
        case Opcode::Convert:
            if (is_float(operand)) return convert_float(result, float_value(operand, a));
            return is_signed(operand) ? convert_integer(result, static_cast<std::int64_t>(a))
                                      : convert_integer(result, a);
        default: break;
    }
    if (operand == Scalar::F32) return evaluate_float<float>(code, operand, a, b, c);
    if (operand == Scalar::F64) return evaluate_float<double>(code, operand, a, b, c);
    return wrap(result, evaluate_integer(code, operand, a, b));
}

bool is_at_most(Scalar scalar, Bits a, Bits b) { return evaluate(Opcode::LessEqual, Scalar::Bool, scalar, a, b) != 0; }

bool keeps_every_value(Scalar from, Scalar to) {
    if (!is_integer(from) || !is_integer(to)) return false;
    return is_signed(from) == is_signed(to) ? byte_size(to) >= byte_size(from)
                                            : is_signed(to) && byte_size(to) > byte_size(from);
}

Bits neutral_element(Opcode combine, Scalar scalar) {
    switch (combine) {
        case Opcode::Min: return highest(scalar);
        case Opcode::Max: return lowest(scalar);
        case Opcode::And: return wrap(scalar, ~Bits{0});
        default: return is_float(scalar) ? float_bits(scalar, -0.0) : 0;
    }
}

}  // namespace layc::ir
