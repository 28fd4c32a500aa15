#include "analysis/layout_cost.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/list_cost.hpp"
#include "analysis/traffic.hpp"

namespace layc::analysis {
namespace {

using namespace ir;
using Lanes = Traversal::Lanes;

/// Larger fixed arrays are judged by this many of their slots.
constexpr double max_sampled_slots = 64;
/// Writing a line back, against fetching it.
constexpr double write_back_factor = 0.7;
/// A miss that all else has to wait for, against one that overlaps with others.
constexpr double waiting_factor = 7;
/// A parallel loop compacts the iterations that get to a place, if fewer than this share do.
constexpr double max_compacted_share = 0.25;
/// Instructions that split a position into a block and a lane, make a key, test one for a tie, and pack or unpack bit
/// fields.
constexpr double finding_block = 3;
constexpr double making_key = 6;
constexpr double testing_key = 3;
constexpr double unpacking = 4;
constexpr double packing = 8;
/// Addresses scale an index by up to 64 bits for nothing. Finding a longer row takes these instructions.
constexpr double finding_row = 1.5;
/// Those that put an iteration into a selection, and repeat its conditions with branches that are hard to predict.
constexpr double surviving = 50;
/// An accumulation into an encoded leaf goes through a second array of the declared type.
constexpr double deferring = 8;

/// How often a key cannot decide a comparison.
double tie_rate(double spread, int key_bits) { return 1 / std::max(1.0, std::ldexp(spread, key_bits)); }

class Coster {
public:
    Coster(const Traversal& traversal, const std::vector<Leaf>& leaves, const Layout& layout, const Machine& machine)
        : traversal_(traversal),
          leaves_(leaves),
          layout_(layout),
          machine_(machine),
          prices_(access_prices(machine)),
          is_device_(machine.target == Target::Cuda),
          lanes_(prices_.lanes == 1 || (is_device_ && !traversal.is_parallel) ? Lanes::None : traversal.lanes),
          uses_by_group_(layout.groups.size()) {}

    LayoutCost run() {
        for (const LeafUse& use : traversal_.uses) {
            if (!leaves_[use.leaf].is_item()) add(use);
        }
        for (const ListLayout& list : layout_.lists) add_items(list);
        double cycles = extra_cycles_;
        for (const Access& access : accesses_) cycles += access.use.repeats * cycles_of(access);
        cycles += surviving * prices_.instruction * compacted_share();

        for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
            const Group& group = layout_.groups[index];
            if (uses_by_group_[index] == 0) continue;
            if (group.block_length > 1) {
                cycles += finding_block * prices_.instruction / (lanes_ == Lanes::Aligned ? prices_.lanes : 1);
            } else if (!traversal_.step && group.block_bits > 64) {
                cycles += finding_row * prices_.instruction;
            }
        }
        if (!traversal_.step && !links_.empty() && !is_device_)
            cycles += waiting_factor * traffic_of(links_, layout_, std::nullopt, prices_of(links_)).cycles;
        const MemoryPrices memory = prices_of(touched_);
        // Only a loop that compacts its survivors prefetches the values that settle ties.
        const bool waits_for_ties = !is_device_ && compacted_share() == 0;
        cycles += ties_ * (prices_.mispredicted_branch + (waits_for_ties ? waiting_factor * memory.missed_line : 0));
        const Traffic fetched = traffic_of(touched_, layout_, traversal_.step, memory);
        const Traffic written = traffic_of(written_, layout_, traversal_.step, memory);
        const double scale = sampled_slots_ > 0 ? wanted_slots_ / sampled_slots_ : 1;
        cycles += scale * (fetched.cycles + write_back_factor * written.cycles);
        double bytes = scale * (fetched.bytes + written.bytes);
        for (const ArenaUse& use : arena_uses_) {
            const Traffic traffic = arena_traffic(use, traversal_.step, memory);
            cycles += traffic.cycles * (use.writes ? write_back_factor : 1);
            bytes += traffic.bytes;
        }
        return {bytes, traversal_.visits * cycles};
    }

private:
    /// A use, as one of a stored leaf.
    struct Access {
        LeafUse use;
        int stored_leaf = 0;
        /// Instructions for each register, beside the load or store.
        double coding = 0;
        /// Of the values, which may take two registers where their codes take one.
        int value_bits = 0;
    };

