#include "passes/gpu/place.hpp"

#include <algorithm>

#include "passes/gpu/launches.hpp"
#include "passes/gpu/nests.hpp"
#include "passes/gpu/parallel_launch.hpp"
#include "passes/gpu/serial_launch.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

/// An operation that needs both is the host's, and what is inside it is placed in turn.
enum class Needs { Neither, Device, Host };

bool talks_to_ranks(const Op& op) {
    return op.code == Opcode::Call && (op.immediate == static_cast<std::int64_t>(Routine::AskRanks) ||
                                       op.immediate == static_cast<std::int64_t>(Routine::RankArray));
}

Needs needs_of(const Function& function, const Op& whole) {
    Needs needs = Needs::Neither;
    const auto note = [&](const Op& op) {
        if (is_spreadable(op) || op.code == Opcode::Print || talks_to_ranks(op) ||
            info(op.code).effect == Effect::Reshapes) {
            needs = Needs::Host;
        } else if (needs == Needs::Neither &&
                   (op.code == Opcode::Atomic || (is_access(op.code) && function.storage(op.storage).is_array()))) {
            needs = Needs::Device;
        }
    };
    note(whole);
    walk_inside(whole, note);
    return is_terminator(whole.code) ? Needs::Host : needs;
}

void place_region(Module& module, Function& function, Region& region) {
    std::optional<Builder::Position> first;
    Builder::Position last;
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        const Needs needs = needs_of(function, *op);
        if (needs == Needs::Device) last = op;
        if (needs == Needs::Device && !first) first = op;
        if (needs != Needs::Host) continue;
        if (first) launch_serially(module, function, region, *first, std::next(last));
        first.reset();
        if (is_spreadable(*op)) {
            launch_in_parallel(module, function, region, op);
        } else if (op->code == Opcode::Print) {
            // Nothing is printed after a run error.
            Builder builder(module, function, region, op);
            call_or_fail(builder, Routine::Synchronize, {});
        } else {
            op->parallel = false;
            for (Region& inner : op->regions) place_region(module, function, inner);
        }
    }
}

/// The estimates of fast arithmetic are the GPU's instructions.
void make_host_exact(Region& region) {
    for (Op& op : region.ops) {
        op.fast = false;
        if (op.code == Opcode::Launch) continue;
        for (Region& inner : op.regions) make_host_exact(inner);
    }
}

}  // namespace

void place(Module& module, Function& function) {
    if (std::ranges::count(module.kernels, function.name, &Kernel::function) == 0) return;
    place_region(module, function, function.body);
    make_host_exact(function.body);
}

}  // namespace layc::passes::gpu
