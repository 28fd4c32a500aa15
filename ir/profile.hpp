// How a program behaved on real data. It guides choices, and nothing may rely on it for a result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/data.hpp"
#include "ir/list_lengths.hpp"

namespace layc::ir {

/// Counts are totals over all calls, of the program as written. Indices and locations are those of the module that the
/// profile was read for, whose operations carry the rest: Op::pass_rate, Op::trips and Op::visit.
struct Profile {
    using Count = std::uint64_t;
    /// The equal parts into which a heatmap cuts an array's row-major positions.
    static constexpr std::size_t heat_bins = 64;
    /// A fixed array with more slots is counted as a whole.
    static constexpr std::int64_t max_slots = 1024;

    /// The longest move along an axis that is Near.
    static constexpr std::int64_t max_near_move = 15;

    /// A kernel that ran. Those that it calls are part of it.
    struct Kernel {
        std::string name;
        Count calls = 0;
    };

    /// The accesses to one scalar of an element or of its list's items, or to all the slots of a long fixed array.
    struct Use {
        int leaf = 0;
        std::optional<std::int64_t> slot;
        Count reads = 0;
        Count writes = 0;
    };

    /// A parameter or variable of a kernel.
    struct Array {
        std::string kernel;
        std::string name;
        /// Index into the module's array types.
        int type = 0;
        /// The most elements that it had.
        Count elements = 0;
        /// The greatest along each axis.
        std::array<Count, 4> extents = {};
        /// For each leaf, the ends of the values read and written, if any were. A NaN lies beyond the infinities.
        std::vector<std::optional<Limits>> ranges;
        /// By the leaf of a list's length. A list counts when it is emptied or dropped, and when the kernel returns.
        std::map<int, ListLengths> lengths;
    };

    enum class Pattern {
        Single,   ///< it stays at one element
        Dense,    ///< to the next element, mostly
        Strided,  ///< by equal steps
        Sparse,   ///< one way, by unequal steps
        Random,
    };

    /// The moves from each element of a visit to the next. Parallel loops are followed in runs, so a few are missed.
    struct Steps {
        static constexpr std::int64_t far = 4096;

        Count none = 0;
        Count adjacent = 0;
        /// Longer, and the same as the one before.
        Count repeated = 0;
        /// The others.
        Count forward = 0;
        Count backward = 0;
        /// The sum of their lengths in elements, each counted as `far` at most.
        Count distance = 0;

        Count moves() const { return adjacent + repeated + forward + backward; }
        /// Of the moves.
        double mean_distance() const;
        Pattern pattern() const;
    };

    /// A difference between successive indices of an array of rank 2 or more, and how often it came.
    struct Move {
        enum class Length { None, Next, Previous, Near, Far };
        static constexpr std::int64_t lengths = 5;

        std::array<Length, 4> axes = {};
        Count count = 0;
    };

    /// The accesses to one element in a stretch of code without branches: leaves that are used together.
    struct Visit {
        /// Index into `arrays`.
        int array = 0;
        Location location;
        Count count = 0;
        std::vector<Use> uses;
        Steps steps;
        std::vector<Move> moves;
        /// Adds up to `count`.
        std::array<Count, heat_bins> heat = {};
    };

    struct Branch {
        std::string kernel;
        Location location;
        Count runs = 0;
        /// How often the condition held.
        Count taken = 0;
    };

    struct Loop {
        std::string kernel;
        Location location;
        Count runs = 0;
        Count rounds = 0;
    };

    std::vector<Kernel> kernels;
    std::vector<Array> arrays;
    std::vector<Visit> visits;
    std::vector<Branch> branches;
    std::vector<Loop> loops;

    /// How often the host called it.
    Count calls(std::string_view kernel) const;
    /// The most elements that an array of this type had, or nothing if no kernel that ran has one.
    std::optional<Count> elements(int array_type) const;
};

std::string_view name_of(Profile::Pattern pattern);

}  // namespace layc::ir
