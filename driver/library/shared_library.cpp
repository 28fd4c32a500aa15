#include "driver/library/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include "driver/library/errors.hpp"
#include "formats/formats.hpp"
#include "support/diagnostics.hpp"

namespace layc::driver {
namespace {

namespace fs = std::filesystem;

/// A folder that only this user can enter, removed with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::error_code error;
        const fs::path parent = fs::temp_directory_path(error);
        if (error) throw Error("cannot use the folder for temporary files ($TMPDIR): " + error.message());
        std::string pattern = fs::absolute(parent) / "layc-XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) {
            throw Error(fmt::format("cannot make a folder in '{}': {}", parent.string(), system_message(errno)));
        }
        path_ = pattern;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    std::string file(const char* name) const { return path_ / name; }

private:
    fs::path path_;
};

class SharedLibrary final : public Executable {
public:
    explicit SharedLibrary(FunctionFinder find) : find_(std::move(find)) {}

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        return reinterpret_cast<lay::EntryFunction>(find_(function.c_str()))(&context, static_cast<void*>(arguments));
    }

private:
    FunctionFinder find_;
};

FunctionFinder open_library(const std::string& path) {
    void* const opened = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) throw Error(fmt::format("cannot load what the C++ compiler built: {}", dlerror()));
    const std::shared_ptr<void> handle(opened, dlclose);
    const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(opened, "lay_find_function"));
    if (find == nullptr) throw Error(fmt::format("cannot use what the C++ compiler built: {}", dlerror()));
    return [handle, find](const char* name) {
        void* const function = find(name);
        if (function == nullptr) throw InternalError(fmt::format("the generated C++ lacks the function {}", name));
        return function;
    };
}

/// $CXX split at blanks. Its own flags follow the optimization level, so that they can change it.
std::vector<std::string> compiler_command() {
    const char* variable = std::getenv("CXX");
    std::istringstream text(variable == nullptr ? "" : variable);
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(word);
    if (words.empty()) words.emplace_back("c++");
    const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
    words.insert(std::find_if(words.begin() + 1, words.end(), is_flag), "-O2");
    return words;
}

/// With no shell in between. What it prints goes to stderr, since stdout is for results.
void run_compiler(std::vector<std::string> words) {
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
        throw Error(fmt::format("cannot start the C++ compiler '{}': {}; set CXX", words[0], system_message(code)));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        throw Error(fmt::format("the C++ compiler '{}' failed on the generated code", words[0]));
    }
}

}  // namespace

/// The build tree has the headers beside the executable, and an installation wherever its prefix has moved.
std::string runtime_headers() {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    const fs::path installed = (folder / LAY_INSTALLED_HEADERS).lexically_normal();
    for (const fs::path& candidate : {folder / "include", installed}) {
        if (fs::exists(candidate / "lay" / "context.hpp")) return candidate;
    }
    throw Error(fmt::format("the runtime's headers are missing from '{}'", installed.string()));
}

FunctionFinder build_library(const std::string& source) {
    const TemporaryFolder folder;
    const std::string source_path = folder.file("kernels.cpp");
    const std::string library_path = folder.file("kernels.so");
    formats::OutputFiles files;
    files.add_text(source_path, source);
    files.commit();

    std::vector<std::string> command = compiler_command();
    command.insert(command.end(),
                   {"-std=c++20", "-shared", "-fPIC", "-I", runtime_headers(), source_path, "-o", library_path});
    run_compiler(std::move(command));
    return open_library(library_path);
}

std::unique_ptr<Executable> load_shared_library(const std::string& source) {
    return std::make_unique<SharedLibrary>(build_library(source));
}

}  // namespace layc::driver
