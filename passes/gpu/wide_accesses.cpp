#include "passes/gpu/wide_accesses.hpp"

#include <algorithm>

#include "analysis/lane_shapes.hpp"
#include "passes/gpu/uses.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

/// Of one iteration. More would take too many registers.
constexpr int max_wide_bytes = 64;

bool lies_side_by_side(const ArrayType& type, int leaf) {
    const Placement& placement = type.layout.placements[leaf];
    const Group& group = type.layout.groups[placement.group];
    if (type.rank != 1 || group.has_bit_fields) return false;
    return group.block_length == 1 ? group.block_bits == placement.bits
                                   : group.block_length % wide_lanes == 0 && placement.lane_stride == placement.bits;
}

/// The accesses that every iteration makes at its own index, whatever it finds.
std::set<const Op*> plain_accesses(const Module& module, const Function& function, const Op& loop) {
    std::set<const Op*> plain;
    std::set<analysis::Place> written;
    bool may_have_failed = false;
    for (const Op& op : loop.body().ops) {
        const bool is_early_load =
            op.code == Opcode::Load && !may_have_failed && !written.contains({op.storage, op.leaf});
        if ((is_early_load || op.code == Opcode::Store) && function.storage(op.storage).is_array() &&
            op.indices().size() == 1 && op.indices()[0] == loop.body().arguments[0] &&
            lies_side_by_side(module.array_types[function.storage(op.storage).array_type], op.leaf)) {
            plain.insert(&op);
        }
        analysis::Effects effects = analysis::effects_of(op);
        may_have_failed |= effects.checks > 0;
        written.merge(effects.written);
    }
    return plain;
}

Op wide_access(Builder& device, Opcode code, analysis::Place place, Value first) {
    const Scalar scalar = device.module().scalar(device.function().storage(place.first), place.second);
    const Value address = device.insert(
        {.code = Opcode::Address, .operands = {first}, .storage = place.first, .leaf = place.second}, Scalar::Pointer);
    return {.code = code, .operands = {address}, .immediate = byte_size(scalar), .memory = scalar};
}

void run_whole_group(Builder& device, const Op& loop, Value first) {
    const std::set<const Op*> plain = plain_accesses(device.module(), device.function(), loop);
    std::map<const Op*, Value> loaded;
    for (const Op& op : loop.body().ops) {
        if (op.code != Opcode::Load || !plain.contains(&op)) continue;
        loaded[&op] = device.insert(wide_access(device, Opcode::Read, {op.storage, op.leaf}, first),
                                    {device.type(op.result()).scalar, wide_lanes});
    }
    std::map<analysis::Place, Values> stored;
    for (int lane = 0; lane < wide_lanes; ++lane) {
        ValueMap map{{loop.body().arguments[0], device.add(first, device.index(lane))}};
        for (const Op& op : loop.body().ops) {
            if (loaded.contains(&op)) {
                map[op.result()] = device.insert({.code = Opcode::Lane, .operands = {loaded[&op]}, .immediate = lane},
                                                 device.type(op.result()));
            } else if (plain.contains(&op)) {
                Values& lanes = stored.try_emplace({op.storage, op.leaf}, wide_lanes).first->second;
                lanes[lane] = map.contains(op.stored()) ? map[op.stored()] : op.stored();
            } else if (op.code != Opcode::Yield) {
                device.clone(op, map);
            }
        }
    }
    for (const auto& [place, lanes] : stored) {
        Op write = wide_access(device, Opcode::Write, place, first);
        write.operands.push_back(device.insert({.code = Opcode::Pack, .operands = lanes}, {write.memory, wide_lanes}));
        device.insert(std::move(write));
    }
}

}  // namespace

bool can_widen_accesses(const Module& module, const Function& function, Op& loop) {
    if (!is_light(analysis::effects_of(loop.body()))) return false;
    const std::set<const Op*> plain = plain_accesses(module, function, loop);
    const analysis::LaneShapes shapes(function, loop);
    const auto is_plain = [&](const Op* op) { return plain.contains(op); };
    // Neighbouring threads would no longer make such an access side by side.
    const auto steps = [&](const Op* op) {
        return std::ranges::any_of(op->indices(), [&](Value index) { return shapes.of(index).stride != 0; });
    };
    int bytes = 0;
    for (const auto& [place, uses] : uses_in(loop.body())) {
        if (std::ranges::all_of(uses.ops, is_plain)) {
            bytes += byte_size(module.scalar(function.storage(place.first), place.second));
        } else if (std::ranges::any_of(uses.ops, steps)) {
            return false;
        }
    }
    return bytes > 0 && bytes <= max_wide_bytes;
}

void run_wide_group(Builder& device, const Op& loop, Value group) {
    const Value lanes = device.index(wide_lanes);
    const Value first = device.mul(group, lanes);
    const Value count = loop.operands[1];
    const auto last_few = [&] {
        device.for_range(first, count, [&](Value item) { inline_round(device, loop, item); }).cold = true;
        return Values{};
    };
    const auto whole = [&] { return run_whole_group(device, loop, first), Values{}; };
    device.branch(device.less(count, device.add(first, lanes)), {}, last_few, whole).cold = true;
}

}  // namespace layc::passes::gpu