    /// If the caches have only the groups of these touches to hold.
    MemoryPrices prices_of(const std::vector<Touch>& touches) const {
        if (!traversal_.reach) return memory_prices(machine_, std::nullopt);
        std::vector<bool> is_touched(layout_.groups.size());
        for (const Touch& touch : touches) is_touched[layout_.placements[touch.stored_leaf].group] = true;
        double bits = 0;
        for (std::size_t index = 0; index < is_touched.size(); ++index) {
            const Group& group = layout_.groups[index];
            const double size =
                static_cast<double>(group.block_bits * group.planes) / static_cast<double>(group.block_length);
            if (is_touched[index]) bits += size;
        }
        for (const ArenaUse& use : arena_uses_) bits += use.writes ? 0 : use.bytes_per_element * byte_bits;
        return memory_prices(machine_, *traversal_.reach * bits / byte_bits);
    }

    void add_items(const ListLayout& list) {
        const LaneFit fit{lanes_ != Lanes::None, [this](const Placement& each) { return is_contiguous(each); }};
        const ListCost cost = list_cost(traversal_, fit, leaves_, layout_, list, machine_);
        extra_cycles_ += cost.cycles;
        for (const Touch& touch : cost.touched) {
            sampled_slots_ += touch.share;
            wanted_slots_ += touch.share * cost.scale;
            touched_.push_back(touch);
        }
        written_.insert(written_.end(), cost.written.begin(), cost.written.end());
        arena_uses_.insert(arena_uses_.end(), cost.arena.begin(), cost.arena.end());
    }

    void add(LeafUse use) {
        const std::vector<Cell>& cells = layout_.plan.cells;
        const auto range = std::ranges::equal_range(cells, use.leaf, {}, &Cell::leaf);
        const auto first = static_cast<int>(range.begin() - cells.begin());
        if (!range.front().slot) return add_to_cell(use, first);
        // Each slot is a cell, and an index that is not constant has to search for its own.
        const std::optional<std::int64_t> slot = std::exchange(use.slot, 0);
        use.inner_lanes = 1;
        if (slot) return add_to_cell(use, first + static_cast<int>(*slot));
        const auto count = static_cast<int>(range.size());
        extra_cycles_ += use.share * use.repeats * std::log2(count);
        use.share *= std::min(1.0, use.repeats / count);
        use.repeats = std::max(1.0, use.repeats / count);
        for (int index = 0; index < count; ++index) add_to_cell(use, first + index);
    }

    void add_to_cell(LeafUse use, int index) {
        const std::vector<Cell>& cells = layout_.plan.cells;
        const Cell& cell = cells[index];
        const Leaf& leaf = leaves_[cell.leaf];
        const int value_bits = bit_size(leaf.scalar);
        if (use.is_shared_total && (cell.key_bits != 0 || cell.encoding->kind != Encoding::Kind::Plain))
            extra_cycles_ += use.share * use.repeats * deferring;
        if (cell.key_bits != 0 && (use.writes || use.spread)) {
            const auto earlier = std::count_if(cells.begin(), cells.begin() + index,
                                               [](const Cell& other) { return other.key_bits != 0; });
            const int key = static_cast<int>(cells.size() + earlier);
            add_access({use, key, use.writes ? making_key : testing_key, use.writes ? value_bits : cell.key_bits});
            if (!use.writes) use.share *= tie_rate(*use.spread, cell.key_bits);
            if (!use.writes) ties_ += use.share * use.repeats;
        }
        add_access({use, index, coding_instructions(leaf, *cell.encoding, use.writes), value_bits});
    }

    void add_access(const Access& access) {
        const LeafUse& use = access.use;
        accesses_.push_back(access);
        ++uses_by_group_[layout_.placements[access.stored_leaf].group];
        const auto slot_count = static_cast<double>(layout_.stored[access.stored_leaf].slot_count());
        const double slots = use.slot ? 1 : std::clamp(std::round(use.repeats), 1.0, slot_count);
        const double samples = std::min(slots, max_sampled_slots);
        wanted_slots_ += slots * use.share;
        sampled_slots_ += samples * use.share;
        for (std::int64_t sample = 0; sample < static_cast<std::int64_t>(samples); ++sample) {
            touched_.push_back({access.stored_leaf, use.slot.value_or(sample), use.share});
            if (use.is_link) links_.push_back(touched_.back());
            if (use.writes) written_.push_back(touched_.back());
        }
    }

    bool is_contiguous(const Placement& placement) const {
        const Group& group = layout_.groups[placement.group];
        if (placement.is_bit_field && placement.bits > 32) return false;
        if (group.block_length == 1) return lanes_ >= Lanes::Consecutive && group.block_bits == placement.bits;
        // A warp coalesces whatever fills its sectors.
        if (is_device_) return lanes_ >= Lanes::Consecutive && group.block_length * placement.bits >= 256;
        return lanes_ == Lanes::Aligned && group.block_length % (prices_.lanes / (placement.bits > 32 ? 2 : 1)) == 0;
    }

