#include "tests/differential/process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

namespace layc::differential {

Finished run_in_child(const std::function<int()>& body) {
    int ends[2];
    std::fflush(nullptr);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) {
        constexpr rlimit processor_seconds{120, 120};
        setrlimit(RLIMIT_CPU, &processor_seconds);
        dup2(ends[1], STDOUT_FILENO);
        const int status = body();
        std::fflush(nullptr);
        _exit(status);
    }
    close(ends[1]);
    Finished finished;
    char buffer[1 << 16];
    for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) finished.output.append(buffer, size);
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    finished.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return finished;
}

}  // namespace layc::differential
