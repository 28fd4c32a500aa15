#pragma once

#include <list>

#include "driver/repl/migration.hpp"
#include "driver/repl/statement.hpp"

namespace layc::driver::repl {

/// The declarations and variables of a session. What throws has changed neither, but for statements that have run.
class Workspace {
public:
    explicit Workspace(const ReplCommand& command) : compiler_(command) {}

    /// Declarations and statements. Those up to the next declaration after a statement are checked together before any
    /// takes effect.
    void take(const TypedText& typed);
    /// Checks the statements from this byte on, for a command to run or show in order.
    std::list<Statement> check_statements(const TypedText& typed, std::size_t begin, Compiler::Purpose purpose);

    /// If it `is_strict`, the program must have every name that `-D` and `--layout` give.
    void load(const std::vector<std::string>& paths, bool is_strict = false);
    /// Variables, or else declarations.
    void drop(const std::vector<std::string>& names);
    /// For a variable that a command declares at this text.
    frontend::ast::Name name_at(const TypedText& typed, const std::string& name);
    /// After each input.
    void drop_unused_text();

    const Compiler& compiler() const { return compiler_; }
    Variables& variables() { return variables_; }
    /// Throws UsageError unless there is one.
    Variable& array(const std::string& name);

private:
    void take_group(const TypedText& typed, const std::vector<Item>& declarations, const std::vector<Item>& statements);
    std::list<Statement> check(const Compiler& compiler, const TypedText& typed, const std::vector<Item>& items,
                               Compiler::Purpose purpose) const;
    /// Checks a changed copy of the compiler, and finds what it means for the variables.
    std::vector<Migration> settle(Compiler& next, bool is_strict = false) const;
    void adopt(Compiler next, std::vector<Migration> migrations);

    Compiler compiler_;
    Variables variables_;
};

}  // namespace layc::driver::repl
