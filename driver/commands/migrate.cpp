#include "driver/commands/commands.hpp"
#include "driver/commands/process.hpp"

namespace layc::driver {

void execute(const MigrateCommand& command) {
    exec_companion("layc-migrate", command.words,
                   "install Clang 19's libraries (libclang-19-dev and libclang-cpp19-dev), and build Lay again");
}

}  // namespace layc::driver
