// One parallel nest on the ranks. It lines up the arrays, refreshes the ghosts that are stale, and hands the kernel one
// box of iterations after another: the interior while messages travel, and then the shells around it.
//
// Where ghosts are fresh deeper than the nest reaches, it also runs on the ghosts that it can. What it writes is then
// fresh there too, and several steps pass without an exchange.
#ifndef LAY_MPI_LOOP_HPP
#define LAY_MPI_LOOP_HPP

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "lay/mpi/piece.hpp"
#include "lay/mpi/protocol.hpp"

namespace lay::mpi::detail {

/// Indices of this rank's memory, to which `shift` adds what makes them global.
struct ShiftedBox {
    Box box;
    Point shift{};
};

/// Points and boxes here go by the levels of the nest that may be split.
class Loop {
public:
    void begin(std::int64_t levels, std::int64_t flags) {
        levels_ = static_cast<int>(levels);
        flags_ = flags;
        range_ = {{}, {1, 1, 1, 1}};
        uses_.clear();
    }

    void set_range(std::int64_t level, std::int64_t first, std::int64_t end) {
        range_.first[static_cast<std::size_t>(level)] = first;
        range_.end[static_cast<std::size_t>(level)] = end;
    }

    void use(Piece& piece, const std::int64_t* table, const std::int64_t* reach) {
        Use& added = uses_.emplace_back(Use{&piece, table, {}});
        std::copy_n(reach, levels_, added.reach.begin());
    }

    Array& local(std::int64_t use) const { return uses_[static_cast<std::size_t>(use)].piece->local(); }

    void start(World& world) {
        boxes_.clear();
        exchanges_.clear();
        next_ = early_boxes_ = 0;
        for (const Use& use : uses_) use.piece->settle();
        if (uses_.empty()) {
            share_range(world);
        } else if (!range_.empty()) {
            find_reach();
            if (!is_lined_up()) line_up(world);
            const bool may_overlap = start_exchanges();
            const Point extension = find_extension();
            note_writes(extension);
            plan_boxes(world.rank(), extension, may_overlap);
        }
        world.advance();
    }

    /// Null after the last.
    const ShiftedBox* next(World& world) {
        if (next_ == early_boxes_ && !exchanges_.empty()) {
            world.wait();
            for (Transfer* exchange : exchanges_) exchange->finish();
        }
        if (next_ < boxes_.size()) return &boxes_[next_++];
        world.advance();
        return nullptr;
    }

private:
    struct Use {
        Piece* piece;
        const std::int64_t* table;
        Point reach;
        /// The flags of the leaves that are read in the ghosts.
        std::int64_t around = ReadAround;

        int axis(int level) const { return static_cast<int>(table[level]); }
        /// Whether its indices may lie past the array's ends, and still give elements.
        bool has_border(int level) const { return table[max_levels + level] != 0; }
        const Axis& frame(int level) const { return piece->frame().axes[axis(level)]; }
        std::int64_t extent(int level) const { return piece->extents()[axis(level)]; }

        template <class Visit>
        void for_each_leaf(const Visit& visit) const {
            const std::int64_t* entries = table + std::ptrdiff_t{2} * max_levels;
            for (std::int64_t index = 0; index < entries[0]; ++index)
                visit(entries[1 + 2 * index], entries[2 + 2 * index]);
        }
    };

    /// Beyond every array.
    static constexpr std::int64_t far = 2 * lay::detail::max_array_bytes;

    const Axis& axis_of(int level) const { return uses_.front().frame(level); }

    void share_range(const World& world) {
        if (range_.first[0] >= range_.end[0]) return;
        const auto first = static_cast<std::uint64_t>(range_.first[0]);
        const std::uint64_t count = static_cast<std::uint64_t>(range_.end[0]) - first;
        const auto start_of = [&, parts = static_cast<std::uint64_t>(world.size())](int rank) {
            const auto part = static_cast<std::uint64_t>(rank);
            return static_cast<std::int64_t>(first + count / parts * part + count % parts * part / parts);
        };
        Box& box = boxes_.emplace_back(ShiftedBox{range_}).box;
        box.first[0] = start_of(world.rank());
        box.end[0] = start_of(world.rank() + 1);
    }

    /// An iteration past an array's end belongs to the rank at that end, and reaches so much further.
    void find_reach() {
        reach_ = {};
        for (Use& use : uses_) {
            for (int level = 0; level < levels_; ++level) {
                const std::int64_t before = -std::clamp<std::int64_t>(range_.first[level], -far, 0);
                const std::int64_t after = std::clamp<std::int64_t>(range_.end[level], 0, far) - use.extent(level);
                const std::int64_t beyond = use.has_border(level) ? std::max(before, after) : 0;
                if (beyond > 0) flags_ &= ~Star, use.around |= ReadAcrossBorder;
                use.reach[level] = std::min(use.reach[level], far) + beyond;
                reach_[level] = std::max(reach_[level], use.reach[level]);
            }
        }
    }

