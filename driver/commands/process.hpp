// How the programs behind `layc` start.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/commands/exit_status.hpp"

namespace layc::driver {

/// With signals handled. The parser and passes recurse as deeply as the front end's limits allow, whatever `ulimit -s`
/// is.
ExitStatus run_on_large_stack(const std::function<ExitStatus()>& work);

/// Becomes an optional program that lies beside this one. If that is not there, throws an Error with the advice.
[[noreturn]] void exec_companion(const std::string& name, std::vector<std::string> words, const std::string& advice);

}  // namespace layc::driver
