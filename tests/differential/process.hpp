#pragma once

#include <functional>
#include <string>

namespace layc::differential {

struct Finished {
    std::string output;
    /// The exit status, or 128 plus the signal.
    int status = 0;
};

/// Runs `body` in a child process and collects its stdout, so that a crash or an endless loop is a result like any
/// other.
Finished run_in_child(const std::function<int()>& body);

}  // namespace layc::differential
