#pragma once

#include "migrate/analysis/subject.hpp"

namespace layc::migrate {

/// Lay source for the members that have columns in the first configuration, with the layout of those columns.
std::string lay_record(const Context& context);

}  // namespace layc::migrate
