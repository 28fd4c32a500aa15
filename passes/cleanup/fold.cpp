#include "passes/cleanup/fold.hpp"

#include <bit>
#include <cmath>

#include "ir/evaluate.hpp"

namespace layc::passes {
namespace {

using namespace ir;
constexpr Value none = Value::None;

class Folder {
public:
    Folder(Builder& builder, const Op& op, Stage stage)
        : builder_(builder), function_(builder.function()), op_(op), stage_(stage), type_(builder.type(op.result())) {}

    Value run() {
        if (op_.code == Opcode::Load) return table_entry();
        if (op_.operands.empty() || info(op_.code).effect != Effect::None) return none;
        if (!is_arithmetic(op_.code)) return vector_operation();
        if (op_.code == Opcode::Bitcast && function_.type(operand(0)).lanes != type_.lanes) return none;
        if (const Value value = all_constant(); value != none) return value;
        switch (op_.code) {
            case Opcode::Select: return selection();
            case Opcode::Convert: return conversion();
            case Opcode::Not:
            case Opcode::Neg: return inner(0, op_.code) != nullptr ? inner(0, op_.code)->operands[0] : none;
            case Opcode::Bitcast: {
                const Op* first = inner(0, Opcode::Bitcast);
                const bool keeps_lanes = first != nullptr && function_.type(first->operands[0]).lanes == type_.lanes;
                return keeps_lanes ? builder_.bitcast(first->operands[0], type_.scalar) : none;
            }
            default: break;
        }
        if (op_.operands.size() != 2) return none;
        if (const Value value = before_widening(); value != none) return value;
        if (is_float(function_.type(operand(0)).scalar)) return float_operation();
        return constant(1) ? with_constant(*constant(1)) : without_constant();
    }

private:
    Value operand(std::size_t index) const { return op_.operands[index]; }
    std::optional<Bits> constant(std::size_t index) const { return function_.constant(operand(index)); }
    const Op* inner(std::size_t index, Opcode code) const { return function_.defined_by(operand(index), code); }
    Value make(Bits bits) { return builder_.constant(type_, wrap(type_.scalar, bits)); }

    Value all_constant() {
        Bits bits[3] = {};
        for (std::size_t index = 0; index < op_.operands.size(); ++index) {
            if (!constant(index)) return none;
            bits[index] = *constant(index);
        }
        const Scalar from = function_.type(op_.operands.back()).scalar;
        // Half registers have no constants.
        if (stage_ == Stage::Lowered && op_.code == Opcode::Convert && type_.is_vector()) return none;
        return make(evaluate(op_.code, type_.scalar, from, bits[0], bits[1], bits[2]));
    }

    Value table_entry() {
        const Storage& table = function_.storage(op_.storage);
        if (table.kind != Storage::Kind::Table || type_.is_vector()) return none;
        Bits position = 0;
        for (std::size_t axis = 0; axis < table.extents.size(); ++axis) {
            const auto extent = static_cast<Bits>(table.extents[axis]);
            if (!constant(axis) || *constant(axis) >= extent) return none;
            position = position * extent + *constant(axis);
        }
        return make(table.contents[position]);
    }

    Value vector_operation() {
        switch (op_.code) {
            case Opcode::Splat:
            case Opcode::Any: return constant(0) ? make(*constant(0)) : none;
            case Opcode::MaskBits: return word_behind(operand(0), 0);
            case Opcode::Offset: return constant(1) == Bits{0} ? operand(0) : none;
            case Opcode::Half: {
                const Op* whole = inner(0, Opcode::Concat);
                return whole != nullptr ? whole->operands[op_.immediate] : none;
            }
            case Opcode::Concat: {
                const Op* low = inner(0, Opcode::Half);
                const Op* high = inner(1, Opcode::Half);
                const bool is_whole = low != nullptr && high != nullptr && low->operands == high->operands &&
                                      low->immediate == 0 && high->immediate == 1;
                return is_whole ? low->operands[0] : none;
            }
            default: return none;
        }
    }

    /// The bits of a mask that was made from words of a bit plane, computed from those words.
    Value word_behind(Value mask, int depth) {
        const Op* op = function_.definition(mask);
        if (op == nullptr || depth > 8) return none;
        const Bits all_lanes = low_bits(function_.type(mask).lanes);
        if (op->code == Opcode::Not || op->code == Opcode::And || op->code == Opcode::Or) {
            const Value first = word_behind(op->operands[0], depth + 1);
            if (first == none) return none;
            if (op->code == Opcode::Not) return builder_.apply(Opcode::Xor, {first, make(all_lanes)});
            const Value second = word_behind(op->operands[1], depth + 1);
            return second == none ? none : builder_.apply(op->code, {first, second});
        }
        if (op->code != Opcode::NotEqual || function_.constant(op->operands[1]) != Bits{0}) return none;
        const Op* test = function_.defined_by(op->operands[0], Opcode::And);
        const Op* word = test != nullptr ? function_.defined_by(test->operands[0], Opcode::Splat) : nullptr;
        const Op* own_bits = test != nullptr ? function_.defined_by(test->operands[1], Opcode::Lanes) : nullptr;
        if (word == nullptr || own_bits == nullptr) return none;
        for (std::size_t lane = 0; lane < own_bits->numbers.size(); ++lane) {
            if (own_bits->numbers[lane] != std::int64_t{1} << lane) return none;
        }
        return builder_.both(builder_.convert(word->operands[0], Scalar::U64), make(all_lanes));
    }

