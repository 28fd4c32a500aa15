#pragma once

#include "migrate/analysis/uses.hpp"

namespace layc::migrate {

/// The accesses as they are written, by member and by function, and the members that are worth a column.
std::string access_report(const Context& context, const Uses& uses);

}  // namespace layc::migrate
