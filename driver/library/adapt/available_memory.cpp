#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "driver/library/adapt/options.hpp"

namespace layc::driver {
namespace {

/// The number after this word, or with no word at the start.
std::optional<std::int64_t> number_in_file(const char* path, const std::string& key = {}) {
    std::ifstream file(path);
    for (std::string word; word != key && file >> word;) {
    }
    std::int64_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::int64_t available_memory() {
    constexpr std::int64_t kilobyte = 1024;
    const auto on_machine = number_in_file("/proc/meminfo", "MemAvailable:");
    const std::int64_t bytes = on_machine ? *on_machine * kilobyte : std::numeric_limits<std::int64_t>::max();
    // A container has a limit of its own.
    const auto limit = number_in_file("/sys/fs/cgroup/memory.max");
    return limit ? std::min(bytes, *limit - number_in_file("/sys/fs/cgroup/memory.stat", "anon").value_or(0)) : bytes;
}

}  // namespace layc::driver
