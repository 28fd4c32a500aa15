// Chooses among a plan's breaks, in one pass from left to right.
#pragma once

#include "frontend/format/page.hpp"
#include "frontend/format/plan.hpp"

namespace layc::frontend {

void print_plan(const Plan& plan, const Tokens& tokens, const std::vector<Spacing>& spacings, Page& page);

}  // namespace layc::frontend
