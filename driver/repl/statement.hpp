#pragma once

#include "driver/repl/compiler.hpp"

namespace layc::driver::repl {

/// A statement without errors, as a kernel that takes the variables that it names.
class Statement {
public:
    /// `known` is all variables by name, and gains the one that the statement declares.
    Statement(const Compiler& compiler, std::map<std::string, Declared>& known, const frontend::ast::Statement& written,
              const std::set<std::string>& names, Compiler::Purpose purpose);

    /// Its layouts are not chosen yet.
    const Program& program() const { return program_; }
    /// The variables that the kernel's parameters are, in order.
    const std::vector<std::string>& used() const { return used_; }

    /// Runs it once, and prints its value if it is an expression. Returns the kernel's time. If it fails, the arrays
    /// that it writes may have changed, and nothing else has.
    Milliseconds run(const Compiler& compiler, Variables& variables);
    /// The same with counters, whose report follows.
    void profile(const Compiler& compiler, Variables& variables) const;

private:
    /// `extra` are arguments for parameters after its own.
    Milliseconds call(const Compiler& compiler, Program& program, Variables& variables,
                      const std::vector<void*>& extra) const;

    std::vector<std::string> used_;
    Program program_;
    std::optional<Declared> declared_;
    /// If it is just the name of an array.
    std::optional<std::string> shown_array_;
};

}  // namespace layc::driver::repl