    Value selection() {
        if (constant(0)) return operand(*constant(0) != 0 ? 1 : 2);
        if (operand(1) == operand(2)) return operand(1);
        if (const Op* opposite = inner(0, Opcode::Not))
            return builder_.select(opposite->operands[0], operand(2), operand(1));
        if (type_.scalar != Scalar::Bool) return none;
        const Value condition = operand(0);
        if (constant(1) == Bits{1}) return builder_.either(condition, operand(2));
        if (constant(2) == Bits{0}) return builder_.both(condition, operand(1));
        if (constant(1) == Bits{0}) return builder_.both(builder_.invert(condition), operand(2));
        if (constant(2) == Bits{1}) return builder_.either(builder_.invert(condition), operand(1));
        return none;
    }

    Value conversion() {
        if (function_.type(operand(0)) == type_) return operand(0);
        const Op* first = inner(0, Opcode::Convert);
        if (first == nullptr || stage_ == Stage::Lowered) return none;
        const Scalar source = function_.type(first->operands[0]).scalar;
        const Scalar middle = function_.type(operand(0)).scalar;
        const bool cuts_again = is_integer(source) && is_integer(middle) && is_integer(type_.scalar) &&
                                byte_size(type_.scalar) <= byte_size(middle);
        return cuts_again || keeps_every_value(source, middle) ? builder_.convert(first->operands[0], type_.scalar)
                                                               : none;
    }

    Value float_operation() {
        if (!constant(1) || is_comparison(op_.code)) return none;
        const double value = float_value(type_.scalar, *constant(1));
        if ((op_.code == Opcode::Mul || op_.code == Opcode::Div) && value == 1) return operand(0);
        if (op_.code == Opcode::Add && value == 0 && std::signbit(value)) return operand(0);
        int exponent = 0;
        if (op_.code == Opcode::Div && std::frexp(value, &exponent) == 0.5 && std::abs(exponent) < 100) {
            builder_.fast = op_.fast;
            return builder_.mul(operand(0), builder_.real(type_, 1 / value));
        }
        return none;
    }

    /// Or the least of that and something else.
    bool is_list_length(Value value) const {
        // One that is a bit field loads as a u32.
        if (function_.type(value) != Scalar::I32) return false;
        const Op* op = function_.definition(value);
        if (op != nullptr && op->code == Opcode::Min) op = function_.definition(op->operands[0]);
        if (op == nullptr || op->code != Opcode::Load || !function_.storage(op->storage).is_array()) return false;
        return builder_.module().array_types[function_.storage(op->storage).array_type].leaves[op->leaf].is_length();
    }

    /// Lengths of lists are compared as the i32s that they are, which takes half the registers.
    Value before_widening() {
        const bool orders = op_.code == Opcode::Less || op_.code == Opcode::LessEqual || op_.code == Opcode::Min;
        if (!orders || stage_ != Stage::Logical || function_.type(operand(0)) != Scalar::I64) return none;
        Values narrow;
        for (const std::size_t side : {0, 1}) {
            const Op* cast = inner(side, Opcode::Convert);
            if (cast != nullptr && is_list_length(cast->operands[0])) {
                narrow.push_back(cast->operands[0]);
            } else if (!constant(side) || wrap(Scalar::I32, *constant(side)) != *constant(side)) {
                return none;
            } else {
                narrow.push_back(none);
            }
        }
        for (const std::size_t side : {0, 1}) {
            if (narrow[side] == none) narrow[side] = builder_.constant(Scalar::I32, *constant(side));
        }
        return builder_.convert(builder_.apply(op_.code, narrow), type_.scalar);
    }

    /// Comparing a choice of two constants with one of them asks for the choice's condition.
    Value compared_choice(Bits value) {
        const Op* choice = inner(0, Opcode::Select);
        if (choice == nullptr) return none;
        const auto first = function_.constant(choice->operands[1]);
        const auto second = function_.constant(choice->operands[2]);
        if (!first || !second || (*first == value) == (*second == value)) return none;
        return (*first == value) == (op_.code == Opcode::Equal) ? choice->operands[0]
                                                                : builder_.invert(choice->operands[0]);
    }

