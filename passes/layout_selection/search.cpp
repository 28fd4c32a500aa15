#include "passes/layout_selection/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/layout_cost.hpp"
#include "analysis/list_cost.hpp"
#include "passes/data_reduction/encodings.hpp"
#include "passes/layout_selection/inline_sizes.hpp"
#include "passes/layout_selection/layout_space.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using GroupKind = Arrangement::Kind;

/// Cells placed and uses priced, in all.
constexpr std::size_t work_limit = 100'000;
constexpr std::size_t climbs = 2;
constexpr std::size_t max_hot_bundles = 12;

/// A layout displaces a simpler one only if it is better by more than the model can tell. These are the parts of its
/// cost that are added for each group by its kind, for each unusual storage, and for its size against the declared one.
constexpr double group_penalties[] = {0.015, 0.028, 0.022, 0.018, 0.045};
constexpr double storage_penalty = 0.002;
constexpr double size_penalty = 0.01;
/// And those for a list's arena, and for its slots staying together among planes.
constexpr double arena_penalty = 0.03;
constexpr double whole_list_penalty = 0.01;
/// It outweighs nearly any speed, but a request may leave nothing else.
constexpr double waste_penalty = 2;
/// Guessed counts may be far off, so the loops also have this much say as equals, however seldom they seem to run.
constexpr double equal_say = 0.15;
/// For the least size, padding outweighs any speed.
constexpr double size_exponent = 400;

constexpr GroupKind group_kinds[] = {GroupKind::Aos, GroupKind::AosSorted, GroupKind::AosPacked, GroupKind::Soa,
                                     GroupKind::Aosoa};

class Search {
public:
    Search(const Module& module, const ArrayType& type, const analysis::AccessSummary& traversals,
           const analysis::ListEstimates& lengths, const Options& options)
        : module_(module),
          type_(type),
          traversals_(traversals),
          lengths_(lengths),
          options_(options),
          space_(type, traversals, lengths, options.optimizes_size),
          bundles_(space_.bundles()) {
        std::size_t work = 1;
        for (const Bundle& bundle : bundles_) work += bundle.cells.size();
        for (const analysis::Traversal& traversal : traversals) work += traversal.uses.size();
        max_drafts_ = std::max(work_limit / work, std::size(group_kinds));
        for (int index = 0; index < std::ssize(type.leaves); ++index) {
            const Leaf& leaf = type.leaves[index];
            const double items = leaf.is_item() ? lengths.at(index - leaf.list->distance).mean() : 1;
            declared_bytes_ += items * static_cast<double>(byte_size(leaf.scalar) * leaf.slot_count());
        }
    }

    SearchResult run() {
        SearchResult result;
        std::vector<Draft> starts;
        for (const GroupKind kind : group_kinds) {
            const Draft draft = space_.normalized(Draft(bundles_.size(), {kind}));
            if (!priced_.contains(draft) && std::isfinite(score(draft))) starts.push_back(draft);
        }
        for (Draft& draft : starts) {
            for (std::size_t index = 0; index < bundles_.size(); ++index) try_inline_sizes(draft, draft, index);
            result.uniform.push_back({space_.plan_for(draft), priced_.at(draft).cost});
        }
        add_splits(starts);
        std::ranges::stable_sort(starts, {}, [&](const Draft& draft) { return score(draft); });
        starts.resize(std::min(starts.size(), climbs));
        for (Draft& draft : starts) climb(draft);

        std::vector<std::pair<Price, const Draft*>> order;
        for (const auto& [draft, price] : priced_) {
            if (std::isfinite(price.score)) order.emplace_back(price, &draft);
        }
        std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first.score; });
        for (const auto& [price, draft] : order) result.ranking.push_back({space_.plan_for(*draft), price.cost});
        return result;
    }

