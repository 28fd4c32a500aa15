#include "analysis/list_cost.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace layc::analysis {
namespace {

using namespace ir;

constexpr std::int64_t max_sampled_items = 64;
/// Instructions: those of a round of a loop beside its accesses, those that start and end a vector loop, those that
/// find a list's run in the arena, and those that a push spends on the room there.
constexpr double going_round = 3;
constexpr double starting_vectors = 10;
constexpr double finding_run = 5;
constexpr double making_room = 12;
/// Those that take one lane out of a vector loop and put it back.
constexpr double leaving_lanes = 12;
constexpr double unpacking_item = 6;
/// A miss in the arena starts only when that of the spill word has ended.
constexpr double second_miss_factor = 1.5;

class ListCoster {
public:
    ListCoster(const LaneFit& fit, const std::vector<Leaf>& leaves, const Layout& layout, const ListLayout& list,
               const Machine& machine, const LengthEstimate& lengths)
        : fit_(fit),
          leaves_(leaves),
          layout_(layout),
          list_(list),
          lengths_(lengths),
          prices_(access_prices(machine)),
          scalar_price_(machine.target == Target::Cuda ? prices_.gathered : prices_.instruction),
          mean_(lengths.mean()),
          spilling_(lengths.share_longer(list.inline_slots)),
          spilled_items_(lengths.items_beyond(list.inline_slots)) {}

    ListCost run(const std::vector<const LeafUse*>& uses) {
        double sampled = 0;
        for (std::int64_t slot = 0; slot < samples(); ++slot) sampled += lengths_.share_longer(slot);
        if (sampled > 0) cost_.scale = (mean_ - spilled_items_) / sampled;
        for (const LeafUse* use : uses) {
            if (leaves_[use->leaf].is_length()) {
                if (use->grows && list_.arena) add_growth(*use);
                continue;
            }
            touch(*use);
            use->is_along_list ? add_to_loop(*use) : add_single(*use);
        }
        cost_.cycles += loop_cycles();
        if (arena_share_ > 0) cost_.touched.push_back({list_.spill, 0, arena_share_});
        for (const auto& [key, use] : arena_) cost_.arena.push_back(use);
        return std::move(cost_);
    }

private:
    /// The loops along the list, as one.
    struct Loop {
        double share = 0;
        /// How often it goes through the whole list in a visit that gets there.
        double passes = 0;
        /// The cycles of an item: on scalars, on lanes that hold one slot of many lists, and on lanes along one list.
        double scalar = 0;
        double across = 0;
        double along_inline = 0;
        double along_arena = 0;
        bool fills_lanes = true;
    };

    std::int64_t samples() const { return std::min(list_.inline_slots, max_sampled_items); }

    int stored_leaf(const LeafUse& use) const {
        const std::vector<Cell>& cells = layout_.plan.cells;
        return static_cast<int>(std::ranges::lower_bound(cells, use.leaf, {}, &Cell::leaf) - cells.begin());
    }

    /// The scalars that a leaf has in one item.
    std::int64_t scalars_of(const Leaf& leaf) const {
        return product({leaf.extents.begin() + leaf.list->axis + 1, leaf.extents.end()});
    }

    double instructions_of(const LeafUse& use) const {
        const int stored = stored_leaf(use);
        return 1 + coding_instructions(leaves_[use.leaf], *layout_.plan.cells[stored].encoding, use.writes) +
               (layout_.placements[stored].is_bit_field ? unpacking_item : 0);
    }

