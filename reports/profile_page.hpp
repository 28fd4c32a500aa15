#pragma once

#include "reports/profile_summary.hpp"

namespace layc::reports {

/// What `layc profile --html` writes. The modules have their layouts, as chosen without the profile and with it.
std::string profile_page(const ir::Module& before, const ir::Module& after, const std::string& kernel,
                         const ProfileSummary& summary, std::int64_t cache_line);

}  // namespace layc::reports