private:
    struct Price {
        double cost = 0;
        /// The logarithm of the cost with its penalties. It is infinite for a layout that cannot be had.
        double score = HUGE_VAL;
    };

    /// Splits between planes and rows, which single changes do not reach: rows pay only once all hot leaves are out.
    void add_splits(std::vector<Draft>& starts) {
        Draft planes = space_.normalized(Draft(bundles_.size(), {GroupKind::Soa}));
        for (std::size_t index = 0; index < bundles_.size(); ++index) try_storages(planes, planes, index);
        const auto add = [&](const auto& is_in_rows) {
            Draft draft = planes;
            for (std::size_t index = 0; index < draft.size(); ++index) {
                if (is_in_rows(index)) draft[index].kind = GroupKind::Aos;
            }
            draft = space_.normalized(draft);
            for (std::size_t index = 0; index < draft.size(); ++index) try_inline_sizes(draft, draft, index);
            if (std::ranges::count(starts, draft) == 0 && std::isfinite(score(draft))) starts.push_back(draft);
        };
        for (std::size_t hot = 0; hot <= std::min(bundles_.size(), max_hot_bundles); ++hot)
            add([&](std::size_t index) { return index >= hot; });
        add([](std::size_t) { return false; });
        for (std::size_t each = 0; each < traversals_.size() && priced_.size() < max_drafts_ / 2; ++each) {
            const bool is_dense = traversals_[each].step == 1;
            add([&](std::size_t index) { return (bundles_[index].shares[each] > 0) != is_dense; });
        }
    }

    void climb(Draft& best) {
        for (Draft before; before != best;) {
            before = best;
            for (std::size_t index = 0; index < bundles_.size() && priced_.size() < max_drafts_; ++index) {
                try_storages(best, best, index);
                try_slots(best, index);
                if (!bundles_[index].group) try_groups(best, index);
            }
        }
    }

    void keep_better(Draft& best, const Draft& other) {
        const Draft draft = space_.normalized(other);
        if (score(draft) < score(best)) best = draft;
    }

    void try_storages(Draft& best, Draft draft, std::size_t index) {
        for (std::size_t storage = 0; storage < bundles_[index].storages.size(); ++storage) {
            draft[index].storage = storage;
            keep_better(best, draft);
        }
    }

    void try_inline_sizes(Draft& best, Draft draft, std::size_t index) {
        for (std::size_t size = 0; size < bundles_[index].inline_sizes.size(); ++size) {
            draft[index].inline_size = size;
            keep_better(best, draft);
        }
    }

    /// The best size for split slots may be a poor one for whole ones.
    void try_slots(Draft& best, std::size_t index) {
        Draft draft = best;
        for (const bool is_whole : {false, true}) {
            draft[index].is_whole = is_whole;
            keep_better(best, draft);
            try_inline_sizes(best, draft, index);
        }
    }

    /// Moves the bundle, or its whole group if it is the first there, to another group or to a new one.
    void try_groups(Draft& best, std::size_t index) {
        const Draft start = best;
        const auto is_beside = [&](const Pick& pick) { return pick.shares_group(start[index]); };
        const bool leads = std::none_of(start.begin(), start.begin() + static_cast<std::ptrdiff_t>(index), is_beside);
        std::vector<Pick> targets;
        for (const Pick& pick : start) {
            if (pick.number == std::ssize(targets)) targets.push_back(pick);
        }
        const std::size_t existing = targets.size();
        for (const GroupKind kind : group_kinds) targets.push_back({kind, static_cast<int>(start.size())});

        for (std::size_t target = 0; target < targets.size(); ++target) {
            Draft draft = start;
            const GroupKind kind = targets[target].kind;
            const auto move = [&](Pick& pick) { pick.kind = kind, pick.number = targets[target].number; };
            move(draft[index]);
            if (kind == GroupKind::Soa) try_storages(best, draft, index);
            if (target < existing || kind == GroupKind::Aos) keep_better(best, draft);
            try_inline_sizes(best, draft, index);
            if (!leads) continue;
            for (Pick& pick : draft) {
                if (is_beside(pick)) move(pick);
            }
            keep_better(best, draft);
        }
    }

    double score(const Draft& draft) {
        if (const auto found = priced_.find(draft); found != priced_.end()) return found->second.score;
        if (priced_.size() >= max_drafts_) return HUGE_VAL;
        return priced_.emplace(draft, price_of(draft)).first->second.score;
    }

    Price price_of(const Draft& draft) const {
        const Layout layout = lay_out(module_.records, type_.element, space_.plan_for(draft));
        if (!keeps_references_aligned(layout)) return {};
        double cost = 0;
        double logarithms = 0;
        double loops = 0;
        for (const analysis::Traversal& traversal : traversals_) {
            const double part = analysis::layout_cost(traversal, type_.leaves, layout, options_.machine).total;
            cost += part;
            if (options_.profile || traversal.fills || traversal.visits <= 1 || part <= 0) continue;
            logarithms += std::log(part);
            ++loops;
        }
        const double hedge = equal_say * logarithms / std::max(loops, 1.0);

        const double size =
            (layout.bytes_per_element() + analysis::arena_bytes(layout, lengths_)) / std::max(declared_bytes_, 1.0);
        double penalty = options_.optimizes_size ? size_exponent * std::log(size) : cost > 0 ? size_penalty * size : 0;
        std::set<std::pair<GroupKind, int>> groups;
        for (const Pick& pick : draft) groups.emplace(pick.kind, pick.number);
        for (const auto& [kind, number] : groups) penalty += group_penalties[static_cast<int>(kind)];
        for (const Pick& pick : draft) penalty += pick.storage != 0 ? storage_penalty : 0;
        for (const Pick& pick : draft) penalty += pick.is_whole ? whole_list_penalty : 0;
        penalty += arena_penalty * static_cast<double>(layout.arenas.size());
        if (pads_lists_too_much(type_.leaves, layout, lengths_)) penalty += waste_penalty;
        return {cost, (cost > 0 ? std::log(cost) : 0) + hedge + penalty};
    }

    /// Host code holds plain references to the leaves that cannot be reduced. A GPU wants spill words aligned too.
    bool keeps_references_aligned(const Layout& layout) const {
        for (std::size_t index = 0; index < layout.plan.cells.size(); ++index) {
            const Cell& cell = layout.plan.cells[index];
            const Placement& placement = layout.placements[index];
            const Group& group = layout.groups[placement.group];
            const bool is_requested = *cell.group < std::ssize(type_.request.groups);
            const bool is_plain = cell.encoding->kind == Encoding::Kind::Plain;
            if (is_requested || !is_plain || is_reducible(type_.leaves[cell.leaf]) || group.planes > 1) continue;
            const auto is_aligned = [&](std::int64_t bits) { return bits % placement.bits == 0; };
            if (!is_aligned(placement.offset) || !is_aligned(group.block_bits) ||
                !std::ranges::all_of(placement.inner_strides, is_aligned))
                return false;
        }
        return std::ranges::all_of(layout.lists, [&](const ListLayout& list) {
            const int group = *layout.plan.cells[list.length].group;
            const bool is_packed = layout.plan.groups[group].kind == GroupKind::AosPacked;
            return !list.arena || !is_packed || options_.machine.target != Target::Cuda ||
                   group < std::ssize(type_.request.groups);
        });
    }

    const Module& module_;
    const ArrayType& type_;
    const analysis::AccessSummary& traversals_;
    const analysis::ListEstimates& lengths_;
    const Options& options_;
    LayoutSpace space_;
    const std::vector<Bundle>& bundles_;
    std::size_t max_drafts_ = 0;
    double declared_bytes_ = 0;
    std::map<Draft, Price> priced_;
};

}  // namespace

