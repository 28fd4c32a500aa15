#include "passes/loops/unroll.hpp"

#include <unordered_set>
#include "analysis/effects.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr Bits max_trips = 16;
constexpr Bits max_unrolled_size = 400;

/// The order of an accumulation is free only within its parallel loop, not across the ordinary loops around that.
bool accumulates(const Op& loop) {
    bool found = false;
    walk_inside(loop, [&](const Op& op) { found |= op.code == Opcode::Accumulate || op.unordered; });
    return found;
}

std::optional<Values> unroll(Builder& builder, const Op& loop) {
    if (loop.code != Opcode::For || loop.body().ops.back().code != Opcode::Yield) return std::nullopt;
    const auto begin = builder.function().constant(loop.operands[0]);
    const auto end = builder.function().constant(loop.operands[1]);
    if (!begin || !end || static_cast<std::int64_t>(*begin) > static_cast<std::int64_t>(*end)) return std::nullopt;
    const Bits trips = *end - *begin;
    if (trips > max_trips) return std::nullopt;
    if (trips * analysis::effects_of(loop).size > max_unrolled_size) return std::nullopt;
    if (loop.parallel && (trips > 1 || accumulates(loop))) return std::nullopt;

    Values carried(loop.operands.begin() + 2, loop.operands.end());
    for (Bits trip = 0; trip < trips; ++trip) {
        const Values& arguments = loop.body().arguments;
        ValueMap map{{arguments[0], builder.constant(Scalar::I64, *begin + trip)}};
        for (std::size_t index = 0; index < carried.size(); ++index) map[arguments[index + 1]] = carried[index];
        for (const Op& op : loop.body().ops) {
            if (op.code != Opcode::Yield) {
                builder.clone(op, map);
                continue;
            }
            carried = op.operands;
            for (Value& value : carried) value = map.contains(value) ? map[value] : value;
        }
    }
    return carried;
}

}  // namespace

bool unroll_short_loops(const Module& module, Function& function) {
    std::unordered_set<const Op*> cold;
    walk(function.body, [&](const Op& op) {
        if (op.code != Opcode::For || !op.cold || !cold.insert(&op).second) return;
        walk_inside(op, [&](const Op& inner) { cold.insert(&inner); });
    });
    bool found = false;
    rewrite(module, function, [&](Builder& builder, Op& op) {
        auto results = cold.contains(&op) ? std::nullopt : unroll(builder, op);
        found |= results.has_value();
        return results;
    });
    return found;
}

void unroll_slot_loops(const Module& module, Function& function) {
    rewrite(module, function,
            [](Builder& builder, Op& op) { return op.synthetic && !op.parallel ? unroll(builder, op) : std::nullopt; });
}

}  // namespace layc::passes
