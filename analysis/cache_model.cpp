#include "analysis/cache_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace layc::analysis {
namespace {

using ir::Order;

constexpr std::int64_t page_bytes = 4096;

/// It holds blocks: lines, or for the TLB pages.
struct Cache {
    std::int64_t block = 0;
    std::int64_t sets = 0;
    std::int64_t ways = 0;

    double capacity() const { return static_cast<double>(sets * ways); }
};

std::array<Cache, 4> caches_of(const ir::Machine& machine) {
    const auto with_ways = [&](std::int64_t bytes, std::int64_t ways) {
        return Cache{machine.cache_line, std::max<std::int64_t>(bytes / machine.cache_line / ways, 1), ways};
    };
    // A first cache is indexed before an address is translated, so each of its ways is a page. The TLB reaches 6 MiB.
    return {with_ways(machine.caches[0], std::max<std::int64_t>(machine.caches[0] / page_bytes, 1)),
            with_ways(machine.caches[1], 8), with_ways(machine.caches[2], 16), Cache{page_bytes, 128, 12}};
}

/// The blocks that a walk touches in ever more of the loops around it. An order makes each block a box of elements.
class Footprint {
public:
    Footprint(const Walk& walk, const Order& order, const Cache& cache)
        : walk_(walk), order_(order), cache_(cache), axes_(order.slowest_first(walk.rank)) {
        const double elements = std::max(static_cast<double>(cache.block) / walk.bytes, 1.0);
        fill_box(elements);
        whole_ = 1 / elements;
        for (const int axis : axes_) whole_ *= walk.extents[axis];
        whole_ = std::max(whole_, 1.0);
        for (const int axis : axes_) {
            Walk::Step neighbour;
            neighbour.delta[axis] = 1;
            repeat(neighbour, walk.spread[axis] + 1);
        }
        misses_ = blocks_;
    }

    /// Adds a loop. `kept` is the part of what one round touches that the cache still holds in the next.
    void add_loop(const Walk::Step& step, double trips, double kept) {
        const double reached = repeat(step, trips);
        const double with_reuse =
            step.is_irregular ? std::max(blocks_, reached * (1 - cache_.capacity() / whole_)) : blocks_;
        misses_ = std::min(kept * with_reuse + (1 - kept) * trips * misses_, trips * misses_);
        has_moved_ |= !step.stays();
    }

    double blocks() const { return blocks_; }
    double misses() const { return misses_; }

