#include "analysis/layout_cost.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace layc::analysis {
namespace {

using namespace ir;
using Lanes = Traversal::Lanes;

constexpr double line_bytes = 64;
constexpr double cost_of_byte = 0.25;
/// A line that the prefetcher did not foresee costs this many that it did.
constexpr double surprise_factor = 2;
/// The sequences of addresses that the prefetcher follows at once.
constexpr double prefetched_streams = 24;
constexpr double cost_of_gathered_lane = 2;
/// Splitting a position into a block and a lane.
constexpr double cost_of_finding_block = 3;
/// Larger fixed arrays are judged by this many of their slots.
constexpr std::int64_t max_sampled_slots = 256;

/// The touched part of one run of memory: scalars by their offset in a block, with the bytes that each stands for.
using Touched = std::map<std::int64_t, double>;

/// In bits, or in planes where the group has them.
std::int64_t slot_offset(const Leaf& leaf, const Placement& placement, std::int64_t slot) {
    std::int64_t offset = 0;
    for (std::size_t axis = leaf.extents.size(); axis-- > 0;) {
        offset += slot % leaf.extents[axis] * placement.inner_strides[axis];
        slot /= leaf.extents[axis];
    }
    return offset;
}

/// The mean size of the cache lines that hold the pieces, when the same pieces come again `period` bytes later.
double covered_bytes(const Touched& pieces, double scalar_bytes, double period) {
    double bytes = 0;
    for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
        const auto next = std::next(piece);
        const double next_start = next != pieces.end() ? static_cast<double>(next->first)
                                                       : static_cast<double>(pieces.begin()->first) + period;
        bytes += std::min(piece->second + line_bytes - scalar_bytes, next_start - static_cast<double>(piece->first));
    }
    return bytes;
}

class Coster {
public:
    Coster(const Traversal& traversal, const std::vector<Leaf>& leaves, const Layout& layout, const Machine& machine)
        : traversal_(traversal), leaves_(leaves), layout_(layout), machine_(machine) {}

    LayoutCost run() {
        double instructions = 0;
        bool finds_block = false;
        for (const LeafUse& use : traversal_.uses) {
            instructions += use.count * instruction_cost(use);
            finds_block |= layout_.groups[layout_.placements[use.leaf].group].block_length > 1;
        }
        const bool has_whole_vectors = machine_.lanes() > 1 && traversal_.lanes == Lanes::Aligned && !cost_.gathers;
        if (finds_block)
            instructions += traversal_.visits * cost_of_finding_block / (has_whole_vectors ? machine_.lanes() : 1);

        // A line that is written goes both ways.
        const Traffic fetched = traffic(false);
        cost_.bytes_moved = fetched.bytes + traffic(true).bytes;
        const double foreseen = traversal_.step ? std::min(1.0, prefetched_streams / fetched.streams) : 0;
        const double memory = cost_.bytes_moved * cost_of_byte * (foreseen + (1 - foreseen) * surprise_factor);
        cost_.total = instructions + traversal_.visits * memory;
        return cost_;
    }

private:
    struct Traffic {
        double bytes = 0;
        double streams = 0;
    };

    struct Run {
        Touched pieces;
        double scalar_bytes = 0;
    };

    Traffic traffic(bool only_writes) const {
        double wanted_slots = 0;
        double sampled_slots = 0;
        std::map<std::pair<int, std::int64_t>, Run> runs;
        for (const LeafUse& use : traversal_.uses) {
            if (only_writes && !use.writes) continue;
            const Leaf& leaf = leaves_[use.leaf];
            const Placement& placement = layout_.placements[use.leaf];
            const Group& group = layout_.groups[placement.group];
            const double slots =
                use.slot ? 1 : std::clamp(use.count / traversal_.visits, 1.0, static_cast<double>(leaf.slot_count()));
            const auto samples = static_cast<std::int64_t>(std::min<double>(slots, max_sampled_slots));
            wanted_slots += slots;
            sampled_slots += static_cast<double>(samples);
            for (std::int64_t sample = 0; sample < samples; ++sample) {
                const std::int64_t inner = slot_offset(leaf, placement, use.slot.value_or(sample));
                Run& run = runs[{placement.group, group.planes > 1 ? inner : 0}];
                const std::int64_t lanes = is_sweep_of(group) ? group.block_length : 1;
                run.pieces[(placement.offset + (group.planes > 1 ? 0 : inner)) / byte_bits] =
                    static_cast<double>(placement.bits * lanes) / byte_bits;
                run.scalar_bytes = std::max<double>(run.scalar_bytes, byte_size(leaf.scalar));
            }
        }
        Traffic total{0, static_cast<double>(runs.size())};
        for (const auto& [key, run] : runs) total.bytes += bytes_for_each_visit(run, layout_.groups[key.first]);
        if (sampled_slots > 0) total.bytes *= wanted_slots / sampled_slots;
        return total;
    }

    /// Whether the traversal comes by every block of the group.
    bool is_sweep_of(const Group& group) const {
        return traversal_.step && *traversal_.step <= static_cast<double>(group.block_length);
    }

    double bytes_for_each_visit(const Run& run, const Group& group) const {
        const double blocks =
            traversal_.step.value_or(std::numeric_limits<double>::infinity()) / static_cast<double>(group.block_length);
        const double period = std::max(blocks, 1.0) * static_cast<double>(group.block_bits) / byte_bits;
        return covered_bytes(run.pieces, run.scalar_bytes, period) * std::min(blocks, 1.0);
    }

    /// Of one load or store of the program as written.
    double instruction_cost(const LeafUse& use) {
        const Placement& placement = layout_.placements[use.leaf];
        const Group& group = layout_.groups[placement.group];
        const int size = placement.bits;
        const int lanes = size > 32 ? machine_.lanes() / 2 : machine_.lanes();
        if (lanes <= 1) return 1;
        if (use.inner_lanes >= lanes && group.planes == 1 && placement.inner_strides.back() == size) return 1.0 / lanes;
        if (traversal_.lanes == Lanes::None) return 1;
        const bool is_contiguous = group.block_length == 1
                                       ? traversal_.lanes >= Lanes::Consecutive && group.block_bits == size
                                       : traversal_.lanes == Lanes::Aligned && group.block_length % lanes == 0;
        cost_.gathers |= !is_contiguous;
        return is_contiguous ? 1.0 / lanes : cost_of_gathered_lane;
    }

    const Traversal& traversal_;
    const std::vector<Leaf>& leaves_;
    const Layout& layout_;
    const Machine& machine_;
    LayoutCost cost_;
};

}  // namespace

LayoutCost layout_cost(const Traversal& traversal, const std::vector<Leaf>& leaves, const Layout& layout,
                       const Machine& machine) {
    return Coster(traversal, leaves, layout, machine).run();
}

}  // namespace layc::analysis
