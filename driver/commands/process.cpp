#include "driver/commands/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <filesystem>

#include "driver/commands/failures.hpp"
#include "driver/commands/signals.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {

ExitStatus run_on_large_stack(const std::function<ExitStatus()>& work) {
    constexpr std::size_t stack_bytes = std::size_t{256} << 20;
    ExitStatus status = ExitStatus::Bug;
    std::function<void()> handled = [&] { with_signals_handled([&] { status = work(); }); };
    const auto start = [](void* function) -> void* {
        return (*static_cast<std::function<void()>*>(function))(), nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    const int code = pthread_create(&thread, &attributes, start, &handled);
    pthread_attr_destroy(&attributes);
    if (code != 0) return reporting_failures([&] { throw Error("cannot start: " + system_message(code)); });
    pthread_join(thread, nullptr);
    return status;
}

void exec_companion(const std::string& name, std::vector<std::string> words, const std::string& advice) {
    words.insert(words.begin(), std::filesystem::read_symlink("/proc/self/exe").parent_path() / name);
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execv(pointers.front(), pointers.data());
    if (errno == ENOENT) throw Error("this needs '" + name + "' beside layc; " + advice);
    throw Error("cannot start '" + words.front() + "': " + system_message(errno));
}

}  // namespace layc::driver
