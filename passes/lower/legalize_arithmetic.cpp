#include "passes/lower/legalize_arithmetic.hpp"

#include <cmath>
#include <limits>
#include <set>

#include "passes/lower/constant_factors.hpp"
#include "passes/rewrite.hpp"
#include "passes/storage/small_floats.hpp"

namespace layc::passes {
namespace {

using namespace ir;
constexpr Value keep = Value::None;

/// The type is that of the last operand.
class Legalizer {
public:
    Legalizer(Builder& builder, Op& op) : builder_(builder), op_(op), type_(builder.type(op.operands.back())) {}

    Value run() {
        if (op_.code == Opcode::Convert) return conversion();
        if (op_.code == Opcode::FromHalf && !type_.is_vector())
            return decode_small_float(builder_, first(), half_precision());
        if (op_.code == Opcode::ToHalf && !type_.is_vector())
            return encode_small_float(builder_, first(), half_precision());
        if (type_.scalar == Scalar::Bool) return on_bools();
        if (!is_integer(type_.scalar)) return keep;
        switch (op_.code) {
            case Opcode::Mul:
                return type_.is_vector() && constant() ? multiply_by_constant(builder_, first(), *constant()) : keep;
            case Opcode::Div:
            case Opcode::Rem: return constant() ? constant_division(*constant()) : division();
            case Opcode::Shl:
            case Opcode::Shr: return shift();
            default: return keep;
        }
    }

private:
    Value first() const { return op_.operands.front(); }
    Value last() const { return op_.operands.back(); }
    std::optional<Bits> constant() const { return builder_.function().constant(last()); }
    Value integer(std::int64_t value) { return builder_.integer(type_, value); }

    /// An extent is never negative, so one unsigned comparison tests both ends of an index.
    Value index_test() {
        const Function& function = builder_.function();
        const Op* from_zero = function.defined_by(first(), Opcode::LessEqual);
        const Op* below = function.defined_by(last(), Opcode::Less);
        if (from_zero == nullptr || below == nullptr || function.constant(from_zero->operands[0]) != Bits{0} ||
            from_zero->operands[1] != below->operands[0])
            return keep;
        const Op* splat = function.defined_by(below->operands[1], Opcode::Splat);
        if (function.defined_by(splat != nullptr ? splat->operands[0] : below->operands[1], Opcode::Extent) == nullptr)
            return keep;
        const Value index = builder_.bitcast(below->operands[0], Scalar::U64);
        return builder_.less(index, builder_.bitcast(below->operands[1], Scalar::U64));
    }

    Value on_bools() {
        if (op_.code == Opcode::And) return index_test();
        if (op_.code == Opcode::Min) return builder_.both(first(), last());
        if (op_.code == Opcode::Max) return builder_.either(first(), last());
        if (!type_.is_vector()) return keep;
        switch (op_.code) {
            case Opcode::Equal: return builder_.invert(builder_.apply(Opcode::Xor, op_.operands));
            case Opcode::NotEqual: return builder_.apply(Opcode::Xor, op_.operands);
            case Opcode::Less: return builder_.both(builder_.invert(first()), last());
            case Opcode::LessEqual: return builder_.either(builder_.invert(first()), last());
            case Opcode::Select: {
                const Value chosen = builder_.both(first(), op_.operands[1]);
                return builder_.either(chosen, builder_.both(builder_.invert(first()), last()));
            }
            default: return keep;
        }
    }

    Value shift() {
        const Bits largest = bit_size(type_.scalar) - 1;
        op_.operands[1] = constant() ? builder_.constant(type_, *constant() & largest)
                                     : builder_.both(last(), builder_.constant(type_, largest));
        return keep;
    }

