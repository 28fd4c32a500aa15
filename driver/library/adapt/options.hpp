#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace layc::driver {

/// What this process could still take without swapping or being killed. An allocation succeeds far beyond that.
std::int64_t available_memory();

struct AdaptOptions {
    /// Take the layout that is expected to be best, and keep it, whether or not that repays.
    bool always = false;
    /// Gets one line, without its ending, for each change and for what rules one out.
    std::function<void(const std::string&)> log = [](const std::string&) {};
    /// In seconds.
    std::function<double()> clock = [] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    };
    std::function<std::int64_t()> memory = available_memory;
};

}  // namespace layc::driver