    /// Whether all uses could have the axes of this one.
    bool may_lead(const Use& lead) const {
        std::int64_t parts = 1;
        for (int level = 0; level < levels_; ++level) {
            const Axis& axis = lead.frame(level);
            const auto is_served = [&](const Use& use) {
                return axis.ghost >= std::max(reach_[level], use.frame(level).ghost) &&
                       (!use.has_border(level) || use.extent(level) >= axis.cuts.back());
            };
            const bool wraps = lead.piece->kind().needs[lead.axis(level)].wraps;
            if (axis.is_split() && (axis.wraps != wraps || !std::ranges::all_of(uses_, is_served))) return false;
            parts *= axis.parts();
        }
        return parts == lead.piece->frame().ranks();
    }

    bool is_lined_up() const {
        const auto follows = [&](const Use& use) {
            for (int level = 0; level < levels_; ++level) {
                if (use.frame(level) != axis_of(level)) return false;
            }
            return use.piece->frame().ranks() == uses_.front().piece->frame().ranks();
        };
        return may_lead(uses_.front()) && std::all_of(uses_.begin() + 1, uses_.end(), follows);
    }

    /// Ghosts only ever deepen and axes only ever merge, so arrays soon stay where they are.
    Frame frame_for(const Use& lead, const World& world) const {
        const Kind& kind = lead.piece->kind();
        FrameChooser::Needs needs{};
        Point extents = lead.piece->extents();
        for (int level = 0; level < levels_; ++level) {
            Kind::Needs& own = needs[lead.axis(level)] = kind.needs[lead.axis(level)];
            own.may_split = true;
            for (const Use& use : uses_) {
                own.reach = std::max({own.reach, reach_[level], use.frame(level).ghost});
                if (use.has_border(level))
                    extents[lead.axis(level)] = std::min(extents[lead.axis(level)], use.extent(level));
            }
        }
        return FrameChooser(kind, needs, extents, world.size()).frame();
    }

    void line_up(const World& world) {
        const Use& lead =
            *std::ranges::max_element(uses_, {}, [](const Use& use) { return Box{{}, use.piece->extents()}.count(); });
        const Frame common = may_lead(lead) ? lead.piece->frame() : frame_for(lead, world);
        for (const Use& use : uses_) {
            Frame frame;
            for (int level = 0; level < levels_; ++level) frame.axes[use.axis(level)] = common.axes[lead.axis(level)];
            use.piece->change_frame(frame);
        }
    }

    bool has_corners() const {
        int levels = 0;
        for (int level = 0; level < levels_; ++level) levels += axis_of(level).ghost > 0 ? 1 : 0;
        return levels > 1;
    }

    bool is_stale(const Use& use, std::int64_t leaf, const Point& depth, bool needs_corners) const {
        const Freshness& fresh = use.piece->freshness(leaf);
        bool has_ghosts = false;
        for (int level = 0; level < levels_; ++level) {
            if (fresh.depth[use.axis(level)] < std::min(depth[level], axis_of(level).ghost)) return true;
            has_ghosts |= depth[level] > 0 && axis_of(level).is_split();
        }
        return has_ghosts && needs_corners && !fresh.has_corners;
    }

    /// Whether ghosts that the nest runs on must be fresh before it.
    bool needs_old_value(const Use& use, std::int64_t flags) const {
        bool is_replaced = (flags & (Read | Replaced)) == Replaced;
        for (int level = 0; level < levels_; ++level)
            is_replaced &= range_.first[level] <= 0 && range_.end[level] >= use.extent(level);
        return !is_replaced;
    }

    bool may_run_on_ghosts() const {
        for (int level = 0; level < levels_; ++level) {
            const auto is_one_period = [&](const Use& use) {
                return use.extent(level) == uses_.front().extent(level) && range_.first[level] >= 0 &&
                       range_.end[level] <= use.extent(level);
            };
            if (axis_of(level).wraps && !std::ranges::all_of(uses_, is_one_period)) return false;
            if (axis_of(level).is_split() && axis_of(level).ghost < 2 * reach_[level]) return false;
        }
        return (flags_ & Repeatable) != 0;
    }

    /// Gives whether the interior may run meanwhile.
    bool start_exchanges() {
        const bool needs_corners = (flags_ & Star) == 0 && has_corners();
        bool has_stale = false;
        for (const Use& use : uses_) {
            use.for_each_leaf([&](std::int64_t leaf, std::int64_t flags) {
                has_stale |= (flags & use.around) != 0 && is_stale(use, leaf, use.reach, needs_corners);
            });
        }
        if (!has_stale) return false;

        const bool is_deep = may_run_on_ghosts();
        bool may_overlap = (flags_ & Ordered) == 0;
        for (const Use& use : uses_) {
            const Point depth = is_deep ? Point{far, far, far} : use.reach;
            Freshness wanted{{}, is_deep || needs_corners || !has_corners()};
            for (int level = 0; level < levels_; ++level)
                wanted.depth[use.axis(level)] = std::min(depth[level], axis_of(level).ghost);
            stale_.assign(use.piece->kind().leaves.size(), 0);
            bool writes = false;
            use.for_each_leaf([&](std::int64_t leaf, std::int64_t flags) {
                const bool is_needed = is_deep ? needs_old_value(use, flags) : (flags & use.around) != 0;
                stale_[static_cast<std::size_t>(leaf)] =
                    is_needed && is_stale(use, leaf, depth, wanted.has_corners) ? 1 : 0;
                writes |= (flags & Written) != 0;
            });
            if (std::ranges::count(stale_, 1) == 0) continue;
            exchanges_.push_back(&use.piece->start_exchange(stale_, wanted));
            // Memory must not change while it is sent.
            may_overlap &= !writes;
        }
        return may_overlap;
    }

