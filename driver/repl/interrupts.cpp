#include "driver/repl/interrupts.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <csignal>

#include "driver/library/errors.hpp"

namespace layc::driver::repl {
namespace {

/// A signal handler can reach nothing but globals.
std::uint64_t is_interrupted = 0;
/// The signal may go to any thread, so it cannot be relied on to end another's wait.
int wake_up = -1;

void on_interrupt(int /*signal*/) {
    const int saved = errno;
    __atomic_store_n(&is_interrupted, 1, __ATOMIC_RELAXED);
    eventfd_write(wake_up, 1);
    errno = saved;
}

}  // namespace

void catch_interrupts() {
    wake_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_up < 0) throw Error("cannot catch Ctrl-C: " + system_message(errno));
    struct sigaction action{};
    action.sa_handler = on_interrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
}

const std::uint64_t* interrupt_flag() { return &is_interrupted; }

void stop_if_interrupted() {
    if (__atomic_load_n(&is_interrupted, __ATOMIC_RELAXED) != 0) throw Error("interrupted");
}

void clear_interrupt() {
    eventfd_t count = 0;
    eventfd_read(wake_up, &count);
    __atomic_store_n(&is_interrupted, 0, __ATOMIC_RELAXED);
}

bool wait_for_input(int file) {
    pollfd files[] = {{file, POLLIN, 0}, {wake_up, POLLIN, 0}};
    while (poll(files, 2, -1) < 0 && errno == EINTR) {
    }
    return files[1].revents == 0;
}

}  // namespace layc::driver::repl
