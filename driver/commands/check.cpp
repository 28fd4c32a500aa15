#include "driver/commands/commands.hpp"

namespace layc::driver {

void execute(const CheckCommand& command) { open_program(command.compile); }

}  // namespace layc::driver
