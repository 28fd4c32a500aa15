#pragma once

#include "driver/repl/line_source.hpp"
#include "driver/repl/workspace.hpp"

namespace layc::driver::repl {

/// Commands; files after those that take one; fields and cases after a dot; and otherwise names and keywords.
Completions completions_for(const std::string& before_cursor, Workspace& workspace);

}  // namespace layc::driver::repl
