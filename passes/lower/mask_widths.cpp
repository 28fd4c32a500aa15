#include "passes/lower/mask_widths.hpp"

#include <algorithm>
#include <numeric>

namespace layc::passes {

using namespace ir;

namespace {

constexpr double loop_weight = 8;

}  // namespace

bool has_regular_indices(const Function& function, const Op& access) {
    const std::span<const Value> indices = access.indices();
    return std::all_of(indices.begin(), indices.end(), [&](Value index) {
        return !function.type(index).is_vector() || function.defined_by(index, Opcode::Ramp) != nullptr;
    });
}

Width access_width(const Function& function, const Op& access) {
    const Value value = access.code == Opcode::Load ? access.result() : access.stored();
    return has_regular_indices(function, access) ? width_of(function.type(value).scalar) : Width::Bits64;
}

MaskWidths::MaskWidths(const Function& function)
    : function_(function),
      parents_(function.values.size()),
      votes_(function.values.size()),
      scopes_(function.label_count) {
    std::iota(parents_.begin(), parents_.end(), 0);
    visit(function.body, {}, 1);
}

std::size_t MaskWidths::root(Value mask) {
    std::size_t index = index_of(mask);
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
}

/// A mask with equal lanes is made afresh at either width.
bool MaskWidths::takes_part(Value value) const {
    const Type type = function_.type(value);
    return type.is_vector() && type.scalar == Scalar::Bool && !function_.constant(value) &&
           function_.defined_by(value, Opcode::Splat) == nullptr;
}

void MaskWidths::join(Value mask, Value other) {
    if (!takes_part(mask)) return;
    const std::size_t from = root(mask);
    const std::size_t to = root(other);
    if (from == to) return;
    parents_[from] = to;
    votes_[to] += votes_[from];
}

void MaskWidths::join(const Values& given, const Values& targets) {
    for (std::size_t back = 1; back <= std::min(given.size(), targets.size()); ++back) {
        join(given[given.size() - back], targets[targets.size() - back]);
    }
}

void MaskWidths::vote(Value mask, Width width, double weight) {
    if (takes_part(mask)) votes_[root(mask)] += width == Width::Bits64 ? weight : -weight;
}

void MaskWidths::visit(const Region& region, const Values& yielded, double weight) {
    for (const Op& op : region.ops) {
        if (is_comparison(op.code) || op.code == Opcode::Select) {
            const Value mask = op.code == Opcode::Select ? op.operands[0] : op.result();
            vote(mask, width_of(function_.type(op.operands.back()).scalar), weight);
        } else if (is_arithmetic(op.code)) {
            for (const Value operand : op.operands) join(operand, op.result());
        }
        if (op.masked && is_access(op.code)) vote(op.mask(), access_width(function_, op), weight);
        if (op.code == Opcode::Yield) join(op.operands, yielded);
        if (op.code == Opcode::Leave) join(op.operands, scopes_[index_of(op.label)]->results);
        if (op.code == Opcode::Scope) scopes_[index_of(op.label)] = &op;
        if (op.code == Opcode::For || op.code == Opcode::Loop) {
            join(op.operands, op.body().arguments);
            join(op.results, op.body().arguments);
            visit(op.body(), op.body().arguments, weight * loop_weight);
        } else {
            for (const Region& inner : op.regions) visit(inner, op.results, weight);
        }
    }
}

}  // namespace layc::passes
