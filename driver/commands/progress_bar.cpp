#include "driver/commands/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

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

}  // namespace

void ProgressBar::show(const std::string& label, double fraction) {
    const int percent = fraction < 1 ? static_cast<int>(100 * fraction) : hidden;
    if (percent == percent_ || isatty(STDERR_FILENO) == 0) return;
    percent_ = percent;
    if (percent == hidden) return write_to_stderr("\r\033[K");
    const std::string filled(bar_width * percent / 100, '#');
    write_to_stderr(fmt::format("\r{} [{:<{}}] {:3}%\033[K", label, filled, bar_width, percent));
}

std::function<void(const std::string&, double)> progress_bar() {
    if (isatty(STDERR_FILENO) == 0) return {};
    return [bar = std::make_shared<ProgressBar>()](const std::string& path, double fraction) {
        const std::string name = path.substr(path.find_last_of('/') + 1);
        bar->show(fmt::format("reading {:.{}}", name, name_width), is_large(path) ? fraction : 1);
    };
}

}  // namespace layc::driver
