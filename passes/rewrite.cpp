#include "passes/rewrite.hpp"

namespace layc::passes {

using namespace ir;

void Substitution::set(Value from, Value to) {
    if (replacements_.size() <= index_of(from)) replacements_.resize(function_.values.size(), Value::None);
    replacements_[index_of(from)] = to;
    std::string& name = function_.values[index_of(to)].name;
    if (name.empty() && !function_.constant(to)) name = function_.values[index_of(from)].name;
}

void Substitution::set(const Values& from, const Values& to) {
    for (std::size_t index = 0; index < from.size(); ++index) set(from[index], to[index]);
}

Value Substitution::operator[](Value value) const {
    while (index_of(value) < replacements_.size() && replacements_[index_of(value)] != Value::None) {
        value = replacements_[index_of(value)];
    }
    return value;
}

void Substitution::apply(Op& op) const {
    for (Value& operand : op.operands) operand = (*this)[operand];
}

namespace {

void rewrite_region(const Module& module, Function& function, Region& region, const Expansion& expand,
                    Substitution& substitution) {
    for (auto op = region.ops.begin(); op != region.ops.end();) {
        substitution.apply(*op);
        for (Region& inner : op->regions) rewrite_region(module, function, inner, expand, substitution);
        Builder builder(module, function, region, op);
        builder.location = op->location;
        const std::optional<Values> results = expand(builder, *op);
        if (results) substitution.set(op->results, *results);
        op = results ? region.ops.erase(op) : std::next(op);
    }
}

}  // namespace

void rewrite(const Module& module, Function& function, const Expansion& expand) {
    Substitution substitution(function);
    rewrite_region(module, function, function.body, expand, substitution);
}

std::vector<int> count_uses(const Function& function) {
    std::vector<int> uses(function.values.size());
    walk(function.body, [&](const Op& op) {
        for (const Value operand : op.operands) ++uses[index_of(operand)];
    });
    return uses;
}

}  // namespace layc::passes