    /// The part of a sweep's visits that a scan of planes cannot finish, where that is small.
    double compacted_share() const {
        if (is_device_ || lanes_ < Lanes::Consecutive) return 0;
        double share = 0;
        for (const Access& access : accesses_) {
            if (!is_contiguous(layout_.placements[access.stored_leaf])) share = std::max(share, access.use.share);
        }
        return share < max_compacted_share ? share : 0;
    }

    /// For each visit, of the instructions.
    double cycles_of(const Access& access) const {
        const LeafUse& use = access.use;
        const Placement& placement = layout_.placements[access.stored_leaf];
        const Group& group = layout_.groups[placement.group];
        const bool owns_words = !is_device_ && traversal_.lanes == Lanes::Aligned;
        if (use.writes && placement.is_bit_field && traversal_.is_parallel && !owns_words)
            return use.share * prices_.contended;

        const double bit_work = !placement.is_bit_field ? 0 : use.writes ? packing : unpacking;
        const double scalar = use.share * prices_.instruction * (1 + access.coding + bit_work);
        if (prices_.lanes == 1 || use.is_shared_total) return scalar;
        const double registers = access.value_bits > 32 ? 2 : 1;
        const double per_register = prices_.instruction * registers / prices_.lanes;
        if (!is_device_ && use.inner_lanes * registers >= prices_.lanes && group.planes == 1 &&
            !placement.is_bit_field && placement.inner_strides.back() == placement.bits)
            return use.share * per_register * (1 + access.coding);
        if (lanes_ == Lanes::None) return scalar;

        // A vector is skipped only if no lane wants it.
        const double live = -std::expm1(prices_.lanes * std::log1p(-use.share));
        const bool is_masked = use.share < 1;
        const bool is_narrow = placement.bits < 32 && !is_device_;
        const double lane = (use.writes ? prices_.scattered : prices_.gathered) + bit_work * prices_.instruction / 2 +
                            access.coding * per_register;
        const bool skips_lanes = is_device_ || (traversal_.is_parallel && use.share < max_compacted_share);
        const double one_by_one = lane * (skips_lanes ? use.share : live);
        const bool has_masks =
            is_device_ || (placement.is_bit_field && !use.writes) ||
            (is_narrow && use.writes ? machine_.has_mask_registers() : machine_.set().has_masked_accesses);
        if (is_contiguous(placement) && (!is_masked || has_masks)) {
            // One bit for each lane is a mask already.
            const double work = placement.bits == 1 && !use.writes ? 0 : access.coding + bit_work;
            return std::min(one_by_one, live * per_register * (1 + work));
        }
        if (is_device_ || is_masked || is_narrow || placement.is_bit_field || lanes_ < Lanes::Consecutive)
            return one_by_one;
        // The registers that hold the elements are loaded whole, and shuffled.
        const double words =
            static_cast<double>(group.block_bits) / static_cast<double>(group.block_length * placement.bits);
        const double shuffles = 2 * words / std::min(words, uses_by_group_[placement.group]) + 3;
        return std::min(one_by_one, per_register * (shuffles + access.coding));
    }

    const Traversal& traversal_;
    const std::vector<Leaf>& leaves_;
    const Layout& layout_;
    const Machine& machine_;
    AccessPrices prices_;
    bool is_device_;
    Lanes lanes_;
    std::vector<Access> accesses_;
    std::vector<double> uses_by_group_;
    std::vector<Touch> touched_;
    std::vector<Touch> written_;
    std::vector<Touch> links_;
    std::vector<ArenaUse> arena_uses_;
    double wanted_slots_ = 0;
    double sampled_slots_ = 0;
    double extra_cycles_ = 0;
    double ties_ = 0;
};

}  // namespace

LayoutCost layout_cost(const Traversal& traversal, const std::vector<Leaf>& leaves, const Layout& layout,
                       const Machine& machine) {
    return Coster(traversal, leaves, layout, machine).run();
}

double stored_bytes(const Layout& layout) {
    std::int64_t bits = 0;
    for (std::size_t index = 0; index < layout.stored.size(); ++index)
        bits += layout.placements[index].bits * layout.stored[index].slot_count();
    return static_cast<double>(bits) / byte_bits;
}

}  // namespace layc::analysis
