// What `layc repl` translates in place of a file: syntax that it has gathered, and perhaps one statement to run.
#pragma once

#include "frontend/loader.hpp"

namespace layc::frontend {

/// One that an earlier statement has made.
struct LiveVariable {
    ast::Name name;
    ast::Type type;
    bool is_mutable = false;
    /// If not, it only serves as a suggestion for a misspelled name.
    bool is_used = false;
};

/// A statement, which becomes the module's only kernel.
///
/// The parameters are the variables that are used and then, if the statement declares an array, one that gets it. The
/// result is a record, if it has any field: one for each mutable value among the parameters, and then one for the value
/// that the statement declares or is.
struct Input {
    /// No declaration has this name.
    ast::Name kernel;
    std::vector<LiveVariable> variables;
    ast::Statement statement;
};

struct Session {
    Sources sources;
    Program program;
    std::optional<Input> input;
};

}  // namespace layc::frontend