    /// How far into the ghosts the nest can run.
    Point find_extension() const {
        if (!may_run_on_ghosts()) return {};
        Point extension{};
        for (int level = 0; level < levels_; ++level) extension[level] = axis_of(level).ghost;
        bool is_whole = true;
        for (const Use& use : uses_) {
            use.for_each_leaf([&](std::int64_t leaf, std::int64_t flags) {
                if (!needs_old_value(use, flags)) return;
                const Freshness& fresh = use.piece->freshness(leaf);
                is_whole &= fresh.has_corners;
                for (int level = 0; level < levels_; ++level) {
                    if (axis_of(level).ghost == 0) continue;
                    const std::int64_t reach = (flags & use.around) != 0 ? use.reach[level] : 0;
                    extension[level] = std::min(extension[level], fresh.depth[use.axis(level)] - reach);
                    is_whole &= extension[level] > 0;
                }
            });
        }
        return is_whole ? extension : Point{};
    }

    void note_writes(const Point& extension) const {
        for (const Use& use : uses_) {
            Point depth{};
            for (int level = 0; level < levels_; ++level) depth[use.axis(level)] = extension[level];
            use.for_each_leaf([&](std::int64_t leaf, std::int64_t flags) {
                if ((flags & Written) != 0) use.piece->will_write(leaf, depth);
            });
        }
    }

    void plan_boxes(int rank, const Point& extension, bool may_overlap) {
        if (rank >= uses_.front().piece->frame().ranks()) return;
        Box all = range_;
        Box interior = range_;
        origin_ = periods_ = {};
        for (int level = 0; level < levels_; ++level) {
            const Axis& axis = axis_of(level);
            if (!axis.is_split()) continue;
            const std::int64_t part = axis.part_of(rank);
            std::int64_t extent = far;
            for (const Use& use : uses_) extent = std::min(extent, use.extent(level));
            origin_[level] = axis.origin_of(part);
            if (axis.wraps && extension[level] > 0) periods_[level] = extent;
            const bool is_first = part == 0;
            const bool is_last = part + 1 == axis.parts();
            if (!is_first || periods_[level] != 0) all.first[level] = axis.first_of(part) - extension[level];
            if (!is_last || periods_[level] != 0) all.end[level] = axis.end_of(part, extent) + extension[level];
            if (!is_first || axis.wraps) interior.first[level] = axis.first_of(part) + reach_[level];
            if (!is_last || axis.wraps) interior.end[level] = axis.end_of(part, extent) - reach_[level];
        }
        interior = interior & all & range_;
        if (!may_overlap || interior.empty()) return add_box(all);
        add_box(interior);
        early_boxes_ = boxes_.size();
        for (int level = 0; level < levels_; ++level) {
            Box low = all;
            Box high = all;
            low.end[level] = all.first[level] = interior.first[level];
            high.first[level] = all.end[level] = interior.end[level];
            add_box(low);
            add_box(high);
        }
    }

    /// Ghosts across a periodic seam are the iterations at the other end.
    void add_box(const Box& box) {
        if (box.empty()) return;
        Box images{{}, {1, 1, 1, 1}};
        for (int level = 0; level < levels_; ++level) {
            if (periods_[level] == 0) continue;
            images.first[level] = floor_divide(box.first[level], periods_[level]);
            images.end[level] = floor_divide(box.end[level] - 1, periods_[level]) + 1;
        }
        for_each_point(images, [&](Point image) {
            Point shift{};
            for (int level = 0; level < levels_; ++level)
                shift[level] = origin_[level] - (image[level] *= periods_[level]);
            const Box global = box.from(image) & range_;
            if (!global.empty()) boxes_.push_back({global.from(shift), shift});
        });
    }

    int levels_ = 0;
    std::int64_t flags_ = 0;
    Box range_;
    std::vector<Use> uses_;
    /// The furthest of all uses.
    Point reach_{};
    Point origin_{};
    Point periods_{};
    Leaves stale_;
    std::vector<Transfer*> exchanges_;
    std::vector<ShiftedBox> boxes_;
    /// Those that need no ghosts.
    std::size_t early_boxes_ = 0;
    std::size_t next_ = 0;
};

}  // namespace lay::mpi::detail

#endif
