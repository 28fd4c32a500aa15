#pragma once

#include <functional>
#include <string>

#include "driver/commands/exit_status.hpp"

namespace layc::driver {

/// Ends a command that has shown its errors itself.
struct ReportedFailure {
    ExitStatus status;
};

struct Ending {
    ExitStatus status = ExitStatus::Success;
    /// Ready to show.
    std::string message;
};

Ending ending_of(const std::function<void()>& work);

/// Runs the work, and turns whatever it throws into a message on stderr.
ExitStatus reporting_failures(const std::function<void()>& work);

}  // namespace layc::driver
