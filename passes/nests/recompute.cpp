#include "passes/nests/recompute.hpp"

#include <map>
#include <unordered_set>

#include "analysis/effects.hpp"
#include "analysis/nests.hpp"

namespace layc::passes {

using namespace ir;

Operations operations_between(Builder::Position first, Builder::Position last) {
    Operations operations;
    for (; first != last; ++first) operations.push_back(&*first);
    return operations;
}

Values inputs_of(const Operations& operations) {
    Values inputs;
    std::unordered_set<Value> seen;
    const auto visit = [&](const Op& op) {
        for (const Value operand : op.operands) {
            if (seen.insert(operand).second) inputs.push_back(operand);
        }
        seen.insert(op.results.begin(), op.results.end());
        for (const Region& region : op.regions) seen.insert(region.arguments.begin(), region.arguments.end());
    };
    for (const Op* op : operations) {
        visit(*op);
        walk_inside(*op, visit);
    }
    return inputs;
}

bool is_pure(const Op& op) {
    const analysis::Effects effects = analysis::effects_of(op);
    return effects.written.empty() && effects.reshaped.empty() && effects.declared.empty() && effects.exits.empty() &&
           effects.checks == 0 && !effects.prints && !effects.has_loop;
}

Operations loads_in(const Operations& operations) {
    Operations loads;
    for (const Op* op : operations) {
        for (const Op* access : analysis::accesses_in(*op)) {
            if (access->code == Opcode::Load) loads.push_back(access);
        }
    }
    return loads;
}

void clone_all(Builder& builder, const Operations& operations, ValueMap& map) {
    for (const Op* op : operations) builder.clone(*op, map);
}

Value mapped(const ValueMap& map, Value value) {
    const auto found = map.find(value);
    return found != map.end() ? found->second : value;
}

Recomputer::Recomputer(const Op& nest) {
    int position = 0;
    const auto visit = [&](const Op& op) {
        for (const Value result : op.results) definitions_[result] = {&op, position};
        for (const Region& region : op.regions) {
            for (const Value argument : region.arguments) definitions_[argument] = {};
        }
        ++position;
    };
    visit(nest);
    walk_inside(nest, visit);
}

std::optional<Operations> Recomputer::slice(const Values& wanted, const Values& given) const {
    std::unordered_set<Value> seen(given.begin(), given.end());
    std::map<int, const Op*> needed;
    for (Values queue = wanted; !queue.empty();) {
        const Value value = queue.back();
        queue.pop_back();
        const auto found = definitions_.find(value);
        if (found == definitions_.end() || !seen.insert(value).second) continue;
        const auto [op, position] = found->second;
        if (op == nullptr || !is_pure(*op)) return std::nullopt;
        needed[position] = op;
        for (const Value input : inputs_of({op})) queue.push_back(input);
    }
    Operations operations;
    for (const auto& [position, op] : needed) operations.push_back(op);
    return operations;
}

void Recomputer::emit(Builder& builder, const Values& wanted, ValueMap& map) const {
    Values given;
    for (const auto& [from, to] : map) given.push_back(from);
    clone_all(builder, slice(wanted, given).value(), map);
}

Value Recomputer::emit(Builder& builder, Value wanted, ValueMap& map) const {
    emit(builder, Values{wanted}, map);
    return mapped(map, wanted);
}

}  // namespace layc::passes
