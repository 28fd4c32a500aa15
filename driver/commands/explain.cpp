#include "reports/explain.hpp"

#include "driver/commands/commands.hpp"

namespace layc::driver {

void execute(const ExplainCommand& command) {
    Program program = open_program(command.compile);
    program.choose_layouts();
    program.compile();
    write_to_stdout(reports::explain(program.module()));
}

}  // namespace layc::driver
