// Runs a command on a large stack, with signals handled.
#include <pthread.h>

#include "driver/commands/commands.hpp"
#include "driver/commands/failures.hpp"
#include "driver/commands/signals.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

using enum ExitStatus;

/// The parser and passes recurse as deeply as the front end's limits allow, whatever `ulimit -s` is.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;

struct Invocation {
    std::vector<std::string> words;
    ExitStatus status = Bug;
};

void* run_invocation(void* pointer) {
    auto& invocation = *static_cast<Invocation*>(pointer);
    with_signals_handled([&] {
        invocation.status = reporting_failures([&] {
            std::visit([](const auto& command) { execute(command); }, parse_command_line(std::move(invocation.words)));
        });
    });
    return nullptr;
}

ExitStatus run_on_large_stack(std::vector<std::string> words) {
    Invocation invocation{std::move(words)};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    const int code = pthread_create(&thread, &attributes, run_invocation, &invocation);
    pthread_attr_destroy(&attributes);
    if (code != 0) return reporting_failures([&] { throw Error("cannot start: " + system_message(code)); });
    pthread_join(thread, nullptr);
    return invocation.status;
}

}  // namespace
}  // namespace layc::driver

int main(int count, char** words) {
    return static_cast<int>(layc::driver::run_on_large_stack({words + 1, words + count}));
}
