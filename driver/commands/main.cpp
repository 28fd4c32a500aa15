#include <algorithm>

#include "driver/commands/commands.hpp"
#include "driver/commands/failures.hpp"
#include "driver/commands/process.hpp"

int main(int count, char** given) {
    using namespace layc::driver;
    const std::vector<std::string> words(given + 1, given + count);
    // Before any parsing, so that only one rank reports wrong usage.
    if (std::ranges::count(words, "--mpi") > 0 && std::ranges::count(words, "run") > 0)
        return static_cast<int>(
            reporting_failures([&] { exec_companion("layc-mpi", words, "it is built where CMake finds MPI"); }));
    return static_cast<int>(run_on_large_stack([&] {
        return reporting_failures(
            [&] { std::visit([](const auto& command) { execute(command); }, parse_command_line(words)); });
    }));
}
