#include "driver/commands/signals.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "driver/commands/exit_status.hpp"

namespace layc::driver {
namespace {

[[noreturn]] void exit_from_signal(std::string_view message, ExitStatus status) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(static_cast<int>(status));
}

void on_closed_pipe(int /*signal*/) {
    exit_from_signal("layc: error: cannot write to stdout: Broken pipe\n", ExitStatus::Failure);
}

void on_crash(int /*signal*/) {
    exit_from_signal("layc: internal error: crashed. Unless the kernel ran --unchecked, this is a bug in layc\n",
                     ExitStatus::Bug);
}

}  // namespace

void with_signals_handled(const std::function<void()>& work) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // Inherited as ignored, it would hide how the C++ compiler ended.
    std::signal(SIGCHLD, SIG_DFL);
    struct sigaction action{};
    action.sa_handler = on_crash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) sigaction(signal, &action, nullptr);

    // Without a stack of its own, the handler could not run after an overflow.
    std::array<char, 1 << 16> memory{};
    const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
    stack_t previous{};
    sigaltstack(&stack, &previous);
    work();
    sigaltstack(&previous, nullptr);
}

ExitOnClosedPipe::ExitOnClosedPipe() : previous_(std::signal(SIGPIPE, on_closed_pipe)) {}

ExitOnClosedPipe::~ExitOnClosedPipe() { std::signal(SIGPIPE, previous_); }

}  // namespace layc::driver
