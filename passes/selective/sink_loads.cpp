#include "passes/selective/sink_loads.hpp"

#include <unordered_map>

#include "analysis/effects.hpp"

namespace layc::passes {

using namespace ir;

void sink_loads(Region& region) {
    const analysis::Effects effects = analysis::effects_of(region);
    // The side of a branch that holds all of a value's uses, or else this region.
    std::unordered_map<Value, Region*> users;
    const auto record = [&](const Op& op, Region* user) {
        for (const Value operand : op.operands) {
            Region*& known = users.try_emplace(operand, user).first->second;
            if (known != user) known = &region;
        }
    };
    for (auto next = region.ops.end(); next != region.ops.begin();) {
        const auto op = std::prev(next);
        const bool can_move =
            is_arithmetic(op->code) || (op->code == Opcode::Load && !effects.changes({op->storage, op->leaf}));
        const auto user = can_move ? users.find(op->result()) : users.end();
        Region* const target = user != users.end() ? user->second : &region;
        record(*op, target);
        for (Region& inner : op->regions) {
            walk(inner, [&](const Op& each) { record(each, op->code == Opcode::If ? &inner : &region); });
        }
        if (target == &region) {
            next = op;
        } else {
            target->ops.splice(target->ops.begin(), region.ops, op);
        }
    }
    for (Op& op : region.ops) {
        if (op.code != Opcode::If && op.code != Opcode::Scope) continue;
        for (Region& inner : op.regions) sink_loads(inner);
    }
}

}  // namespace layc::passes
