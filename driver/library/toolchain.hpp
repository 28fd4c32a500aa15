// The user's C++ compiler, and other programs that their environment names.
#pragma once

#include <string>
#include <vector>

namespace layc::driver {

/// A folder that only this user can enter, removed with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string file(const char* name) const { return path_ + "/" + name; }

private:
    std::string path_;
};

/// The folder that holds `lay/`.
std::string runtime_headers();

/// The value of an environment variable, split at blanks.
std::vector<std::string> command_in(const char* variable);

/// Runs a command from that variable with no shell in between, and throws unless it succeeds. What it prints goes to
/// stderr, since stdout is for results. The role is for messages: "the C++ compiler".
void run_tool(std::vector<std::string> words, const char* role, const char* variable);

/// Builds C++ that may include the runtime with the compiler that $CXX names. Gives the result's path in the folder.
std::string compile_cpp(const std::string& source, const std::vector<std::string>& flags,
                        const TemporaryFolder& folder);

}  // namespace layc::driver
