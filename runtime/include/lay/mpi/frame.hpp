// How an array is cut into one box for each rank, with ghosts around it.
#ifndef LAY_MPI_FRAME_HPP
#define LAY_MPI_FRAME_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "lay/mpi/boxes.hpp"
#include "lay/mpi/kind.hpp"

namespace lay::mpi::detail {

/// Arrays whose axes are equal have the same origin on every rank, whatever their extents.
struct Axis {
    /// Where each part but the first starts. The rest keeps its defaults if there are none.
    std::vector<std::int64_t> cuts;
    /// From one rank to that of the next part.
    std::int64_t stride = 1;
    std::int64_t ghost = 0;
    /// If not, there are no ghosts beyond the ends, so a rank sees a border of the array as one of its own memory.
    bool wraps = false;

    bool operator==(const Axis&) const = default;
    bool is_split() const { return !cuts.empty(); }
    std::int64_t parts() const { return std::ssize(cuts) + 1; }
    std::int64_t part_of(int rank) const { return rank / stride % parts(); }
    std::int64_t first_of(std::int64_t part) const { return part == 0 ? 0 : cuts[static_cast<std::size_t>(part - 1)]; }
    std::int64_t end_of(std::int64_t part, std::int64_t extent) const {
        return part + 1 == parts() ? extent : first_of(part + 1);
    }
    std::int64_t origin_of(std::int64_t part) const {
        return wraps ? first_of(part) - ghost : std::max<std::int64_t>(first_of(part) - ghost, 0);
    }
};

struct Frame {
    std::array<Axis, max_axes> axes;

    bool operator==(const Frame&) const = default;
    /// Those after them hold nothing.
    std::int64_t ranks() const { return axes[0].parts() * axes[1].parts() * axes[2].parts() * axes[3].parts(); }
    Point ghosts() const { return {axes[0].ghost, axes[1].ghost, axes[2].ghost, axes[3].ghost}; }

    /// What the rank owns, and that many of its ghosts.
    Holding holding(int rank, const Point& extents, const Point& depth = {}) const {
        Holding held;
        for (int index = 0; index < max_axes && rank < ranks(); ++index) {
            const Axis& axis = axes[index];
            const std::int64_t part = axis.part_of(rank);
            const auto end_with = [&](std::int64_t more) {
                const std::int64_t end = axis.end_of(part, extents[index]);
                return axis.wraps ? std::min(end, extents[index]) + more : std::min(end + more, extents[index]);
            };
            held.memory.first[index] = axis.origin_of(part);
            held.memory.end[index] = end_with(axis.ghost);
            held.box.first[index] = std::max(axis.first_of(part) - depth[index], held.memory.first[index]);
            held.box.end[index] = end_with(depth[index]);
        }
        return held;
    }

    Point periods(const Point& extents) const {
        Point all{};
        for (int axis = 0; axis < max_axes; ++axis) all[axis] = axes[axis].wraps ? extents[axis] : 0;
        return all;
    }
};

/// Where the share of one of `parts` starts, among `count` things.
constexpr std::int64_t share_start(std::int64_t count, std::int64_t parts, std::int64_t part) {
    return count / parts * part + count % parts * part / parts;
}

/// Finds the Cartesian grid of ranks with the least surface.
class FrameChooser {
public:
    using Needs = std::array<Kind::Needs, max_axes>;

    FrameChooser(const Kind& kind, const Needs& needs, const Point& extents, int ranks)
        : kind_(kind), needs_(needs), extents_(extents) {
        std::int64_t most_ranks = 1;
        for (int level = 0, split = 0; level < kind.rank; ++level) {
            const int axis = kind.axis_at(level);
            const auto [reach, wraps, granule, may_split] = needs[axis];
            ghosts_[axis] = reach == 0 ? 0 : lay::detail::round_up(std::max(reach, kind.ghost_depth), granule);
            // No part is thinner than the ghosts, which so come from next neighbours.
            // Surfaces of bricks that overlapped in part would take more messages.
            const std::int64_t thinnest =
                granule > 1 && ghosts_[axis] > granule ? 2 * ghosts_[axis] : std::max(ghosts_[axis], granule);
            if (may_split && ++split <= max_split_axes)
                most_[axis] = std::clamp<std::int64_t>(extents[axis] / thinnest, 1, ranks);
            most_ranks = std::min<std::int64_t>(most_ranks * most_[axis], ranks);
        }
        while (best_cost_ < 0) search(0, most_ranks--, {1, 1, 1, 1});
    }

