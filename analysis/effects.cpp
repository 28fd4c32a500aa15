#include "analysis/effects.hpp"

namespace layc::analysis {
namespace {

using ir::Opcode;

void add(const ir::Op& op, Effects& effects) {
    ++effects.size;
    for (const ir::Region& region : op.regions) {
        for (const ir::Op& inner : region.ops) add(inner, effects);
    }
    if (ir::is_access(op.code)) {
        if (op.code != Opcode::Store) effects.read.emplace(op.storage, op.leaf);
        if (op.code != Opcode::Load) effects.written.emplace(op.storage, op.leaf);
    }
    if (info(op.code).effect == ir::Effect::Reshapes) effects.reshaped.insert(op.storage);
    switch (op.code) {
        case Opcode::Swap: effects.reshaped.insert(op.other); break;
        case Opcode::Declare: effects.declared.insert(op.storage); break;
        case Opcode::Leave: effects.exits.insert(op.label); break;
        case Opcode::Scope: effects.exits.erase(op.label); break;
        case Opcode::Check: ++effects.checks; break;
        case Opcode::Print: effects.prints = true; break;
        case Opcode::Call: effects.prints |= static_cast<ir::Routine>(op.immediate) == ir::Routine::AskRanks; break;
        case Opcode::For:
        case Opcode::Loop:
        case Opcode::Launch:
        case Opcode::Chunks:
            effects.has_loop = true;
            effects.has_parallel_loop |= op.parallel || is_outlined(op.code);
            break;
        default: break;
    }
}

void add_shared(const ir::Function& function, const ir::Region& region, bool by_inner_loops,
                std::set<ir::StorageId>& shared) {
    for (const ir::Op& op : region.ops) {
        if (op.code == Opcode::Chunks || op.parallel) {
            const Effects effects = effects_of(op);
            for (const auto& [storage, leaf] : effects.written) {
                if (!function.storage(storage).is_array() && !effects.declared.contains(storage))
                    shared.insert(storage);
            }
            if (!by_inner_loops) continue;
        }
        for (const ir::Region& inner : op.regions) add_shared(function, inner, by_inner_loops, shared);
    }
}

}  // namespace

Effects effects_of(const ir::Op& op) {
    Effects effects;
    add(op, effects);
    return effects;
}

Effects effects_of(const ir::Region& region) {
    Effects effects;
    for (const ir::Op& op : region.ops) add(op, effects);
    return effects;
}

std::set<ir::StorageId> shared_locals(const ir::Function& function, bool by_inner_loops) {
    std::set<ir::StorageId> shared;
    add_shared(function, function.body, by_inner_loops, shared);
    return shared;
}

bool is_speculable(const ir::Function& function, const ir::Op& op) {
    const ir::Effect effect = info(op.code).effect;
    if (effect != ir::Effect::None) return effect == ir::Effect::ReadsShape;
    if (!is_integer(function.type(op.result()).scalar)) return true;
    if (op.code == Opcode::Div || op.code == Opcode::Rem) return function.constant(op.operands[1]).has_value();
    if (op.code == Opcode::Convert) return !is_float(function.type(op.operands[0]).scalar);
    return op.code != Opcode::TrailingZeros;
}

}  // namespace layc::analysis
