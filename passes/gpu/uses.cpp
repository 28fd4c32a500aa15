#include "passes/gpu/uses.hpp"

#include <algorithm>

namespace layc::passes::gpu {

using namespace ir;

bool Uses::are_all(Opcode code) const {
    return std::ranges::all_of(ops, [&](const Op* op) { return op->code == code; });
}

bool Uses::has(Opcode code) const {
    return std::ranges::any_of(ops, [&](const Op* op) { return op->code == code; });
}

bool Uses::is_one_accumulation() const {
    return are_all(Opcode::Accumulate) &&
           std::ranges::all_of(ops, [&](const Op* op) { return op->combine == ops[0]->combine; });
}

bool Uses::is_owned_by(const Values& indices) const {
    return std::ranges::all_of(indices, [&](Value index) {
        for (std::size_t axis = 0; axis < ops[0]->indices().size(); ++axis) {
            if (std::ranges::all_of(ops, [&](const Op* op) { return op->indices()[axis] == index; })) return true;
        }
        return false;
    });
}

std::map<analysis::Place, Uses> uses_in(Region& region) {
    const std::set<StorageId> declared = analysis::effects_of(region).declared;
    std::map<analysis::Place, Uses> uses;
    walk(region, [&](Op& op) {
        if (is_access(op.code) && !declared.contains(op.storage)) uses[{op.storage, op.leaf}].ops.push_back(&op);
    });
    return uses;
}

bool writes_outside(const analysis::Effects& effects) {
    return !effects.reshaped.empty() || std::ranges::any_of(effects.written, [&](const analysis::Place& place) {
        return !effects.declared.contains(place.first);
    });
}

std::int64_t most_pushes(const Region& region, StorageId array) {
    constexpr std::int64_t many = 1 << 8;
    std::int64_t count = 0;
    for (const Op& op : region.ops) {
        std::int64_t most = op.code == Opcode::Append && op.storage == array ? 1 : 0;
        for (const Region& inner : op.regions) most = std::max(most, most_pushes(inner, array));
        count += most > 0 && (op.code == Opcode::For || op.code == Opcode::Loop) ? many : most;
    }
    return count;
}

bool is_light(const analysis::Effects& effects) {
    constexpr int max_light_size = 100;
    return !effects.has_loop && effects.size <= max_light_size && effects.declared.empty();
}

void rename_operands(Op& op, const std::unordered_map<Value, Value>& names) {
    const auto rename_own = [&](Op& each) {
        for (Value& operand : each.operands) {
            if (const auto found = names.find(operand); found != names.end()) operand = found->second;
        }
    };
    rename_own(op);
    walk_inside(op, rename_own);
}

std::set<Value> defined_in(const Op& op) {
    std::set<Value> defined;
    const auto add_arguments = [&](const Op& owner) {
        for (const Region& region : owner.regions) defined.insert(region.arguments.begin(), region.arguments.end());
    };
    add_arguments(op);
    walk_inside(op, [&](const Op& inner) {
        add_arguments(inner);
        defined.insert(inner.results.begin(), inner.results.end());
    });
    return defined;
}

}  // namespace layc::passes::gpu