    Frame frame() const {
        Frame chosen;
        std::int64_t stride = 1;
        for (int index = kind_.rank - 1; index >= 0; stride *= parts_[index--]) {
            if (parts_[index] == 1) continue;
            const std::int64_t granule = needs_[index].granule;
            Axis& axis = chosen.axes[index] = {{}, stride, ghosts_[index], needs_[index].wraps};
            for (std::int64_t part = 1; part < parts_[index]; ++part)
                axis.cuts.push_back(granule * share_start(extents_[index] / granule, parts_[index], part));
        }
        return chosen;
    }

    /// Ghosts for k steps spread an exchange's latency over k, and repeat about k surfaces of work in each.
    Frame frame_with_best_depth() const {
        Frame chosen = frame();
        double surface = 0;
        double messages = 1;
        std::int64_t most_steps = max_steps;
        const auto points = static_cast<double>(Box{{}, extents_}.count()) / static_cast<double>(chosen.ranks());
        for (int axis = 0; axis < kind_.rank; ++axis) {
            if (chosen.axes[axis].ghost == 0) continue;
            if (kind_.ghost_depth != 0 || needs_[axis].granule > 1) return chosen;
            const std::int64_t thickness = extents_[axis] / parts_[axis];
            surface += points * static_cast<double>(ghosts_[axis]) / static_cast<double>(thickness);
            most_steps = std::min(most_steps, thickness / (2 * ghosts_[axis]));
            messages *= 3;
        }
        if (surface == 0 || most_steps < 2) return chosen;
        const auto steps = static_cast<std::int64_t>(std::sqrt(points_per_message * (messages - 1) / surface));
        for (Axis& axis : chosen.axes) axis.ghost *= std::clamp<std::int64_t>(steps, 1, most_steps);
        return chosen;
    }

private:
    static constexpr int max_split_axes = 3;
    static constexpr std::int64_t max_steps = 8;
    /// What a stencil computes in the latency of one message.
    static constexpr double points_per_message = 2000;

    void search(int axis, std::int64_t ranks, Point parts) {
        if (axis == kind_.rank) {
            if (ranks == 1 && (best_cost_ < 0 || cost_of(parts) < best_cost_))
                best_cost_ = cost_of(parts), parts_ = parts;
            return;
        }
        for (parts[axis] = 1; parts[axis] <= std::min(ranks, most_[axis]); ++parts[axis]) {
            if (ranks % parts[axis] == 0) search(axis + 1, ranks / parts[axis], parts);
        }
    }

    double cost_of(const Point& parts) const {
        double cost = 0;
        for (int level = 0; level < kind_.rank; ++level) {
            const int axis = kind_.axis_at(level);
            if (parts[axis] == 1) continue;
            const auto faces = static_cast<double>(parts[axis] - (needs_[axis].wraps ? 0 : 1));
            // A face across rows is scattered in memory. Ties go to even grids, and then to slow axes.
            const double weight = level == kind_.rank - 1 && needs_[axis].granule == 1 ? 2 : 1;
            cost += (weight + 1e-3 * faces) * faces * static_cast<double>(ghosts_[axis]) /
                    static_cast<double>(extents_[axis]);
            cost += 1e-12 * level * faces;
        }
        return cost;
    }

    const Kind& kind_;
    Needs needs_;
    Point extents_;
    Point ghosts_{};
    Point most_{1, 1, 1, 1};
    Point parts_{1, 1, 1, 1};
    double best_cost_ = -1;
};

}  // namespace lay::mpi::detail

#endif
