#pragma once

#include "migrate/analysis/uses.hpp"

namespace layc::migrate {

/// Sets how far the migration goes, and in which functions the columns are used.
void select_extent(const Context& context);

/// Marks the columns that move and those that are split. What an earlier migration moved stays so.
void select_columns(const Context& context, const Flow& flow, const Uses& uses);

}  // namespace layc::migrate
