// What the layout cost model expects other layouts to gain.
#pragma once

#include "driver/library/adapt/variants.hpp"

namespace layc::driver {

struct Forecast {
    /// Of one kernel's accesses, in cycles.
    struct Cost {
        double before = 0;
        double after = 0;
        /// Of the loop that visits the most elements. Without a profile all three are to an arbitrary scale.
        double visits = 0;
    };

    /// For the layouts that are clearly better. It has no requests if none are.
    Recipe recipe;
    std::map<std::string, Cost> costs;
};

/// For these kernels, by these counters if there are any. The types that are `pinned` stay as they are.
Forecast forecast(const Variants& variants, const std::set<std::string>& kernels, const std::set<int>& pinned,
                  const std::vector<ir::Counters>& counters);

}  // namespace layc::driver
