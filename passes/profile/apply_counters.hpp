#pragma once

#include <vector>

#include "ir/counters.hpp"
#include "ir/module.hpp"
#include "ir/profile.hpp"

namespace layc::passes {

struct AppliedCounters {
    ir::Profile profile;
    /// The positions of the counters that were left out, because the module has no such kernel or a different one.
    std::vector<std::size_t> stale;
};

/// Reads counters as a profile of a module fresh from the front end, and marks its operations. A kernel that did not
/// run takes the marks of the same source lines in those that did. Counters of one kernel add up.
AppliedCounters apply_counters(ir::Module& module, const std::vector<ir::Counters>& recorded);

}  // namespace layc::passes
