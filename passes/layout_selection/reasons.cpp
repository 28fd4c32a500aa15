#include "passes/layout_selection/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/layout_cost.hpp"
#include "passes/data_reduction/encodings.hpp"
#include "passes/layout_selection/layout_space.hpp"
#include "passes/layout_selection/list_reasons.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Traversal;
using Lines = std::vector<std::string>;

constexpr std::size_t max_named_leaves = 4;

std::string names_of(const ArrayType& type, const std::set<int>& leaves) {
    Lines names;
    for (const int leaf : leaves)
        names.push_back(type.leaves[leaf].path.empty() ? "The values" : type.leaves[leaf].path);
    if (names.size() <= max_named_leaves) return fmt::to_string(fmt::join(names, ", "));
    return fmt::format("{}, {} and {} more", names[0], names[1], names.size() - 2);
}

std::string course_of(const Traversal& traversal) {
    return fmt::format("`{}` (line {}) visits elements {}", traversal.kernel, traversal.location.line,
                       !traversal.step       ? "in no order"
                       : *traversal.step > 1 ? fmt::format("about {:.0f} apart", *traversal.step)
                                             : "in order");
}

/// By the traversal that has most to gain from the group. The values of `sliced` leaves are seldom read.
std::string use_of_group(const std::set<int>& leaves, const std::set<int>& sliced,
                         const analysis::AccessSummary& traversals) {
    std::string text = sliced.empty() ? "no kernel touches these" : "kernels need little but their keys";
    double most = 0;
    for (const Traversal& traversal : traversals) {
        std::set<int> used;
        double share = 0;
        for (const analysis::LeafUse& use : traversal.uses) {
            if (!leaves.contains(use.leaf)) continue;
            used.insert(use.leaf);
            if (!sliced.contains(use.leaf) || sliced == leaves) share = std::max(share, use.share);
        }
        const double weight = share * traversal.visits * static_cast<double>(used.size() * used.size());
        if (weight <= most) continue;
        most = weight;
        const std::string which = leaves.size() == 1 ? "this leaf"
                                  : used.size() == leaves.size()
                                      ? "all of these leaves"
                                      : fmt::format("{} of these {} leaves", used.size(), leaves.size());
        text = fmt::format("{}, and uses {}", course_of(traversal), which);
        if (share < 1) text += fmt::format(" in at most {:.3g}% of its visits", 100 * share);
    }
    return text;
}

void add_groups(Lines& lines, const ArrayType& type, const analysis::AccessSummary& traversals) {
    const LayoutPlan& plan = type.layout.plan;
    for (int group = static_cast<int>(type.request.groups.size()); group < std::ssize(plan.groups); ++group) {
        std::set<int> leaves;
        std::set<int> sliced;
        for (const Cell& cell : plan.cells) {
            if (cell.group != group || type.leaves[cell.leaf].is_length()) continue;
            leaves.insert(cell.leaf);
            if (cell.key_bits != 0) sliced.insert(cell.leaf);
        }
        if (leaves.empty()) continue;
        lines.push_back(fmt::format("{} in {}: {}.", names_of(type, leaves), to_string(plan.groups[group]),
                                    use_of_group(leaves, sliced, traversals)));
    }
}

void add_storages(Lines& lines, const ArrayType& type, bool optimizes_size) {
    const LayoutPlan request = spelled_out_request(type);
    std::map<std::string, std::set<int>> by_reason;
    for (std::size_t index = 0; index < request.cells.size(); ++index) {
        const Cell& cell = type.layout.plan.cells[index];
        const Leaf& leaf = type.leaves[cell.leaf];
        if (request.cells[index].encoding || leaf.is_length()) continue;
        const int bits = cell.encoding->bits_for(leaf.scalar);
        const int least = encodings_for(leaf, true).front().bits_for(leaf.scalar);
        std::string reason = bits < bit_size(leaf.scalar) ? fmt::format("from {} bits to {}, since {}",
                                                                        bit_size(leaf.scalar), bits, licence_of(leaf))
                                                          : fmt::format("{} bits, as declared", bits);
        if (least < bits && !optimizes_size) reason += fmt::format("; {} would do, but would be no faster", least);
        if (least < bit_size(leaf.scalar)) by_reason[reason].insert(cell.leaf);
        if (cell.key_bits != request.cells[index].key_bits) {
            by_reason[fmt::format("sliced, since a key of {} bits decides most comparisons", cell.key_bits)].insert(
                cell.leaf);
        }
    }
    for (const auto& [reason, leaves] : by_reason)
        lines.push_back(fmt::format("{}: {}.", names_of(type, leaves), reason));
}

void add_estimate(Lines& lines, const ArrayType& type, const analysis::AccessSummary& traversals,
                  const SearchResult& search, const Options& options) {
    const PricedPlan& best = search.ranking.front();
    const auto cost_of = [&](const Traversal& traversal) {
        return analysis::layout_cost(traversal, type.leaves, type.layout, options.machine);
    };
    const auto busiest =
        std::ranges::max_element(traversals, {}, [&](const Traversal& each) { return cost_of(each).total; });
    lines.push_back(fmt::format("Its busiest use, in `{}` on line {}, moves about {:.3g} bytes an element.",
                                busiest->kernel, busiest->location.line, cost_of(*busiest).bytes_moved));
    Lines others;
    for (const PricedPlan& other : search.uniform) {
        const Arrangement& arrangement = other.plan.groups.back();
        const bool is_variant =
            arrangement.kind == Arrangement::Kind::AosPacked || arrangement.kind == Arrangement::Kind::AosSorted;
        if (other.plan != best.plan && !is_variant)
            others.push_back(fmt::format("{} {:.2f}", to_string(arrangement), other.cost / best.cost));
    }
    if (others.empty() || type.layout.stored.size() == 1) return;
    lines.push_back(fmt::format("Cost over all kernels, {}, with this layout as 1: {}.",
                                options.profile ? "from the profile" : "from guessed counts", fmt::join(others, ", ")));
}

}  // namespace

std::string reasons_for(const ArrayType& type, const analysis::AccessSummary& traversals,
                        const analysis::ListEstimates& lengths, const SearchResult& search, const Options& options) {
    Lines lines;
    if (!type.request.groups.empty()) lines.emplace_back("A `layout` asks for part of it.");
    if (traversals.empty()) {
        lines.emplace_back("No kernel touches its elements.");
    } else if (type.leaves.size() == 1 && type.leaves[0].extents.empty()) {
        lines.emplace_back("It has one leaf, so there is nothing to arrange.");
    } else {
        add_groups(lines, type, traversals);
    }
    std::ranges::move(reasons_for_lists(type, traversals, lengths), std::back_inserter(lines));
    add_storages(lines, type, options.optimizes_size);
    if (search.ranking.front().cost > 0) add_estimate(lines, type, traversals, search, options);
    return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace layc::passes
