#include "passes/cleanup/use_ranges.hpp"

#include <bit>

#include "analysis/ranges.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr int max_widening_depth = 6;

bool can_widen(const Function& function, const Op* op) {
    if (op == nullptr || op->operands.empty() || !is_integer(function.type(op->operands[0]).scalar)) return false;
    return op->code == Opcode::Add || op->code == Opcode::Sub || op->code == Opcode::Mul || op->code == Opcode::Neg ||
           op->code == Opcode::Convert;
}

class RangeUser {
public:
    RangeUser(const Module& module, Function& function) : module_(module), function_(function), ranges_(function) {}

    void visit(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end();) {
            if (op->code == Opcode::Check && ranges_.proves(op->operands[0])) {
                op = region.ops.erase(op);
                continue;
            }
            if (op->code == Opcode::Check) ranges_.assume(op->operands[0], true);
            if (is_arithmetic(op->code) && !op->operands.empty()) improve(region, op);
            ranges_.define(*op);
            visit_regions(*op);
            ++op;
        }
    }

private:
    void visit_regions(Op& op) {
        for (Region& inner : op.regions) {
            const std::size_t saved = ranges_.save();
            if (op.code == Opcode::If) ranges_.assume(op.operands[0], &inner == &op.regions[0]);
            if (op.code == Opcode::For) ranges_.enter_loop(op);
            visit(inner);
            ranges_.restore(saved);
        }
        if (op.code != Opcode::If) return;
        const bool first_goes_on = op.regions[0].ops.back().code == Opcode::Yield;
        if (first_goes_on != (op.regions[1].ops.back().code == Opcode::Yield))
            ranges_.assume(op.operands[0], first_goes_on);
    }

    void improve(Region& region, Builder::Position op) {
        Region added;
        Builder builder(module_, function_, added);
        builder.location = op->location;
        const Value better = improved(builder, *op);
        if (better == Value::None) return;
        for (const Op& fresh : added.ops) ranges_.define(fresh);
        region.ops.splice(op, added.ops);
        replace_with(*op, better);
    }

    Value improved(Builder& builder, const Op& op) {
        const Type type = function_.type(op.result());
        const Value first = op.operands[0];
        if (type.is_vector() || !is_integer(function_.type(first).scalar)) return Value::None;
        if (is_comparison(op.code)) return ranges_.proves(op.result()) ? builder.boolean(true) : Value::None;
        if (op.code == Opcode::Min || op.code == Opcode::Max) {
            const auto a = ranges_.interval(first);
            const auto b = ranges_.interval(op.operands[1]);
            if (a.high <= b.low || b.high <= a.low)
                return op.operands[(a.high <= b.low) == (op.code == Opcode::Min) ? 0 : 1];
        }
        const auto is_exact = [&](const Op& inner) { return ranges_.is_exact(inner); };
        if (op.code == Opcode::Convert && type.scalar == Scalar::I64) {
            const Op* source = function_.definition(first);
            return can_widen(function_, source) && is_exact(*source) ? widen_index(builder, first, is_exact)
                                                                     : Value::None;
        }
        if (op.code == Opcode::Convert && is_float(type.scalar) && byte_size(function_.type(first).scalar) == 8 &&
            ranges_.interval(first).within(analysis::ValueRange::of(Scalar::I32))) {
            // AVX2 converts only 32-bit integers. A bit cast in between keeps folding from joining the two casts.
            return builder.convert(builder.bitcast(builder.convert(first, Scalar::U32), Scalar::I32), type.scalar);
        }
        if ((op.code == Opcode::Div || op.code == Opcode::Rem) && ranges_.interval(first).low >= 0) {
            const Bits divisor = function_.constant(op.operands[1]).value_or(0);
            if (!std::has_single_bit(divisor) || ranges_.interval(op.operands[1]).low < 0) return Value::None;
            return op.code == Opcode::Rem
                       ? builder.both(first, builder.constant(type, divisor - 1))
                       : builder.apply(Opcode::Shr, {first, builder.integer(type, std::countr_zero(divisor))});
        }
        return Value::None;
    }

    const Module& module_;
    Function& function_;
    analysis::Ranges ranges_;
};

}  // namespace

Value widen_index(Builder& builder, Value value, const std::function<bool(const Op&)>& is_exact, int depth) {
    const Op* op = builder.function().definition(value);
    if (builder.type(value).scalar == Scalar::I64 || depth == max_widening_depth ||
        !can_widen(builder.function(), op) || !is_exact(*op)) {
        return builder.convert(value, Scalar::I64);
    }
    Values operands;
    for (const Value operand : op->operands) operands.push_back(widen_index(builder, operand, is_exact, depth + 1));
    return op->code == Opcode::Convert ? operands[0] : builder.apply(op->code, operands);
}

void use_ranges(const Module& module, Function& function) { RangeUser(module, function).visit(function.body); }

}  // namespace layc::passes
