// Boxes of indices, and which parts of them go from rank to rank.
#ifndef LAY_MPI_BOXES_HPP
#define LAY_MPI_BOXES_HPP

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace lay::mpi::detail {

inline constexpr int max_axes = 4;
using Point = std::array<std::int64_t, max_axes>;

/// Axes past an array's rank hold the one index 0.
struct Box {
    Point first{};
    Point end{};

    std::int64_t length(int axis) const { return std::max<std::int64_t>(end[axis] - first[axis], 0); }
    Point lengths() const { return {length(0), length(1), length(2), length(3)}; }
    bool empty() const { return std::ranges::min(lengths()) == 0; }
    std::int64_t count() const { return empty() ? 0 : length(0) * length(1) * length(2) * length(3); }

    Box operator&(Box other) const {
        for (int axis = 0; axis < max_axes; ++axis) {
            other.first[axis] = std::max(first[axis], other.first[axis]);
            other.end[axis] = std::min(end[axis], other.end[axis]);
        }
        return other;
    }

    /// As seen from there.
    Box from(const Point& origin) const {
        Box moved = *this;
        for (int axis = 0; axis < max_axes; ++axis) moved.first[axis] -= origin[axis], moved.end[axis] -= origin[axis];
        return moved;
    }
};

/// In row-major order.
template <class Visit>
void for_each_point(const Box& box, const Visit& visit) {
    Point at = box.first;
    for (std::int64_t left = box.count(); left > 0; --left) {
        visit(at);
        for (int axis = max_axes - 1; axis >= 0 && ++at[axis] == box.end[axis]; --axis) at[axis] = box.first[axis];
    }
}

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// One rank's side of a transfer, in global indices.
struct Holding {
    /// What it offers, or wants.
    Box box;
    /// What its memory holds.
    Box memory;
};

/// A box of this rank's memory that goes to a peer, or comes from it.
struct Move {
    int peer = 0;
    Box here;
    /// In the peer's memory, which has these extents.
    Box there;
    Point peer_extents{};
};

/// Two ranks list the moves between them in the same order.
struct Moves {
    std::vector<Move> sends;
    std::vector<Move> receives;
};

/// `from(rank)` and `to(rank)` give Holdings. Along an axis with a period, indices stand for their remainders.
/// `keeps(sender, receiver, box)` sees a box as the receiver indexes it globally.
template <class From, class To, class Keeps>
Moves plan_moves(int rank, int ranks, const From& from, const To& to, const Point& periods, const Keeps& keeps) {
    const auto add = [&](std::vector<Move>& list, int sender, int receiver, bool sends) {
        const Holding source = from(sender);
        const Holding target = to(receiver);
        if (source.box.empty() || target.box.empty()) return;
        Box images{{}, {1, 1, 1, 1}};
        for (int axis = 0; axis < max_axes; ++axis) {
            if (periods[axis] == 0) continue;
            images.first[axis] = floor_divide(target.box.first[axis], periods[axis]);
            images.end[axis] = floor_divide(target.box.end[axis] - 1, periods[axis]) + 1;
        }
        for_each_point(images, [&](Point shift) {
            for (int axis = 0; axis < max_axes; ++axis) shift[axis] *= -periods[axis];
            const Box common = source.box.from(shift) & target.box;
            if (common.empty() || !keeps(sender, receiver, common)) return;
            const Box in_source = common.from(source.memory.from(shift).first);
            const Box in_target = common.from(target.memory.first);
            list.push_back(sends ? Move{receiver, in_source, in_target, target.memory.lengths()}
                                 : Move{sender, in_target, in_source, source.memory.lengths()});
        });
    };
    Moves moves;
    for (int peer = 0; peer < ranks; ++peer) {
        add(moves.sends, rank, peer, true);
        add(moves.receives, peer, rank, false);
    }
    return moves;
}

template <class From, class To>
Moves plan_moves(int rank, int ranks, const From& from, const To& to) {
    return plan_moves(rank, ranks, from, to, {}, [](int, int, const Box&) { return true; });
}

}  // namespace lay::mpi::detail

#endif