    /// A widened or reinterpreted integer is zero where its source is.
    Value compared_with_zero() {
        const Op* cast = inner(0, Opcode::Convert);
        if (cast == nullptr || stage_ == Stage::Lowered) return compared_choice(0);
        const Value source = cast->operands[0];
        const Type type = function_.type(source);
        if (type.scalar == Scalar::Bool) return op_.code == Opcode::NotEqual ? source : builder_.invert(source);
        if (!is_integer(type.scalar) || byte_size(type.scalar) > byte_size(function_.type(operand(0)).scalar))
            return none;
        return builder_.apply(op_.code, {source, builder_.constant(type, 0)});
    }

    /// The first operand's definition, through a change of sign, if it is this operation with a constant.
    const Op* inner_with_constant(Opcode code) const {
        const Op* cast = inner(0, Opcode::Convert);
        const Op* op = function_.defined_by(cast != nullptr ? cast->operands[0] : operand(0), code);
        const bool has_size =
            op != nullptr && byte_size(function_.type(op->result()).scalar) == byte_size(type_.scalar);
        return has_size && function_.constant(op->operands[1]) ? op : nullptr;
    }

    /// Unpacking a code and then decoding it leaves a chain of shifts and masks, which GCC keeps on vectors.
    Value shifts_and_masks(Bits value) {
        if (stage_ != Stage::Lowered || !type_.is_vector() || !is_integer(type_.scalar)) return none;
        const Op* first = inner_with_constant(op_.code == Opcode::Shl ? Opcode::Shr : Opcode::And);
        if (first == nullptr) return none;
        const Bits earlier = wrap(type_.scalar, *function_.constant(first->operands[1]));
        const auto source = [&] { return builder_.convert(first->operands[0], type_.scalar); };
        if (op_.code == Opcode::Shl) return earlier == value ? builder_.both(source(), make(~low_bits(value))) : none;
        const Bits mask = evaluate(op_.code, type_.scalar, type_.scalar, earlier, value);
        return builder_.both(op_.code == Opcode::And ? source() : builder_.apply(op_.code, {source(), operand(1)}),
                             make(mask));
    }

    Value with_constant(Bits value) {
        const Value left = operand(0);
        const Bits ones = wrap(type_.scalar, ~Bits{0});
        const bool is_unsigned_power = is_unsigned(type_.scalar) && std::has_single_bit(value);
        switch (op_.code) {
            case Opcode::Sub: return builder_.add(left, make(-value));
            case Opcode::Shl:
            case Opcode::Shr: return value == 0 ? left : shifts_and_masks(value);
            case Opcode::Div:
                if (is_unsigned_power) return builder_.apply(Opcode::Shr, {left, make(std::countr_zero(value))});
                return value == 1 ? left : none;
            case Opcode::Rem: return is_unsigned_power || value == 1 ? builder_.both(left, make(value - 1)) : none;
            case Opcode::Add:
                if (value == 0) return left;
                break;
            case Opcode::Mul:
                if (value <= 1) return operand(value == 1 ? 0 : 1);
                break;
            case Opcode::And:
                if (value == 0 || value == ones) return operand(value == 0 ? 1 : 0);
                if (const Value merged = shifts_and_masks(value); merged != none) return merged;
                break;
            case Opcode::Or:
                if (value == 0 || value == ones) return operand(value == 0 ? 0 : 1);
                break;
            case Opcode::Xor: return value == 0 ? left : value == ones ? builder_.invert(left) : none;
            case Opcode::Equal:
            case Opcode::NotEqual: return value == 0 ? compared_with_zero() : compared_choice(value);
            default: return none;
        }
        const Op* first = inner(0, op_.code);
        const auto earlier = first != nullptr ? function_.constant(first->operands[1]) : std::nullopt;
        if (!earlier) return none;
        return builder_.apply(
            op_.code, {first->operands[0], make(evaluate(op_.code, type_.scalar, type_.scalar, *earlier, value))});
    }

    Value without_constant() {
        if (operand(0) == operand(1)) {
            switch (op_.code) {
                case Opcode::And:
                case Opcode::Or:
                case Opcode::Min:
                case Opcode::Max: return operand(0);
                case Opcode::Sub:
                case Opcode::Xor:
                case Opcode::NotEqual:
                case Opcode::Less: return make(0);
                case Opcode::Equal:
                case Opcode::LessEqual: return make(1);
                default: return none;
            }
        }
        if (const Op* sum = inner(0, Opcode::Add); sum != nullptr && op_.code == Opcode::Sub) {
            if (sum->operands[0] == operand(1)) return sum->operands[1];
            if (sum->operands[1] == operand(1)) return sum->operands[0];
        }
        return none;
    }

    Builder& builder_;
    const Function& function_;
    const Op& op_;
    Stage stage_;
    Type type_;
};

}  // namespace

Value fold(Builder& builder, Op& op, Stage stage) {
    if (op.results.size() != 1) return none;
    if (info(op.code).commutes && builder.function().constant(op.operands[0]))
        std::swap(op.operands[0], op.operands[1]);
    return Folder(builder, op, stage).run();
}

}  // namespace layc::passes
