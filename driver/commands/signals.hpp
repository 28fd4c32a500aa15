#pragma once

#include <functional>

namespace layc::driver {

/// Runs work that throws nothing. A crash then exits as a bug does, and a closed pipe or a limit on file sizes makes
/// the write fail instead of killing the process.
void with_signals_handled(const std::function<void()>& work);

/// While it lives, a write to a closed pipe ends the process with an error. A kernel cannot be told that its reader has
/// gone, and might print for ever.
class ExitOnClosedPipe {
public:
    ExitOnClosedPipe();
    ExitOnClosedPipe(const ExitOnClosedPipe&) = delete;
    ExitOnClosedPipe& operator=(const ExitOnClosedPipe&) = delete;
    ~ExitOnClosedPipe();

private:
    void (*previous_)(int);
};

}  // namespace layc::driver
