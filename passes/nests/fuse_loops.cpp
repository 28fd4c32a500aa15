#include "passes/nests/fuse_loops.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/effects.hpp"
#include "analysis/nests.hpp"
#include "passes/nests/recompute.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

/// Past this a loop is not bound by memory, and runs short of registers.
constexpr int max_fused_size = 120;

/// The For that normally runs: the operation itself, or the unchecked side of its two versions.
Op* usual_loop(Op& op) {
    if (op.code == Opcode::For) return op.cold ? nullptr : &op;
    if (op.code != Opcode::If || !op.cold || !op.results.empty() || op.regions[1].ops.size() != 2) return nullptr;
    Op& loop = op.regions[1].ops.front();
    const auto is_checked_version = [](const Op& inner) { return inner.code == Opcode::For && inner.cold; };
    return loop.code == Opcode::For && std::ranges::any_of(op.regions[0].ops, is_checked_version) ? &loop : nullptr;
}

bool is_plain_loop(const Op& loop) {
    const analysis::Effects effects = analysis::effects_of(loop.body());
    return loop.results.empty() && loop.body().ops.back().code == Opcode::Yield && effects.exits.empty() &&
           effects.reshaped.empty() && effects.checks == 0 && !effects.prints;
}

bool can_fuse(const Function& function, const Op& first, const Op& second) {
    if (first.operands != second.operands || first.parallel != second.parallel || first.fast != second.fast ||
        !is_plain_loop(first) || !is_plain_loop(second))
        return false;
    // A nest that holds both, for the sake of knowing what varies.
    Op both{.code = Opcode::Scope, .regions = std::vector<Region>(1)};
    both.body().ops = {first, second};
    const analysis::Variation nest(both, {});
    for (const Op* early : analysis::accesses_in(first)) {
        for (const Op* late : analysis::accesses_in(second)) {
            if (early->code == Opcode::Load && late->code == Opcode::Load) continue;
            if (early->storage != late->storage || early->leaf != late->leaf) continue;
            const bool accumulates = early->code == Opcode::Accumulate || late->code == Opcode::Accumulate;
            // Threads accumulate into private copies of a whole leaf, so the loop can have no other use for it.
            if (accumulates && (early->code != late->code || early->combine != late->combine)) return false;
            if (analysis::are_apart(function, nest, *early, *late)) continue;
            if (accumulates) return false;
            bool is_own = false;
            for (std::size_t axis = 0; axis < early->indices().size(); ++axis) {
                is_own |= early->indices()[axis] == first.body().arguments[0] &&
                          late->indices()[axis] == second.body().arguments[0];
            }
            if (!is_own) return false;
        }
    }
    return true;
}

/// Branches are left out because a loop that filters does better alone, and inner loops unless they are the whole body.
bool is_straight_nest(const Op& loop) {
    int loops = 0;
    for (const Op& op : loop.body().ops) {
        if (op.regions.empty()) continue;
        if (op.code != Opcode::For || !op.parallel || ++loops > 1 || !is_straight_nest(op)) return false;
    }
    return true;
}

bool pays_to_fuse(const Function& function, const Op& first, const Op& second) {
    const analysis::Effects early = analysis::effects_of(first);
    const analysis::Effects late = analysis::effects_of(second);
    const bool shares_data = std::ranges::any_of(late.read, [&](analysis::Place place) {
        return function.storage(place.first).is_array() &&
               (early.read.contains(place) || early.written.contains(place));
    });
    return first.parallel && shares_data && early.size + late.size <= max_fused_size && is_straight_nest(first) &&
           is_straight_nest(second) && analysis::nest_height(first) == analysis::nest_height(second);
}

class Fuser {
public:
    /// Without a list for remarks it fuses whatever is legal.
    Fuser(const Module& module, Function& function, std::vector<Remark>* remarks)
        : module_(module), function_(function), remarks_(remarks) {}

    bool fuse_in(Region& region) {
        bool found = false;
        for (auto first = region.ops.begin(); first != region.ops.end(); ++first) {
            while (usual_loop(*first) != nullptr && fuse_with_next(region, first)) found = true;
            if (remarks_ == nullptr || (first->code == Opcode::For && first->cold)) continue;
            for (Region& inner : first->regions) found |= fuse_in(inner);
        }
        return found;
    }

private:
    bool fuse_with_next(Region& region, Position& first) {
        auto second = std::next(first);
        while (info(second->code).effect <= Effect::ReadsShape) ++second;
        Op& early = *usual_loop(*first);
        Op* late = usual_loop(*second);
        if (late == nullptr || (remarks_ != nullptr && !pays_to_fuse(function_, early, *late)) ||
            !can_fuse(function_, early, *late))
            return false;
        region.ops.splice(first, region.ops, std::next(first), second);
        if (remarks_ != nullptr && !late->synthetic) {
            remarks_->push_back(
                {function_.name, late->location, fmt::format("fused into the loop on line {}", early.location.line)});
        }
        if (first->code == Opcode::If || second->code == Opcode::If) join_versions(region, first, second);

        Builder builder(module_, function_, early.body(), std::prev(early.body().ops.end()));
        ValueMap map{{late->body().arguments[0], early.body().arguments[0]}};
        std::list<Op>& body = late->body().ops;
        clone_all(builder, operations_between(body.begin(), std::prev(body.end())), map);
        region.ops.erase(second);
        return true;
    }

    /// Makes the first a branch whose rare side runs both loops with their checks.
    void join_versions(Region& region, Position& first, Position second) {
        Builder builder(module_, function_, region, first);
        builder.location = first->location;
        if (first->code == Opcode::For) {
            ValueMap map;
            Op& branch = builder.when(builder.boolean(false), [&] { builder.clone(*first, map).cold = true; });
            branch.cold = true;
            const Position loop = first--;
            branch.regions[1].ops.splice(branch.regions[1].ops.begin(), region.ops, loop);
        }
        std::list<Op>& rare = first->regions[0].ops;
        if (second->code == Opcode::For) {
            ValueMap map;
            Builder(module_, function_, first->regions[0], std::prev(rare.end())).clone(*second, map).cold = true;
            return;
        }
        std::list<Op>& more = second->regions[0].ops;
        rare.splice(std::prev(rare.end()), more, more.begin(), std::prev(more.end()));
        first->operands[0] = Builder(module_, function_, region, first).either(first->operands[0], second->operands[0]);
    }

    const Module& module_;
    Function& function_;
    std::vector<Remark>* remarks_;
};

}  // namespace

bool fuse_loops(Module& module, Function& function) {
    return Fuser(module, function, &module.remarks).fuse_in(function.body);
}

void fuse_all_loops(const Module& module, Function& function, Region& region) {
    Fuser(module, function, nullptr).fuse_in(region);
}

}  // namespace layc::passes
