// How nests of loops move through arrays of rank 2 or more, whatever their orders.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "ir/profile.hpp"

namespace layc::analysis {

/// A number for each axis, and zeros beyond an array's rank.
using ByAxis = std::array<double, 4>;

/// A difference between successive indices, and the part of all steps that make it.
struct Move {
    ByAxis delta = {};
    double share = 0;
};

/// The accesses of one loop body that move through one array together, as those of a stencil do.
struct Walk {
    /// What one round of a loop does to the indices.
    struct Step {
        ByAxis delta = {};
        /// They go where data sends them. `delta` is then a third of the extent, on the axes concerned.
        bool is_irregular = false;

        bool stays() const { return delta == ByAxis{}; }
        bool operator==(const Step&) const = default;
    };

    int array_type = 0;
    int rank = 0;
    /// As a profile saw them, or else assumed.
    ByAxis extents = {};
    /// Of an element's leaves that it touches.
    double bytes = 0;
    /// In one round of the body.
    double loads = 0;
    double stores = 0;
    /// One for each of the nest's levels.
    std::vector<Step> steps;
    /// How far apart the accesses of one round are.
    ByAxis spread = {};
    /// As a profile counted them, or else as the loops imply.
    std::vector<Move> moves;

    /// Whether one round reads along several axes, as a stencil does and a recurrence does not.
    bool has_neighbours() const { return std::ranges::count(spread, 0) + 1 < std::ssize(spread); }
};

/// The walks of one loop body, with the loops around it.
struct Nest {
    struct Level {
        double trips = 1;
        Location location;
        bool is_parallel = false;
        /// Its iterations can run side by side, and so inside the loops that it holds.
        bool is_free = false;
    };

    std::string kernel;
    /// The outermost first.
    std::vector<Level> levels;
    std::vector<Walk> walks;
    /// How often the outermost loop starts, in all calls of the kernel.
    double runs = 1;
    /// The part of its cost that counts, which is small if it only fills arrays.
    double weight = 1;
    /// The simple instructions of one round, for its arithmetic on floats.
    double work = 0;
    /// It copies one operand of a contraction into panels.
    bool packs = false;

    double rounds() const;
};

/// From the logical IR of every kernel. With `packs_contractions`, a contraction is a nest for each of its matrices.
std::vector<Nest> find_nests(const ir::Module& module, const ir::Profile* profile, bool packs_contractions);

}  // namespace layc::analysis
