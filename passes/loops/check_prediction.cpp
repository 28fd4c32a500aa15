#include "passes/loops/check_prediction.hpp"

#include <algorithm>
#include <bit>

namespace layc::passes {

using namespace ir;

namespace {

constexpr int max_depth = 10;
/// Above any extent, and far enough below 2^63 for the sums and small products of an index.
constexpr std::int64_t max_input = std::int64_t{1} << 47;
constexpr std::int64_t max_factor = std::int64_t{1} << 30;
constexpr int max_bits = 62;

int bits_of(std::int64_t value) {
    return std::bit_width(value < 0 ? -static_cast<Bits>(value) : static_cast<Bits>(value));
}

}  // namespace

CheckPredictor::CheckPredictor(Builder& builder, const Op& loop) : builder_(builder), function_(builder.function()) {
    inside_.insert(loop.body().arguments.begin(), loop.body().arguments.end());
    walk_inside(loop, [&](const Op& op) {
        inside_.insert(op.results.begin(), op.results.end());
        for (const Region& region : op.regions) inside_.insert(region.arguments.begin(), region.arguments.end());
    });
}

CheckPredictor::Prediction CheckPredictor::predict(Value condition, const std::vector<const Op*>& nest) {
    nest_ = &nest;
    prediction_ = {.passes = builder_.boolean(true)};
    if (!require(condition, 0)) return {};
    for (const Op* loop : nest) {
        if (inside_.contains(loop->operands[0]) || inside_.contains(loop->operands[1])) continue;
        prediction_.passes =
            builder_.either(builder_.less_equal(loop->operands[1], loop->operands[0]), prediction_.passes);
    }
    return prediction_;
}

void CheckPredictor::guard(Value condition) { prediction_.passes = builder_.both(prediction_.passes, condition); }

bool CheckPredictor::require(Value condition, int depth) {
    if (!inside_.contains(condition)) return guard(condition), true;
    const Op& op = *function_.definition(condition);
    if (depth == max_depth) return false;
    if (op.code == Opcode::And) return require(op.operands[0], depth + 1) && require(op.operands[1], depth + 1);
    if (op.code != Opcode::Less && op.code != Opcode::LessEqual) return false;

    used_.clear();
    Value ends[2];
    for (const std::size_t side : {0, 1}) {
        const Value operand = op.operands[side];
        // A limit that is only compared may be as large as it likes.
        if (!inside_.contains(operand) && function_.type(operand).scalar == Scalar::I64) {
            ends[side] = operand;
            continue;
        }
        const auto bounds = bounds_of(operand, 0);
        if (!bounds) return false;
        ends[side] = side == 0 ? bounds->high : bounds->low;
    }
    guard(builder_.apply(op.code, {ends[0], ends[1]}));

    // An inner loop whose bounds use the same indices may be empty just where the comparison would fail.
    const Value passes = prediction_.passes;
    const auto unwrapped = prediction_.unwrapped;
    for (const Op* loop : *nest_) {
        const bool varies = inside_.contains(loop->operands[0]) || inside_.contains(loop->operands[1]);
        if (varies && !used_.contains(loop) && !bounds_of_index(*loop, 0)) prediction_.is_tight = false;
    }
    prediction_.passes = passes;
    prediction_.unwrapped = unwrapped;
    return true;
}

CheckPredictor::Bounds CheckPredictor::guarded(Bounds bounds, std::int64_t low, std::int64_t high) {
    guard(builder_.less_equal(builder_.index(low), bounds.low));
    guard(builder_.less_equal(bounds.high, builder_.index(high)));
    bounds.bits = std::min(bounds.bits, std::max(bits_of(low), bits_of(high)));
    return bounds;
}

std::optional<CheckPredictor::Bounds> CheckPredictor::bounds_of_index(const Op& loop, int depth) {
    if (!used_.insert(&loop).second) prediction_.is_tight = false;
    const auto begin = bounds_of(loop.operands[0], depth + 1);
    const auto end = bounds_of(loop.operands[1], depth + 1);
    if (!begin || !end) return std::nullopt;
    return Bounds{begin->low, builder_.add(end->high, builder_.index(-1)), std::max(begin->bits, end->bits)};
}

std::optional<CheckPredictor::Bounds> CheckPredictor::bounds_of(Value value, int depth) {
    const Scalar scalar = function_.type(value).scalar;
    if (!is_integer(scalar) || depth == max_depth) return std::nullopt;
    if (!inside_.contains(value)) {
        const Value wide = builder_.convert(value, Scalar::I64);
        if (const auto bits = function_.constant(value)) {
            const auto number = static_cast<std::int64_t>(*bits);
            if (bits_of(number) > max_bits || (number < 0 && !is_signed(scalar))) return std::nullopt;
            return Bounds{wide, wide, bits_of(number)};
        }
        if (byte_size(scalar) < 8) return Bounds{wide, wide, bit_size(scalar)};
        return guarded({wide, wide, 64}, is_signed(scalar) ? -max_input : 0, max_input);
    }

    const Op& op = *function_.definition(value);
    if (op.code == Opcode::For) {
        const bool is_index = op.body().arguments[0] == value && std::count(nest_->begin(), nest_->end(), &op) > 0;
        return is_index ? bounds_of_index(op, depth) : std::nullopt;
    }
    if (!is_arithmetic(op.code) || op.operands.empty() || op.operands.size() > 2) return std::nullopt;
    // A byte or a short is more likely meant to wrap than not.
    if (byte_size(scalar) < 4) prediction_.is_tight = false;
    std::optional<Bounds> result = bounds_of(op.operands[0], depth + 1);
    if (!result) return std::nullopt;
    if (op.code == Opcode::Neg) {
        result = combine(Opcode::Sub, {builder_.index(0), builder_.index(0), 0}, *result);
    } else if (op.operands.size() == 2) {
        const auto divisor = static_cast<std::int64_t>(function_.constant(op.operands[1]).value_or(0));
        if ((op.code == Opcode::Div || op.code == Opcode::Shr) && divisor <= 0) return std::nullopt;
        if (op.code == Opcode::Shr && divisor >= bit_size(scalar)) return std::nullopt;
        const auto second = bounds_of(op.operands[1], depth + 1);
        result = second ? combine(op.code, *result, *second) : std::nullopt;
    } else if (op.code != Opcode::Convert) {
        return std::nullopt;
    }
    if (!result || result->bits > max_bits) return std::nullopt;
    if (scalar == Scalar::I64) return result;
    prediction_.unwrapped.insert(&op);
    const Bits high = highest(scalar == Scalar::U64 ? Scalar::I64 : scalar);
    return guarded(*result, static_cast<std::int64_t>(lowest(scalar)), static_cast<std::int64_t>(high));
}

std::optional<CheckPredictor::Bounds> CheckPredictor::combine(Opcode code, Bounds a, Bounds b) {
    const auto apply = [&](Value left, Value right) { return builder_.apply(code, {left, right}); };
    const int bits = std::max(a.bits, b.bits);
    switch (code) {
        case Opcode::Add: return Bounds{apply(a.low, b.low), apply(a.high, b.high), bits + 1};
        case Opcode::Sub: return Bounds{apply(a.low, b.high), apply(a.high, b.low), bits + 1};
        case Opcode::Min:
        case Opcode::Max:
        case Opcode::Div:
        case Opcode::Shr: return Bounds{apply(a.low, b.low), apply(a.high, b.high), bits};
        case Opcode::Rem:
            prediction_.is_tight = false;
            guard(
                builder_.both(builder_.less_equal(builder_.index(0), a.low), builder_.less(builder_.index(0), b.low)));
            return Bounds{builder_.index(0),
                          builder_.apply(Opcode::Min, {a.high, builder_.add(b.high, builder_.index(-1))}), bits + 1};
        case Opcode::Mul: break;
        default: return std::nullopt;
    }
    if (a.bits + b.bits > max_bits - 2) {
        a = guarded(a, 1 - max_factor, max_factor - 1);
        b = guarded(b, 1 - max_factor, max_factor - 1);
    }
    Bounds product{apply(a.low, b.low), apply(a.low, b.low), a.bits + b.bits};
    for (const Value corner : {apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)}) {
        product.low = builder_.apply(Opcode::Min, {product.low, corner});
        product.high = builder_.apply(Opcode::Max, {product.high, corner});
    }
    return product.bits > bits_of(max_input) + 6 ? guarded(product, -max_input, max_input) : product;
}

}  // namespace layc::passes