    Value constant_division(Bits divisor) {
        const bool is_minus_one = is_signed(type_.scalar) && divisor == ~Bits{0};
        if (is_minus_one && op_.code == Opcode::Div) return builder_.apply(Opcode::Neg, {first()});
        if (is_minus_one || divisor == 0) return integer(0);
        const Value quotient = type_.is_vector() ? divide_by_constant(builder_, first(), divisor) : keep;
        if (quotient == keep || op_.code == Opcode::Div) return quotient;
        const Value product = multiply_by_constant(builder_, quotient, divisor);
        return builder_.sub(first(), product != keep ? product : builder_.mul(quotient, last()));
    }

    Value division() {
        Value is_special = builder_.equal(last(), integer(0));
        if (is_signed(type_.scalar)) is_special = builder_.either(is_special, builder_.equal(last(), integer(-1)));
        const Value result = builder_.apply(op_.code, {first(), builder_.select(is_special, integer(1), last())});
        if (op_.code == Opcode::Rem) return result;
        // As bits, a divisor of -1 keeps the negation and one of 0 clears it.
        const Value special =
            is_signed(type_.scalar) ? builder_.both(builder_.apply(Opcode::Neg, {first()}), last()) : last();
        return builder_.select(is_special, special, result);
    }

    Value conversion() {
        const Type to = builder_.type(op_.result());
        if (to == type_) return first();
        if (to.scalar == Scalar::Bool) return builder_.apply(Opcode::NotEqual, {first(), builder_.constant(type_, 0)});
        if (type_.scalar == Scalar::Bool && type_.is_vector()) {
            const Value one = builder_.constant(to, is_float(to.scalar) ? float_bits(to.scalar, 1) : 1);
            return builder_.select(first(), one, builder_.constant(to, 0));
        }
        return is_float(type_.scalar) && is_integer(to.scalar) ? saturate(to) : keep;
    }

    Value saturate(Type to) {
        const int bits = bit_size(to.scalar) - (is_signed(to.scalar) ? 1 : 0);
        const int digits =
            type_.scalar == Scalar::F32 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
        const double beyond = std::ldexp(1.0, bits);
        const double largest = beyond - std::ldexp(1.0, std::max(0, bits - digits));
        const bool can_add_to_round = type_.is_vector() && type_.scalar == Scalar::F64 && bits <= 32;
        const Op* rounding = can_add_to_round ? builder_.function().defined_by(first(), Opcode::Round) : nullptr;
        const Value source = rounding != nullptr ? rounding->operands[0] : first();
        // Max turns NaN into its first operand.
        Value clamped = builder_.apply(Opcode::Max, {builder_.real(type_, is_signed(to.scalar) ? -beyond : 0), source});
        clamped = builder_.apply(Opcode::Min, {clamped, builder_.real(type_, largest)});
        if (is_signed(to.scalar))
            clamped = builder_.select(builder_.equal(source, source), clamped, builder_.real(type_, 0));
        if (rounding != nullptr) {
            // The last place of this sum is 1, so its low bits are the nearest integer.
            const Value sum = builder_.add(clamped, builder_.real(type_, 0x1.8p52));
            return builder_.convert(builder_.bitcast(sum, Scalar::I64), to.scalar);
        }
        const Value result = builder_.convert(clamped, to.scalar);
        if (bits <= digits) return result;
        const Value is_large = builder_.less_equal(builder_.real(type_, beyond), first());
        return builder_.select(is_large, builder_.constant(to, highest(to.scalar)), result);
    }

    Builder& builder_;
    Op& op_;
    Type type_;
};

}  // namespace

void legalize_arithmetic(Module& module, Function& function) {
    // A GPU converts single halves by itself.
    std::set<const Op*> native;
    walk(function.body, [&](const Op& launch) {
        if (launch.code != Opcode::Launch) return;
        walk_inside(launch, [&](const Op& op) {
            if (op.code == Opcode::FromHalf || op.code == Opcode::ToHalf) native.insert(&op);
        });
    });
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (!is_arithmetic(op.code) || op.operands.empty() || native.contains(&op)) return std::nullopt;
        const Value result = op.code == Opcode::Identity ? op.operands[0] : Legalizer(builder, op).run();
        return result == keep ? std::nullopt : std::optional(Values{result});
    });
}

}  // namespace layc::passes
