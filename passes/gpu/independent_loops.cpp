#include "passes/gpu/independent_loops.hpp"

#include <algorithm>

#include "passes/gpu/uses.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

constexpr Bits min_independent_trips = 32;

bool is_independent(const Function& function, Op& loop, const analysis::Effects& effects) {
    const auto begin = function.constant(loop.operands[0]);
    const auto end = function.constant(loop.operands[1]);
    if (begin && end && *end - *begin < min_independent_trips) return false;
    if (!loop.results.empty() || effects.checks > 0 || !effects.exits.empty() || effects.prints ||
        !effects.reshaped.empty() || effects.has_parallel_loop) {
        return false;
    }
    return std::ranges::all_of(uses_in(loop.body()), [&](const auto& entry) {
        const auto& [place, uses] = entry;
        return uses.are_all(Opcode::Load) ||
               (function.storage(place.first).is_array() && uses.is_owned_by({loop.body().arguments[0]}));
    });
}

void mark_independent(const Function& function, Region& region) {
    for (Op& op : region.ops) {
        if ((op.code == Opcode::For || op.code == Opcode::Loop) && !op.parallel) {
            const analysis::Effects effects = analysis::effects_of(op);
            op.parallel = op.code == Opcode::For && is_independent(function, op, effects);
            if (!op.parallel && !effects.has_parallel_loop && !effects.prints && effects.reshaped.empty()) continue;
        }
        for (Region& inner : op.regions) mark_independent(function, inner);
    }
}

}  // namespace

void find_independent_loops(Function& function) { mark_independent(function, function.body); }

}  // namespace layc::passes::gpu