SearchResult search_layouts(const Module& module, const ArrayType& type, const analysis::AccessSummary& traversals,
                            const analysis::ListEstimates& lengths, const Options& options) {
    return Search(module, type, traversals, lengths, options).run();
}

std::vector<PricedPlan> list_variants(const Module& module, const ArrayType& type, const LayoutPlan& plan,
                                      const analysis::AccessSummary& traversals, const analysis::ListEstimates& lengths,
                                      const Options& options) {
    const LayoutPlan request = spelled_out_request(type);
    std::vector<PricedPlan> variants;
    const auto add = [&](int length, std::int64_t size, ir::Slots slots) {
        PricedPlan variant{plan};
        set_inline_slots(variant.plan, type.leaves, length, size);
        for (std::size_t index = 0; index < plan.cells.size(); ++index) {
            Cell& cell = variant.plan.cells[index];
            const Leaf& leaf = type.leaves[cell.leaf];
            if (!leaf.is_item() || cell.leaf - leaf.list->distance != length || request.cells[index].slots) continue;
            if (!request.cells[index].group) cell.slots = slots;
            if (size == 0) cell.slots.reset();
        }
        if (variant.plan == plan || std::ranges::count(variants, variant.plan, &PricedPlan::plan) > 0) return;
        const Layout layout = lay_out(module.records, type.element, variant.plan);
        for (const analysis::Traversal& traversal : traversals)
            variant.cost += analysis::layout_cost(traversal, type.leaves, layout, options.machine).total;
        variants.push_back(std::move(variant));
    };
    for (const auto& [length, estimate] : lengths) {
        const auto asked = std::ranges::find(request.cells, length, &Cell::leaf)->inline_slots;
        std::vector<std::int64_t> sizes;
        if (!asked) sizes = inline_sizes_to_try(type.leaves, length, estimate);
        sizes.push_back(*std::ranges::find(plan.cells, length, &Cell::leaf)->inline_slots);
        for (const std::int64_t size : sizes) add(length, size, ir::Slots::Split), add(length, size, ir::Slots::Whole);
    }
    return variants;
}

}  // namespace layc::passes
