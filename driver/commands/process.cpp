#include "driver/commands/process.hpp"

#include <unistd.h>

#include <filesystem>

#include "driver/commands/failures.hpp"
#include "driver/commands/signals.hpp"
#include "driver/library/errors.hpp"
#include "frontend/deep_stack.hpp"

namespace layc::driver {

ExitStatus run_on_large_stack(const std::function<ExitStatus()>& work) try {
    ExitStatus status = ExitStatus::Bug;
    frontend::run_with_deep_stack([&] { with_signals_handled([&] { status = work(); }); });
    return status;
} catch (const std::system_error& error) {
    return reporting_failures([&] { throw Error("cannot start: " + error.code().message()); });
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
