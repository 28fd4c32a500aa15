#pragma once

#include "migrate/analysis/uses.hpp"

namespace layc::migrate {

/// Refuses pointers to members that may reach beyond them, as a stride or a copy of several members does.
void check_member_pointers(const Context& context, const Flow& flow, const Uses& uses);

/// Refuses what depends on the size or the initializers of a struct that gains the columns as a member.
void check_holder(const Context& context);

/// Refuses assignments of elements whose sides affect each other: C leaves their order open, and a call has another.
void check_evaluation_order(const Context& context, const Uses& uses);

}  // namespace layc::migrate
