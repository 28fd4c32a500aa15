// The places in a kernel that a profile counts, and which counters belong to each. Instrumenting and reading a profile
// both start here, from the same IR, so counters need no names.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/profile.hpp"
#include "passes/profile/defer_copies.hpp"

namespace layc::passes {

struct Sites {
    /// Just before an operation.
    struct Point {
        ir::Region* region = nullptr;
        ir::Builder::Position position;

        ir::Op& op() const { return *position; }
    };

    /// Storages of one name and type are one array. The parameters come first.
    struct Array {
        std::string name;
        int type = 0;
        /// Its most elements, its greatest extents on four axes, then two for each leaf.
        std::int64_t peaks = 0;
        /// By the leaf of a list's length, the first of its sums: the lists in each bin, and then the items in each.
        std::map<int, std::int64_t> histograms;

        std::int64_t extent_of(std::size_t axis) const { return peaks + 1 + static_cast<std::int64_t>(axis); }
        std::int64_t range_of(int leaf) const { return extent_of(4) + 2 * std::int64_t{leaf}; }
    };

    struct Access {
        Point point;
        /// Unless it is only known at run time.
        std::optional<std::int64_t> slot;
        /// Where the visit's count does not tell: one counter, or one for each slot.
        std::int64_t sums = 0;
        std::int64_t sum_count = 0;
    };

    /// The sums of a visit, after those of its heatmap.
    enum Step : std::int64_t { First = ir::Profile::heat_bins, None, Adjacent, Repeated, Forward, Backward, Distance };

    struct Visit {
        Point point;
        int array = 0;
        std::vector<Access> accesses;
        /// It fills a pushed element, whose position threads do not know yet.
        bool appends = false;
        std::int64_t sums = 0;
        /// One sum for each kind of move, whose lengths are its digits, the lowest for axis 0. None at rank 1.
        std::int64_t move_sums = 0;
        std::int64_t move_count = 0;
    };

    /// Two sums: for an If the runs of its second region and of its first, for a loop its runs and its rounds.
    struct Control {
        Point point;
        std::int64_t sums = 0;
        /// The number of loops around it that one statement made with it.
        int level = 0;
    };

    static constexpr std::int64_t calls = 0;

    std::vector<Array> arrays;
    /// Index into `arrays` for each storage, or -1.
    std::vector<int> array_of;
    std::vector<Visit> visits;
    std::vector<Control> controls;
    std::int64_t sum_count = 1;
    std::int64_t peak_count = 1;
    /// Changes with anything that could change the counts, but not with comments, limits or layouts.
    std::string fingerprint;
    /// Of the loads that were brought to where they count.
    std::vector<Move> moves;
};

/// For a function fresh from the front end. It first drops the loads whose values are never used, which the language
/// does not count as reads, defers copies, and optimizes nothing else.
Sites find_sites(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
