#include "passes/layout_selection/select_layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/access_summary.hpp"
#include "analysis/layout_cost.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::AccessSummary;
using analysis::LayoutCost;
using analysis::Traversal;
using Kind = Arrangement::Kind;

/// A candidate displaces a simpler one only if it is better by more than the model can tell.
constexpr double needed_gain = 1.02;
/// Fills a cache line with 32-bit leaves, and whole vectors on every target.
constexpr std::int64_t block_length = 16;

struct Candidate {
    Layout layout;
    /// One for each traversal.
    std::vector<LayoutCost> costs;
    double total = 0;
};

/// Host code holds plain references to leaves without limits, and those have to be aligned.
bool keeps_references_aligned(const ArrayType& type, const Layout& layout) {
    for (std::size_t index = 0; index < type.leaves.size(); ++index) {
        const Placement& placement = layout.placements[index];
        const Group& group = layout.groups[placement.group];
        const auto is_aligned = [&](std::int64_t bits) { return bits % bit_size(type.leaves[index].scalar) == 0; };
        if (type.leaves[index].limits || group.planes > 1) continue;
        if (!is_aligned(placement.offset) || !is_aligned(group.block_bits) ||
            !std::ranges::all_of(placement.inner_strides, is_aligned)) {
            return false;
        }
    }
    return true;
}

/// The simplest first.
std::vector<Candidate> candidates_for(const Module& module, const ArrayType& type) {
    const Arrangement arrangements[] = {
        {Kind::Aos}, {Kind::AosSorted}, {Kind::AosPacked}, {Kind::Soa}, {Kind::Aosoa, block_length}};
    std::vector<Candidate> candidates;
    for (const Arrangement& arrangement : arrangements) {
        Layout layout = lay_out(module.records, type.element, type.request.completed(type.leaves.size(), arrangement));
        if (!layout.is_plain() || keeps_references_aligned(type, layout)) candidates.push_back({std::move(layout)});
    }
    return candidates;
}

std::string describe(const Traversal& traversal, const LayoutCost& cost, const ArrayType& type,
                     const Machine& machine) {
    std::set<int> used;
    for (const analysis::LeafUse& use : traversal.uses) used.insert(use.leaf);
    const std::string order = !traversal.step       ? "at scattered elements"
                              : *traversal.step > 1 ? "at some of the elements, in order"
                                                    : "in order";
    const bool has_lanes = machine.lanes() > 1 && traversal.lanes != Traversal::Lanes::None;
    return fmt::format(
        "Its busiest use is in `{}`, line {}: {} of {} leaves {}, moving about {:.0f} bytes an element{}.",
        traversal.kernel, traversal.location.line, used.size(), type.leaves.size(), order, cost.bytes_moved,
        cost.gathers ? ", lane by lane"
        : has_lanes  ? ", in whole vectors"
                     : "");
}

std::string reason_for(const Candidate& best, const std::vector<Candidate>& candidates, const AccessSummary& traversals,
                       const ArrayType& type, const Machine& machine) {
    if (traversals.empty()) return "No kernel touches its elements, so it is a plain struct array.";
    if (type.leaves.size() == 1 && type.leaves[0].extents.empty())
        return "It has one leaf, so every arrangement is the same.";
    const auto busiest = std::ranges::max_element(best.costs, {}, &LayoutCost::total);
    std::vector<std::string> others;
    for (const Candidate& other : candidates) {
        if (&other != &best)
            others.push_back(
                fmt::format("{} {:.2f}", to_string(other.layout.plan.groups.back()), other.total / best.total));
    }
    return fmt::format("{}\nEstimated cost over all kernels, with this layout as 1: {}.",
                       describe(traversals[busiest - best.costs.begin()], *busiest, type, machine),
                       fmt::join(others, ", "));
}

void select(const Module& module, ArrayType& type, const AccessSummary& traversals, const Machine& machine) {
    std::vector<Candidate> candidates = candidates_for(module, type);
    const Candidate* best = &candidates.front();
    for (Candidate& candidate : candidates) {
        for (const Traversal& traversal : traversals) {
            candidate.costs.push_back(analysis::layout_cost(traversal, type.leaves, candidate.layout, machine));
            candidate.total += candidate.costs.back().total;
        }
        if (candidate.total * needed_gain < best->total) best = &candidate;
    }
    type.layout = best->layout;
    type.layout_reason = reason_for(*best, candidates, traversals, type, machine);
}

}  // namespace

void select_layouts(Module& module, const Machine& machine) {
    std::vector<AccessSummary> by_type(module.array_types.size());
    for (Traversal& traversal : analysis::summarize_accesses(module))
        by_type[traversal.array_type].push_back(std::move(traversal));
    for (std::size_t index = 0; index < by_type.size(); ++index) {
        ArrayType& type = module.array_types[index];
        if (type.request.is_complete()) {
            type.layout = lay_out(module.records, type.element, type.request);
            type.layout_reason = "A `layout` asks for it.";
        } else {
            select(module, type, by_type[index], machine);
        }
    }
}

}  // namespace layc::passes
