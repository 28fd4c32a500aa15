// How often each part of a function runs: as a profile's marks say, and guessed where there are none.
#pragma once

#include <unordered_map>

#include "ir/function.hpp"

namespace layc::analysis {

/// All counts are for one call of the function.
class Frequencies {
public:
    /// The rounds of some loops, in place of the usual guess.
    using Trips = std::unordered_map<const ir::Op*, double>;

    explicit Frequencies(const ir::Function& function, Trips trips = {});

    double runs(const ir::Region& region) const { return regions_.at(&region).runs; }
    double runs(const ir::Op& op) const { return ops_.at(&op); }
    /// How often the operation's result is wanted: less than it runs, if all its uses are in one branch further on.
    double needs(const ir::Op& op) const;

private:
    struct RegionInfo {
        double runs = 0;
        const ir::Region* parent = nullptr;
        int depth = 0;
    };

    /// Both give how often control comes out at the end.
    double follow(const ir::Region& region, const ir::Region* parent, double entries);
    double follow(const ir::Op& op, const ir::Region& parent, double entries);
    void guess_results(const ir::Op& op);
    void find_needs(const ir::Region& region);
    const ir::Region* common_ancestor(const ir::Region* first, const ir::Region* second) const;

    const ir::Function& function_;
    Trips trips_;
    std::unordered_map<const ir::Region*, RegionInfo> regions_;
    std::unordered_map<const ir::Op*, double> ops_;
    /// The runs that are on their way out of each scope.
    std::unordered_map<ir::Label, double> leaving_;
    /// By value: the chance that a bool holds, whether it depends on an array's contents, and the smallest region
    /// that holds all its uses.
    std::vector<double> chances_;
    std::vector<bool> is_from_data_;
    std::vector<const ir::Region*> needed_in_;
};

}  // namespace layc::analysis
