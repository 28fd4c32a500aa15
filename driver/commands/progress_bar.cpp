#include "driver/commands/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/commands/log.hpp"

namespace layc::driver {
namespace {

/// Smaller files are read before anyone could see a bar.
constexpr std::int64_t least_bytes = 16 << 20;
constexpr std::size_t bar_width = 30;
/// So that the line fits 80 columns: a carriage return would not reach the start of one that wrapped.
constexpr std::size_t name_width = 30;

bool is_large(const std::string& path) {
    struct stat file{};
    return stat(path.c_str(), &file) == 0 && file.st_size >= least_bytes;
}

std::string bar(const std::string& path, int percent) {
    const std::string name = path.substr(path.find_last_of('/') + 1);
    const std::string filled(bar_width * percent / 100, '#');
    return fmt::format("reading {:.{}} [{:<{}}] {:3}%", name, name_width, filled, bar_width, percent);
}

}  // namespace

std::function<void(const std::string&, double)> progress_bar() {
    if (isatty(STDERR_FILENO) == 0) return {};
    constexpr int hidden = -1;
    return [shown = hidden](const std::string& path, double fraction) mutable {
        const int percent = fraction < 1 && is_large(path) ? static_cast<int>(100 * fraction) : hidden;
        if (percent == shown) return;
        shown = percent;
        write_to_stderr("\r" + (percent == hidden ? "" : bar(path, percent)) + "\033[K");
    };
}

}  // namespace layc::driver
