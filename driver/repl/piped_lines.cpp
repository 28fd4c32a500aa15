#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "driver/library/errors.hpp"
#include "driver/repl/line_source.hpp"
#include "frontend/limits.hpp"

namespace layc::driver::repl {
namespace {

/// Long enough for a program that is writing a script, and short for one that waits for each answer.
constexpr int peek_milliseconds = 20;

class PipedLines final : public LineSource {
public:
    Line read(bool /*is_continuation*/) override {
        if (!next_) fetch(-1);
        if (!next_) return {};
        return {Line::Kind::Text, *std::exchange(next_, std::nullopt)};
    }

    const std::string* peek() override {
        if (!next_) fetch(peek_milliseconds);
        return next_ ? &*next_ : nullptr;
    }

private:
    void fetch(int timeout) {
        while (buffer_.find('\n') == std::string::npos && !has_ended_) {
            if (buffer_.size() > frontend::limits::file_bytes)
                throw Error(fmt::format("a line is too long: the limit is {} MiB", frontend::limits::file_bytes >> 20));
            pollfd input{STDIN_FILENO, POLLIN, 0};
            if (poll(&input, 1, timeout) == 0) return;
            char bytes[1 << 16];
            const ssize_t count = ::read(STDIN_FILENO, bytes, sizeof bytes);
            if (count < 0 && errno != EINTR && errno != EAGAIN)
                throw Error("cannot read stdin: " + system_message(errno));
            if (count > 0) buffer_.append(bytes, count);
            has_ended_ = count == 0;
        }
        if (buffer_.empty()) return;
        next_ = buffer_.substr(0, buffer_.find('\n'));
        buffer_.erase(0, next_->size() + 1);
        if (next_->ends_with('\r')) next_->pop_back();
        if (next_->starts_with("\xef\xbb\xbf")) next_->erase(0, 3);
    }

    std::string buffer_;
    std::optional<std::string> next_;
    bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<LineSource> piped_lines() { return std::make_unique<PipedLines>(); }

}  // namespace layc::driver::repl
