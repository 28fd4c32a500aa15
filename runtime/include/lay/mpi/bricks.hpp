// The order of a rank's bricks in memory, in which ghosts are sent and received in place.
//
// Along each split axis a rank's own bricks are a low surface, a middle and a high surface, which in three dimensions
// makes 27 cells. A neighbour wants several cells: across a face, nine. Cells that follow each other in memory travel
// as one message, and the orders below need the fewest that any can: 2, 9 and 42. Ghost bricks lie as they arrive.
// The idea is from Zhao, Hall, Johansen and Williams, "Improving communication by optimizing on-node data movement with
// data layout" (PPoPP 2021).
#ifndef LAY_MPI_BRICKS_HPP
#define LAY_MPI_BRICKS_HPP

#include <cstdint>
#include <string_view>
#include <vector>

#include "lay/mpi/frame.hpp"

namespace lay::mpi::detail {

class BrickOrder {
public:
    /// Bricks that lie together, and go to a peer or come from it.
    struct Run {
        int peer = 0;
        std::int64_t first = 0;
        std::int64_t count = 0;
        /// Whether it only serves steps along several axes.
        bool is_corner = false;
    };

    /// Whether all ghosts are whole bricks of next neighbours.
    static bool suits(const Kind& kind, const Frame& frame, const Point& extents) {
        if (kind.order().kind() != Order::bricks || kind.has_lists || Box{{}, extents}.empty()) return false;
        for (int index = 0; index < kind.rank; ++index) {
            const Axis& axis = frame.axes[index];
            const std::int64_t side = kind.order().tile(index);
            if (axis.ghost % side != 0 || (axis.wraps && extents[index] % side != 0)) return false;
            for (std::int64_t part = 0; axis.is_split() && part < axis.parts(); ++part) {
                const std::int64_t thickness = axis.end_of(part, extents[index]) - axis.first_of(part);
                if (axis.first_of(part) % side != 0 || thickness < std::max<std::int64_t>(axis.ghost, 1)) return false;
            }
        }
        return true;
    }

    /// `ghosts` are the moves that fill all of them.
    BrickOrder(const Kind& kind, const Frame& frame, const Point& extents, int rank, const Moves& ghosts)
        : kind_(kind), frame_(frame), extents_(extents) {
        const Holding held = frame.holding(rank, extents);
        bricks_ = in_bricks(held.memory.from(held.memory.first)).lengths();
        table_.resize(static_cast<std::size_t>(Box{{}, bricks_}.count()));
        const std::vector<Box> own = cells_of(rank);
        for (const Box& cell : own) place(cell);
        for (const Move& move : ghosts.sends) add_runs(sends_, move, own, in_bricks(move.here), false);
        for (const Move& move : ghosts.receives)
            add_runs(receives_, move, cells_of(move.peer), in_bricks(move.there), true);
    }

    /// As generated code reads it: how many positions later than in row-major order each brick lies.
    const std::vector<std::int64_t>& table() const { return table_; }
    const std::vector<Run>& sends() const { return sends_; }
    const std::vector<Run>& receives() const { return receives_; }

private:
    /// By the number of axes with ghosts: a sign for each of them, cell after cell.
    static constexpr std::string_view orders[] = {
        "", "- + 0 ", "0- -- +- +0 ++ 0+ -+ -0 00 ",
        "+00 0-0 --0 -00 -+0 0+0 0++ -++ -0+ --+ 0-+ +-+ +-0 +-- +0- 00- 0-- --- -0- -+- 0+- ++- ++0 +++ +0+ 00+ 000 "};

    Box in_bricks(Box box) const {
        for (int axis = 0; axis < kind_.rank; ++axis) {
            const std::int64_t side = kind_.order().tile(axis);
            box.first[axis] /= side;
            box.end[axis] = (box.end[axis] + side - 1) / side;
        }
        return box;
    }

    /// In the order of memory, without the empty ones. Surfaces that overlap leave what they share in the middle.
    std::vector<Box> cells_of(int rank) const {
        const Holding held = frame_.holding(rank, extents_);
        const Box own = in_bricks(held.box.from(held.memory.first));
        std::vector<int> axes;
        for (int axis = 0; axis < kind_.rank; ++axis) {
            if (frame_.axes[axis].ghost > 0) axes.push_back(axis);
        }
        if (axes.empty()) return {own};
        std::vector<Box> cells;
        for (std::string_view signs = orders[axes.size()]; !signs.empty(); signs.remove_prefix(axes.size() + 1)) {
            Box cell = own;
            for (std::size_t place = 0; place < axes.size(); ++place) {
                const int axis = axes[place];
                const std::int64_t depth = frame_.axes[axis].ghost / kind_.order().tile(axis);
                const std::int64_t low = std::min(own.first[axis] + depth, own.end[axis] - depth);
                const std::int64_t high = std::max(own.first[axis] + depth, own.end[axis] - depth);
                if (signs[place] != '-') cell.first[axis] = signs[place] == '0' ? low : high;
                if (signs[place] != '+') cell.end[axis] = signs[place] == '0' ? high : low;
            }
            if (!cell.empty()) cells.push_back(cell);
        }
        return cells;
    }

    void place(const Box& cell) {
        for_each_point(cell, [&](const Point& at) {
            const std::int64_t brick = ((at[0] * bricks_[1] + at[1]) * bricks_[2] + at[2]) * bricks_[3] + at[3];
            table_[static_cast<std::size_t>(brick)] = (placed_++ - brick) * kind_.order().padding();
        });
    }

    /// `cells` and `wanted` are the sender's.
    void add_runs(std::vector<Run>& runs, const Move& move, const std::vector<Box>& cells, const Box& wanted,
                  bool arrives) {
        Point shift{};
        int axes = 0;
        for (int axis = 0; axis < max_axes; ++axis) {
            shift[axis] = wanted.first[axis] - in_bricks(move.here).first[axis];
            axes += move.here.first[axis] != move.there.first[axis] ? 1 : 0;
        }
        std::int64_t start = 0;
        bool continues = false;
        for (const Box& cell : cells) {
            const bool is_wanted = !(cell & wanted).empty();
            if (is_wanted && !continues) runs.push_back({move.peer, arrives ? placed_ : start, 0, axes > 1});
            if (is_wanted) runs.back().count += cell.count();
            if (is_wanted && arrives) place(cell.from(shift));
            continues = is_wanted;
            start += cell.count();
        }
    }

    const Kind& kind_;
    Frame frame_;
    Point extents_;
    Point bricks_{};
    std::int64_t placed_ = 0;
    std::vector<std::int64_t> table_;
    std::vector<Run> sends_;
    std::vector<Run> receives_;
};

}  // namespace lay::mpi::detail

#endif
