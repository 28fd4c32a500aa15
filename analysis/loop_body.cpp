#include "analysis/loop_body.hpp"

#include <algorithm>

namespace layc::analysis {

using namespace ir;

LoopBody::LoopBody(const Function& function, const Op& loop) : function_(function), loop_(loop) {
    collect(loop.body(), -1);
    for (const Value argument : loop.body().arguments) varies_[argument] = true;
    walk_inside(loop, [&](const Op& op) {
        const bool reads = op.code == Opcode::Load || op.code == Opcode::Extent;
        const bool is_repeatable = is_arithmetic(op.code) || (reads && is_stable(op));
        const bool is_same = is_repeatable && std::all_of(op.operands.begin(), op.operands.end(),
                                                          [&](Value operand) { return is_invariant(operand); });
        for (const Value result : op.results) varies_[result] = !is_same;
        for (const Region& region : op.regions) {
            for (const Value argument : region.arguments) varies_[argument] = true;
        }
    });
}

bool LoopBody::is_invariant(Value value) const {
    const auto found = varies_.find(value);
    return found == varies_.end() || !found->second;
}

bool LoopBody::is_stable(const Op& read) const {
    if (declared_.contains(read.storage)) return false;
    if (read.code == Opcode::Load && written_.contains({read.storage, read.leaf})) return false;
    const auto found = storages_.find(read.storage);
    return found == storages_.end() || found->second.reshapes.empty();
}

void LoopBody::collect(const Region& region, int guard) {
    for (const Op& op : region.ops) {
        if (op.code != Opcode::If) {
            record(op, guard);
            for (const Region& inner : op.regions) collect(inner, guard);
            continue;
        }
        const int when_true = add_guard(op.operands[0], true, guard);
        const int when_false = add_guard(op.operands[0], false, guard);
        collect(op.regions[0], when_true);
        collect(op.regions[1], when_false);
        if (op.regions[0].ops.back().code != Opcode::Yield) guard = when_false;
        if (op.regions[1].ops.back().code != Opcode::Yield) guard = when_true;
    }
}

void LoopBody::record(const Op& op, int guard) {
    if (op.code == Opcode::Declare) declared_.insert(op.storage);
    if (op.storage == StorageId::None || declared_.contains(op.storage)) return;
    if (is_access(op.code)) {
        storages_[op.storage].leaves[op.leaf].push_back({&op, guard});
        if (op.code != Opcode::Load) written_.insert({op.storage, op.leaf});
    } else if (op.code == Opcode::Extent) {
        storages_[op.storage].extents.push_back(&op);
    } else if (info(op.code).effect == Effect::Reshapes) {
        storages_[op.storage].reshapes.push_back(&op);
        if (op.other != StorageId::None) storages_[op.other].reshapes.push_back(&op);
    }
}

int LoopBody::add_guard(Value condition, bool holds, int outer) {
    guards_.push_back({condition, holds, outer});
    return static_cast<int>(guards_.size()) - 1;
}

}  // namespace layc::analysis
