#include "analysis/dependences.hpp"

#include <algorithm>

#include "analysis/ownership.hpp"

namespace layc::analysis {

using namespace ir;

namespace {

bool stay_apart_within(const Function& function, const Op& loop, Wide reach) {
    const LoopBody body(function, loop);
    OwnershipProver prover(body, reach);
    for (const auto& [storage, uses] : body.storages()) {
        for (auto [leaf, accesses] : uses.leaves) {
            std::erase_if(accesses, [](const GuardedAccess& access) { return access.op->code == Opcode::Accumulate; });
            const auto reads = [](const GuardedAccess& access) { return access.op->code == Opcode::Load; };
            if (std::all_of(accesses.begin(), accesses.end(), reads)) continue;
            if (accesses.front().op->indices().empty() || prover.prove(accesses, false).collision) return false;
        }
    }
    return true;
}

}  // namespace

bool accesses_allow_lockstep(const Module&, const Function& function, const Op& loop) {
    // Iterations further apart never share a vector. Were they compared, `a[3 * i]` could wrap onto `a[3 * i + 1]`.
    return stay_apart_within(function, loop, Wide{1} << 32);
}

bool accesses_allow_any_order(const Function& function, const Op& loop) {
    return stay_apart_within(function, loop, unbounded);
}

}  // namespace layc::analysis
