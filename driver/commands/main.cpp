// Turns every way in which a command can end into a message and an exit status.
#include <fmt/core.h>
#include <pthread.h>

#include <new>

#include "driver/commands/commands.hpp"
#include "driver/commands/exit_status.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/signals.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

using enum ExitStatus;

/// The parser and passes recurse as deeply as the front end's limits allow, whatever `ulimit -s` is.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;

ExitStatus report(ExitStatus status, const std::string& text) {
    std::fflush(stdout);
    write_to_stderr(text);
    return status;
}

ExitStatus run_command(std::vector<std::string> words) {
    try {
        std::visit([](const auto& command) { execute(command); }, parse_command_line(std::move(words)));
        return Success;
    } catch (const LocatedError& error) {
        return report(Failure, error.what());
    } catch (const formats::Error& error) {
        return report(Failure, fmt::format("{}\n", error.what()));
    } catch (const UsageError& error) {
        return report(WrongUsage, fmt::format("layc: error: {}\n", error.what()));
    } catch (const Error& error) {
        return report(Failure, fmt::format("layc: error: {}\n", error.what()));
    } catch (const std::bad_alloc&) {
        return report(Failure, "layc: error: there is not enough memory\n");
    } catch (const std::exception& error) {
        return report(Bug, fmt::format("layc: internal error: {}\nThis is a bug in layc.\n", error.what()));
    }
}

struct Invocation {
    std::vector<std::string> words;
    ExitStatus status = Bug;
};

void* run_invocation(void* pointer) {
    auto& invocation = *static_cast<Invocation*>(pointer);
    with_signals_handled([&] { invocation.status = run_command(std::move(invocation.words)); });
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
    if (code != 0) return report(Failure, fmt::format("layc: error: cannot start: {}\n", system_message(code)));
    pthread_join(thread, nullptr);
    return invocation.status;
}

}  // namespace
}  // namespace layc::driver

int main(int count, char** words) {
    return static_cast<int>(layc::driver::run_on_large_stack({words + 1, words + count}));
}