    void touch(const LeafUse& use) {
        const int stored = stored_leaf(use);
        const std::int64_t scalars = scalars_of(leaves_[use.leaf]);
        const auto add = [&](std::int64_t item, double share) {
            const std::int64_t slot = use.slot.value_or(0);
            if (share <= 0) return;
            cost_.touched.push_back(
                {stored, (slot / scalars * list_.inline_slots + item) * scalars + slot % scalars, use.share * share});
            if (use.writes) cost_.written.push_back(cost_.touched.back());
        };
        if (use.item) return *use.item < list_.inline_slots ? add(*use.item, 1) : touch_arena(use, 1, 1);
        const double passes = std::min(use.repeats / mean_, 1.0);
        // Whichever item is wanted, the line of the first is as good a guess as any if they lie together.
        const bool is_in_row = layout_.groups[layout_.placements[stored].group].planes == 1;
        for (std::int64_t item = 0; item < samples(); ++item)
            add(item, lengths_.share_longer(item) * (item == 0 && is_in_row ? 1 : passes));
        const double items = passes * spilled_items_;
        if (items > 0) touch_arena(use, std::min(spilling_, items), std::max(items / spilling_, 1.0));
    }

    void touch_arena(const LeafUse& use, double share, double items) {
        if (!list_.arena) return;
        const Layout& arena = layout_.arenas[*list_.arena];
        const int index =
            arena.placements[std::ranges::find(list_.items, stored_leaf(use)) - list_.items.begin()].group;
        const double bytes =
            static_cast<double>(arena.groups[index].block_bits * arena.groups[index].planes) / byte_bits;
        const auto add = [&](bool writes) {
            ArenaUse& all = arena_[{index, writes}];
            all = {std::max(all.share, use.share * share), std::max(all.bytes, items * bytes), spilled_items_ * bytes,
                   writes};
        };
        add(false);
        if (use.writes) add(true);
        arena_share_ = std::max(arena_share_, use.share * share);
    }

    /// The cycles that a choice between an inline slot and the arena takes.
    double choosing(double share_in_arena) const {
        return share_in_arena * finding_run * prices_.instruction +
               std::min(share_in_arena, 1 - share_in_arena) * prices_.mispredicted_branch;
    }

    void add_single(const LeafUse& use) {
        const double in_arena = use.item ? (*use.item < list_.inline_slots ? 0 : 1) : spilled_items_ / mean_;
        const double testing = list_.arena && list_.inline_slots > 0 && !use.item ? prices_.instruction : 0;
        const bool is_one_load =
            use.item && in_arena == 0 && fit_.has_lanes && fit_.is_contiguous(layout_.placements[stored_leaf(use)]);
        const double access = is_one_load ? prices_.instruction / prices_.lanes : scalar_price_;
        cost_.cycles += use.share * use.repeats * (access * instructions_of(use) + testing + choosing(in_arena));
    }

    void add_growth(const LeafUse& use) {
        cost_.cycles += use.share * use.repeats * prices_.instruction * (1 + making_room * spilled_items_ / mean_);
    }

    void add_to_loop(const LeafUse& use) {
        const Placement& placement = layout_.placements[stored_leaf(use)];
        const Leaf& leaf = leaves_[use.leaf];
        const double items = use.share * use.repeats / mean_;
        const double scalar = scalar_price_ * instructions_of(use);
        const double vector =
            prices_.instruction * instructions_of(use) * (bit_size(leaf.scalar) > 32 ? 2 : 1) / prices_.lanes;
        const double by_lane = vector + (use.writes ? prices_.scattered : prices_.gathered);
        const bool is_dense_row = layout_.groups[placement.group].planes == 1 && !placement.is_bit_field &&
                                  placement.inner_strides[leaf.list->axis] == placement.bits;
        const bool is_dense_run =
            list_.arena && layout_.arenas[*list_.arena].groups.size() == list_.items.size() && scalars_of(leaf) == 1;
        loop_.share = std::max(loop_.share, use.share);
        loop_.passes = std::max(loop_.passes, items);
        loop_.scalar += items * scalar;
        loop_.across += items * (fit_.is_contiguous(placement) ? vector : by_lane);
        loop_.along_inline += items * (is_dense_row ? vector : by_lane);
        loop_.along_arena += items * (is_dense_run ? vector : by_lane);
        loop_.fills_lanes &= use.inner_lanes > 1;
    }

