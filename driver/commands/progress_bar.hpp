#pragma once

#include <functional>
#include <string>

namespace layc::driver {

/// A bar on stderr, if that is a terminal. It is erased when this ends.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { show({}, 1); }

    /// A fraction of 1 erases it.
    void show(const std::string& label, double fraction);

private:
    static constexpr int hidden = -1;
    int percent_ = hidden;
};

/// Draws a bar on stderr while a large file is read, and erases it once the fraction is 1. It is empty unless
/// stderr is a terminal.
std::function<void(const std::string& path, double fraction)> progress_bar();

}  // namespace layc::driver