    /// Fewer than all where strides are multiples of a large power of two.
    double sets_reached() const {
        const auto sets = static_cast<double>(cache_.sets);
        if (order_.kind == Order::Kind::Morton) {
            double reached = 1;
            for (const int axis : axes_) reached *= std::min(blocks_along(axis), std::pow(sets, 1.0 / walk_.rank));
            return reached;
        }
        if (!order_.pad && order_.kind != Order::Kind::Tiled) return sets;
        const auto way = static_cast<double>(cache_.sets * cache_.block);
        double tile = 1;
        for (const std::int64_t length : order_.tile) tile *= static_cast<double>(length);
        double stride = walk_.bytes * tile;
        double reached = 1;
        for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
            const double length = order_.tile.empty() ? 1 : static_cast<double>(order_.tile[*axis]);
            const auto common =
                std::gcd(static_cast<std::int64_t>(way), static_cast<std::int64_t>(std::fmod(stride, way)));
            reached *=
                std::min(blocks_along(*axis), way / static_cast<double>(common) * std::max(length / box_[*axis], 1.0));
            const std::int64_t pad = axis == axes_.rbegin() ? order_.pad.value_or(0) : 0;
            stride *= std::ceil(walk_.extents[*axis] / length) + static_cast<double>(pad);
        }
        return std::min(reached, sets);
    }

private:
    void fill_box(double elements) {
        const auto extend = [&](int axis, double up_to) {
            const double factor = std::clamp(up_to / box_[axis], 1.0, elements);
            box_[axis] *= factor;
            elements /= factor;
        };
        for (double side = 2; order_.kind == Order::Kind::Morton && side <= page_bytes; side *= 2) {
            for (int axis = walk_.rank; axis-- > 0;) extend(axis, side);
        }
        for (auto axis = static_cast<int>(order_.tile.size()); axis-- > 0;)
            extend(axis, static_cast<double>(order_.tile[axis]));
        for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) extend(*axis, walk_.extents[*axis]);
    }

    /// Under `diagonal` the last two axes are the number of the diagonal and the place along it.
    ByAxis lengths_of(ByAxis delta) const {
        if (order_.kind == Order::Kind::Diagonal) {
            const int row = walk_.rank - 2;
            delta[row + 1] = std::exchange(delta[row], delta[row] + delta[row + 1]);
        }
        for (double& length : delta) length = std::abs(length);
        return delta;
    }

    double chance_to_leave(const ByAxis& delta) const {
        const ByAxis lengths = lengths_of(delta);
        double stays = 1;
        for (const int axis : axes_) stays *= 1 - std::min(lengths[axis] / box_[axis], 1.0);
        return 1 - stays;
    }

    double blocks_along(int axis) const {
        return std::min(1 + span_[axis] / box_[axis], std::max(walk_.extents[axis] / box_[axis], 1.0));
    }

    /// Gives the blocks that are entered, whether for the first time or not.
    double repeat(const Walk::Step& step, double trips) {
        double leaves = chance_to_leave(step.delta);
        if (step.is_irregular && !has_moved_) {
            leaves = 0;
            for (const Move& move : walk_.moves) leaves += move.share * chance_to_leave(move.delta);
        }
        const double reached = blocks_ * (1 + (trips - 1) * leaves);
        const ByAxis lengths = lengths_of(step.delta);
        double bounds = 1;
        for (const int axis : axes_) {
            span_[axis] += lengths[axis] * (trips - 1);
            bounds *= blocks_along(axis);
        }
        blocks_ = std::min({reached, bounds, whole_});
        return reached;
    }

    const Walk& walk_;
    const Order& order_;
    const Cache& cache_;
    std::vector<int> axes_;
    ByAxis box_ = {1, 1, 1, 1};
    /// From the least index to the greatest.
    ByAxis span_ = {};
    double whole_ = 1;
    double blocks_ = 1;
    double misses_ = 1;
    bool has_moved_ = false;
};

/// Under LRU a set that is swept with more blocks than it has ways keeps none of them.
double part_kept(const Footprint& footprint, double all_blocks, const Cache& cache) {
    const auto sets = static_cast<double>(cache.sets);
    const double own = footprint.blocks();
    const double load = own / footprint.sets_reached() + (all_blocks - own) / sets;
    return std::clamp(static_cast<double>(cache.ways) + 1 - load, 0.0, 1.0);
}

}  // namespace

std::vector<Misses> count_misses(const Nest& nest, std::size_t innermost, const std::vector<Order>& orders,
                                 const ir::Machine& machine) {
    std::vector<std::size_t> inside_out{innermost};
    for (std::size_t level = nest.levels.size(); level-- > 0;) {
        if (level != innermost) inside_out.push_back(level);
    }
    std::vector<Misses> misses(nest.walks.size());
    const std::array<Cache, 4> caches = caches_of(machine);
    for (std::size_t which = 0; which < caches.size(); ++which) {
        std::vector<Footprint> footprints;
        for (const Walk& walk : nest.walks) footprints.emplace_back(walk, orders[walk.array_type], caches[which]);
        for (const std::size_t level : inside_out) {
            double all_blocks = 0;
            for (const Footprint& footprint : footprints) all_blocks += footprint.blocks();
            for (std::size_t walk = 0; walk < footprints.size(); ++walk) {
                footprints[walk].add_loop(nest.walks[walk].steps[level], nest.levels[level].trips,
                                          part_kept(footprints[walk], all_blocks, caches[which]));
            }
        }
        for (std::size_t walk = 0; walk < misses.size(); ++walk)
            misses[walk][which] = nest.runs * footprints[walk].misses();
    }
    return misses;
}

}  // namespace layc::analysis
