#pragma once

#include "driver/commands/commands.hpp"
#include "driver/library/stored_type.hpp"
#include "driver/repl/definitions.hpp"
#include "driver/repl/variable.hpp"

namespace layc::driver::repl {

/// The layout that all code has for an array type, until the declarations change.
struct SettledLayout {
    StoredType stored;
    /// What the source said.
    ir::LayoutPlan asked;
    /// Those that it has been chosen for, now or earlier.
    std::set<std::string> kernels;
};

/// One state of the declarations, and all that is compiled against it. Nothing that it makes stays in it.
class Compiler {
public:
    explicit Compiler(const ReplCommand& command);

    /// Checks all declarations after a change, and chooses layouts. Returns the module, which has every type.
    ///
    /// A type with `live` arrays keeps its layout unless its declaration has changed or a new kernel uses it. So
    /// editing a kernel never converts anything.
    ir::Module settle(const std::set<std::string>& live, bool is_strict = false);
    /// The next `settle` chooses afresh.
    void forget_layout(const std::string& type) { layouts_.erase(type); }
    const StoredType* layout(const std::string& type) const;

    /// What is to run can be interrupted. What is to be shown is as `layc build` makes it.
    enum class Purpose { Run, Show };
    /// All kernels, checked.
    Program whole_program() const;
    /// Just this statement, checked.
    Program statement(std::vector<frontend::LiveVariable> variables, frontend::ast::Statement statement,
                      Purpose purpose = Purpose::Run) const;
    /// Gives a checked program the settled layouts.
    void lay_out(Program& program) const;
    Runner load(Program& program) const { return {program, backend, threads}; }

    const ir::Machine& machine() const { return options_.machine; }

    Definitions definitions;
    Backend backend;
    int threads;

private:
    Program open(const frontend::Request& request, Purpose purpose, const std::vector<Recording>& recordings,
                 std::set<std::string>* warnings = nullptr) const;

    passes::Options options_;
    Listener listener_;
    std::vector<Recording> recordings_;
    std::map<std::string, SettledLayout> layouts_;
    /// Of the declarations. They have been shown.
    std::set<std::string> warnings_;
};

}  // namespace layc::driver::repl
