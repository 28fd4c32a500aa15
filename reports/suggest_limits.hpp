#pragma once

#include "reports/profile_summary.hpp"

namespace layc::reports {

/// Makes `range` hold `other` too.
void widen(std::optional<ir::Limits>& range, ir::Scalar scalar, const std::optional<ir::Limits>& other);

/// An `in` for each declaration that has none, if all the leaves that come from it were seen and would gain by it. It
/// is rounded outwards, and holds the default.
std::vector<ProfileSummary::Suggestion> suggest_limits(const ir::Module& module, const ir::Profile& profile);

}  // namespace layc::reports
