#pragma once

#include <functional>

#include "driver/commands/exit_status.hpp"

namespace layc::driver {

/// Ends a command that has shown its errors itself.
struct ReportedFailure {
    ExitStatus status;
};

/// Runs the work, and turns whatever it throws into a message on stderr.
ExitStatus reporting_failures(const std::function<void()>& work);

}  // namespace layc::driver
