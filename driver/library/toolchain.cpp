#include "driver/library/toolchain.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "driver/library/errors.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    if (error) throw Error("cannot use the folder for temporary files ($TMPDIR): " + error.message());
    path_ = fs::absolute(parent) / "layc-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) {
        throw Error(fmt::format("cannot make a folder in '{}': {}", parent.string(), system_message(errno)));
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

/// The build tree has the headers beside the executable, and an installation wherever its prefix has moved.
std::string runtime_headers() {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    const fs::path installed = (folder / LAY_INSTALLED_HEADERS).lexically_normal();
    for (const fs::path& candidate : {folder / "include", installed}) {
        if (fs::exists(candidate / "lay" / "context.hpp")) return candidate;
    }
    throw Error(fmt::format("the runtime's headers are missing from '{}'", installed.string()));
}

std::vector<std::string> command_in(const char* variable) {
    const char* value = std::getenv(variable);
    std::istringstream text(value == nullptr ? "" : value);
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(word);
    return words;
}

void run_tool(std::vector<std::string> words, const char* role, const char* variable) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child = 0;
    const int code = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        throw Error(fmt::format("cannot start {} '{}': {}; set {}", role, words[0], system_message(code), variable));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        throw Error(fmt::format("{} '{}' failed on the generated code", role, words[0]));
    }
}

std::string compile_cpp(const std::string& source, const std::vector<std::string>& flags,
                        const TemporaryFolder& folder) {
    const std::string source_path = folder.file("kernels.cpp");
    const std::string result_path = folder.file("kernels");
    formats::OutputFiles files;
    files.add_text(source_path, source);
    files.commit();

    std::vector<std::string> command = command_in("CXX");
    if (command.empty()) command.emplace_back("c++");
    // The user's own flags follow the optimization level, so that they can change it.
    const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
    command.insert(std::find_if(command.begin() + 1, command.end(), is_flag), "-O2");
    command.insert(command.end(), flags.begin(), flags.end());
    command.insert(command.end(), {"-std=c++20", "-I", runtime_headers(), source_path, "-o", result_path});
    run_tool(std::move(command), "the C++ compiler", "CXX");
    return result_path;
}

}  // namespace layc::driver