    /// Of a loop over this many items of one list.
    double alone(double items, double vector_price) const {
        const double round = loop_.passes * going_round * prices_.instruction;
        const double scalar = items * (loop_.scalar + round);
        if (!loop_.fills_lanes || prices_.lanes == 1) return scalar;
        const double lanes = prices_.lanes;
        return std::min(scalar, (items + lanes / 2) * (vector_price + round / lanes) +
                                    loop_.share * starting_vectors * prices_.instruction);
    }

    double loop_cycles() const {
        if (loop_.share == 0) return 0;
        const double ending = loop_.share * lengths_.unevenness() * prices_.mispredicted_branch;
        const double in_arena = spilling_ == 0
                                    ? 0
                                    : loop_.share * choosing(spilling_) +
                                          spilling_ * (alone(spilled_items_ / spilling_, loop_.along_arena) + ending);
        if (list_.inline_slots == 0) return in_arena;
        const double one_by_one =
            alone(mean_ - spilled_items_, loop_.along_inline) + (1 - spilling_) * ending + in_arena;
        if (!fit_.has_lanes) return one_by_one;

        // A vector goes round until its longest list ends.
        double rounds = 0;
        for (std::int64_t slot = 0; slot < samples(); ++slot)
            rounds += 1 - std::pow(1 - loop_.share * lengths_.share_longer(slot), prices_.lanes);
        const double round = loop_.across + loop_.passes * going_round * prices_.instruction / prices_.lanes;
        const double detours = loop_.share * spilling_ * leaving_lanes * prices_.instruction + in_arena;
        return std::min(one_by_one, (rounds * cost_.scale * round + ending / prices_.lanes) / loop_.share + detours);
    }

    const LaneFit& fit_;
    const std::vector<Leaf>& leaves_;
    const Layout& layout_;
    const ListLayout& list_;
    const LengthEstimate& lengths_;
    AccessPrices prices_;
    /// Of an access that shares nothing with its neighbours.
    double scalar_price_;
    double mean_;
    /// The share of the lists that reach the arena, and the items there for each list.
    double spilling_;
    double spilled_items_;
    Loop loop_;
    double arena_share_ = 0;
    /// By the arena's group, and whether it is written.
    std::map<std::pair<int, bool>, ArenaUse> arena_;
    ListCost cost_;
};

}  // namespace

ListCost list_cost(const Traversal& traversal, const LaneFit& fit, const std::vector<Leaf>& leaves,
                   const Layout& layout, const ListLayout& list, const Machine& machine) {
    const int length = layout.plan.cells[list.length].leaf;
    std::vector<const LeafUse*> uses;
    for (const LeafUse& use : traversal.uses) {
        if (leaves[use.leaf].list && use.leaf - leaves[use.leaf].list->distance == length) uses.push_back(&use);
    }
    if (uses.empty()) return {};
    return ListCoster(fit, leaves, layout, list, machine, traversal.lengths->at(length)).run(uses);
}

Traffic arena_traffic(const ArenaUse& use, std::optional<double> step, const MemoryPrices& prices) {
    const double bytes = use.share * (use.bytes + prices.line);
    const double missed =
        use.share * (second_miss_factor * prices.missed_line + use.bytes / prices.line * prices.next_line);
    if (!step) return {bytes, missed};
    const double swept = *step * use.bytes_per_element;
    return {std::min(bytes, swept), std::min(missed, swept * prices.streamed_byte)};
}

double arena_bytes(const Layout& layout, const ListEstimates& lengths) {
    double bytes = 0;
    for (const ListLayout& list : layout.lists) {
        if (!list.arena) continue;
        const double items = lengths.at(layout.plan.cells[list.length].leaf).items_beyond(list.inline_slots);
        bytes += items * static_cast<double>(layout.stored[list.length].slot_count()) *
                 layout.arenas[*list.arena].bytes_per_element();
    }
    return bytes;
}

}  // namespace layc::analysis
