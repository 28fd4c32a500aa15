#include "driver/commands/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <chrono>
#include <cstdio>

namespace layc::driver {

void write_to_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::function<void(std::string_view)> step_log() {
    using Clock = std::chrono::steady_clock;
    auto logger = std::make_shared<spdlog::logger>("layc", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    logger->set_pattern("%n: %^%l%$: %v");
    return [logger, previous = Clock::now()](std::string_view step) mutable {
        const std::chrono::duration<double, std::milli> taken = Clock::now() - previous;
        logger->info("{} in {:.1f} ms", step, taken.count());
        previous = Clock::now();
    };
}

}  // namespace layc::driver
