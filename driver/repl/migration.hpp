#pragma once

#include "driver/repl/compiler.hpp"

namespace layc::driver::repl {

/// What a change of declarations does to one variable.
struct Migration {
    std::string variable;
    Variable::Contents contents;
    /// A sentence for the user, or nothing.
    std::string note;
};

/// New contents for each variable whose type or layout is not the same `after`, whose types the module has.
///
/// Fields are matched by name, and new ones get their defaults. Throws Error if a value would be lost.
std::vector<Migration> plan_migrations(const Variables& variables, const Compiler& before, const Compiler& after,
                                       const ir::Module& module);

}  // namespace layc::driver::repl
