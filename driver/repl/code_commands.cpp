// The commands that measure or show code.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "backends/jit/jit.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/progress_bar.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/loaded_file.hpp"
#include "driver/library/tuning/tune_layouts.hpp"
#include "driver/repl/array_access.hpp"
#include "driver/repl/interrupts.hpp"
#include "driver/repl/session.hpp"
#include "reports/explain.hpp"

namespace layc::driver::repl {
namespace {

using Purpose = Compiler::Purpose;

constexpr Seconds default_budget{10};

/// The text up to the first that cannot be in a name, without blanks before it.
std::string_view first_name(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

/// The name, if the text is just one.
std::optional<std::string> only_name(std::string_view text) {
    const std::vector<Item> items = split_items(text);
    if (items.size() != 1) return std::nullopt;
    const std::string_view item = text.substr(items[0].begin, items[0].end - items[0].begin);
    const std::string name(first_name(item));
    return item == name || item == name + ";" ? std::optional(name) : std::nullopt;
}

const frontend::ast::Declaration* find_kernel(Workspace& workspace, const std::string& name) {
    const frontend::ast::Declaration* found = workspace.compiler().definitions.find(name);
    const bool is_kernel = found != nullptr && found->kind == frontend::ast::Declaration::Kind::Kernel;
    return is_kernel && !workspace.variables().contains(name) ? found : nullptr;
}

/// The variable of the parameter's name, or else the only array of its type.
std::optional<std::string> variable_for(const frontend::ast::Binding& parameter, const Variables& variables) {
    if (variables.contains(parameter.name.text)) return parameter.name.text;
    std::vector<std::string> fitting;
    for (const auto& [name, variable] : variables) {
        if (variable.array() != nullptr && variable.type.name == parameter.type->name.text) fitting.push_back(name);
    }
    return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
}

/// Makes a call of `update`, `update bodies` or `update bodies=stars steps=3`, and leaves anything else as it is.
TypedText with_call(Workspace& workspace, const CommandLine& line) {
    const std::string name(first_name(line.rest()));
    const frontend::ast::Declaration* kernel = find_kernel(workspace, name);
    if (kernel == nullptr) return line.typed;
    std::string rest(line.rest().substr(line.rest().find(name) + name.size()));
    rest.erase(std::min(rest.find("//"), rest.find_last_not_of(" \t;") + 1));
    if (rest.find_first_of("(\n") != std::string::npos) return line.typed;

    std::vector<std::string> arguments;
    std::set<std::string> given;
    std::istringstream words(rest);
    for (std::string word; words >> word;) {
        if (word.ends_with(',')) word.pop_back();
        const std::size_t equals = word.find('=');
        if (equals != std::string::npos) given.insert(word.substr(0, equals));
        if (equals == std::string::npos && arguments.size() < kernel->members.size())
            given.insert(kernel->members[arguments.size()].name.text);
        arguments.push_back(equals == std::string::npos ? word : word.replace(equals, 1, ": "));
    }
    for (const frontend::ast::Binding& parameter : kernel->members) {
        const std::optional<std::string> variable = variable_for(parameter, workspace.variables());
        if (variable && !parameter.value && !given.contains(parameter.name.text))
            arguments.push_back(parameter.name.text + ": " + *variable);
    }
    return {line.typed.line,
            fmt::format("{} {}({})", line.typed.text.substr(0, line.begin), name, fmt::join(arguments, ", "))};
}

std::list<Statement> statements_in(Workspace& workspace, const CommandLine& line, Purpose purpose) {
    return workspace.check_statements(with_call(workspace, line), line.begin, purpose);
}

Statement only_statement(Workspace& workspace, const CommandLine& line, Purpose purpose) {
    std::list<Statement> statements = statements_in(workspace, line, purpose);
    if (statements.size() > 1) throw UsageError("this command takes one statement; put several in braces");
    return std::move(statements.front());
}

/// All kernels if the command has no argument; else the one that it names, or its statement.
Program compiled_to_show(Workspace& workspace, const CommandLine& line) {
    const Compiler& compiler = workspace.compiler();
    const std::string name = only_name(line.rest()).value_or("");
    const bool is_whole = split_items(line.rest()).empty();
    const bool is_kernel = find_kernel(workspace, name) != nullptr;
    Program program = is_whole || is_kernel ? compiler.whole_program()
                                            : only_statement(workspace, line, Purpose::Show).program().with_layouts({});
    compiler.lay_out(program);
    if (is_kernel) program.keep_only(program.select_kernel(name));
    program.compile();
    return program;
}

/// Blanks out `budget=N`, `--budget N` or `--budget=N`.
Seconds take_budget(std::string& text) {
    for (const std::string_view option : {" --budget=", " --budget ", " budget="}) {
        const std::size_t at = text.find(option);
        if (at == std::string::npos) continue;
        double seconds = -1;
        const char* end = std::from_chars(text.data() + at + option.size(), text.data() + text.size(), seconds).ptr;
        if (!(seconds >= 0) || !std::isfinite(seconds))
            throw UsageError("a budget is a number of seconds, as in 'budget=5'");
        std::fill(text.begin() + static_cast<std::ptrdiff_t>(at), text.begin() + (end - text.data()), ' ');
        return Seconds(seconds);
    }
    return default_budget;
}

/// Gives the statement's kernel copies of the variables.
RunRequest request_for(Workspace& workspace, const Statement& statement) {
    const Compiler& compiler = workspace.compiler();
    RunRequest request{
        .loaded = std::make_shared<LoadedFiles>(), .backend = compiler.backend, .threads = compiler.threads};
    for (const std::string& name : statement.used()) {
        Variable& variable = workspace.variables().at(name);
        if (const auto* value = std::get_if<Value>(&variable.contents)) {
            for (const ir::Column& column : value->columns())
                request.arguments.push_back({full_name(name, column), value->text(column)});
            continue;
        }
        const std::string label = fmt::format("the array '{}'", name);
        request.arguments.push_back({name, label});
        const auto copy = (*request.loaded)[name] = std::make_shared<LoadedFile>(true);
        with_view(compiler, variable, [&](const formats::ArrayView& view) { copy->hold(label, view.schema, view); });
    }
    return request;
}

}  // namespace

void time_command(Session& session, const CommandLine& line) {
    Workspace& workspace = session.workspace;
    const auto start = std::chrono::steady_clock::now();
    Milliseconds running{};
    for (Statement& statement : statements_in(workspace, line, Purpose::Run))
        running += statement.run(workspace.compiler(), workspace.variables());
    const Milliseconds all = std::chrono::steady_clock::now() - start;
    write_to_stdout(fmt::format("kernel time: {:.3f} ms, after {:.1f} ms of compiling\n", running.count(),
                                (all - running).count()));
}

void profile_command(Session& session, const CommandLine& line) {
    Workspace& workspace = session.workspace;
    only_statement(workspace, line, Purpose::Run).profile(workspace.compiler(), workspace.variables());
}

void tune_command(Session& session, const CommandLine& line) {
    TypedText typed = line.typed;
    const Seconds budget = take_budget(typed.text);
    const Statement statement = only_statement(session.workspace, {typed, line.begin}, Purpose::Run);
    if (statement.program().module().kernels.front().parameters.size() > statement.used().size())
        throw UsageError("':tune' takes a statement that works on arrays, such as a call of a kernel");
    ProgressBar bar;
    const auto progress = [&](double fraction) {
        stop_if_interrupted();
        bar.show("tuning", fraction);
    };
    const reports::Tuning tuning =
        tune_layouts(statement.program(), {request_for(session.workspace, statement), budget, progress});
    progress(1);
    write_to_stdout(reports::tuning_text(tuning));
    for (const std::string& type : tuning.pinned)
        write_to_stderr(fmt::format("note: in this session, 'layout {} = auto;' lets ':tune' try others\n", type));
}

void explain_command(Session& session, const CommandLine& line) {
    Workspace& workspace = session.workspace;
    std::string type = only_name(line.rest()).value_or("");
    if (workspace.variables().contains(type)) type = workspace.array(type).type.name;
    if (workspace.compiler().layout(type) == nullptr)
        return write_to_stdout(reports::explain(compiled_to_show(workspace, line).module()));
    Program program = workspace.compiler().whole_program();
    workspace.compiler().lay_out(program);
    const ir::Module& module = program.module();
    write_to_stdout(reports::explain_layout(module, module.array_types[*find_array_type(module, type)]));
}

void asm_command(Session& session, const CommandLine& line) {
    const Program program = compiled_to_show(session.workspace, line);
    if (program.module().kernels.empty()) throw UsageError("there is no kernel; ':asm' also takes a statement");
    write_to_stdout(jit::assembly(program.module(), program.target()));
}

}  // namespace layc::driver::repl
