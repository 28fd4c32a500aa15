#pragma once

#include <string>

#include "ir/counters.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// Declares the lay::detail::CallCounters of one call of an instrumented kernel.
std::string declare_counters(const ir::Module& module, const ir::Counters& counters, const std::string& variable);

/// Which member of those a kernel's parameter gets, or nothing if the parameter is the user's.
std::string_view counters_member(const ir::Kernel::Parameter& parameter);

}  // namespace layc::cpp
