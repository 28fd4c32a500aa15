// The commands that read and write data files.
#include <fmt/core.h>

#include <algorithm>

#include "driver/library/errors.hpp"
#include "driver/repl/array_access.hpp"
#include "driver/repl/session.hpp"

namespace layc::driver::repl {
namespace {

/// Takes the first word, or the last if only that is a variable.
std::string take_array_name(CommandWords& words, const Variables& variables) {
    const std::size_t last = words.size() - 1;
    const bool is_reversed = !variables.contains(words[0]) && variables.contains(words[last]) &&
                             !std::ranges::all_of(words[0], is_name_character);
    return words.take(is_reversed ? last : 0);
}

std::vector<std::string> array_type_names(const Compiler& compiler) {
    std::vector<std::string> names;
    for (const frontend::ast::Declaration& declaration : compiler.definitions.declarations()) {
        for (const frontend::ast::Name& name : declaration.names) {
            if (declaration.kind == frontend::ast::Declaration::Kind::Array) names.push_back(name.text);
        }
    }
    return names;
}

/// The one that is given, or that the variable has, or the only one.
std::string type_to_read(Workspace& workspace, const std::string& name, const std::string& given) {
    const std::vector<std::string> types = array_type_names(workspace.compiler());
    if (given.empty() && workspace.variables().contains(name)) return workspace.array(name).type.name;
    if (given.empty() && types.size() == 1) return types.front();
    if (std::ranges::count(types, given) > 0) return given;
    const std::string hint = known_names_hint(given, types, "array types");
    if (!given.empty()) throw UsageError(fmt::format("there is no array type '{}'; {}", given, hint));
    throw UsageError(fmt::format("'{0}' is new, so it needs a type, as in ':read {0}: TYPE FILE'; {1}", name, hint));
}

}  // namespace

void read_command(Session& session, const CommandLine& line) {
    constexpr const char* usage = "':read' needs an array and a file, as in ':read bodies stars.csv'";
    Workspace& workspace = session.workspace;
    CommandWords words(line.rest());
    if (words.size() < 2) throw UsageError(usage);
    if (words[0] == "var") words.take();
    std::string name = take_array_name(words, workspace.variables());
    std::string type;
    if (const std::size_t colon = name.find(':'); colon != std::string::npos) {
        type = name.substr(colon + 1);
        name.erase(colon);
    }
    if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, is_name_character))
        throw UsageError(fmt::format("'{}' cannot be the name of a variable; {}", name, usage));

    std::vector<Assignment> columns;
    while (const auto column = words.take_option("column", 2)) {
        const std::string& leaf = column->front();
        const bool is_whole = leaf == name || leaf.starts_with(name + ".") || leaf.starts_with(name + "[");
        columns.push_back({is_whole ? leaf : name + (leaf.starts_with('[') ? "" : ".") + leaf, column->back()});
    }
    words.take_flag({"from", "into", "as", "<"});
    if (words.size() == 2) type = words.take(workspace.compiler().layout(words[1]) != nullptr ? 1 : 0);
    if (words.size() != 1) throw UsageError(usage);

    const auto old = workspace.variables().find(name);
    const Declared declared{workspace.name_at(line.typed, name),
                            {type_to_read(workspace, name, type)},
                            old == workspace.variables().end() || old->second.is_mutable};
    workspace.variables().insert_or_assign(
        name, Variable{declared, read_array(workspace.compiler(), declared, words[0], columns)});
}

void write_command(Session& session, const CommandLine& line) {
    constexpr const char* usage = "':write' needs an array and a file, as in ':write bodies stars.csv'";
    Workspace& workspace = session.workspace;
    CommandWords words(line.rest());
    if (words.empty()) throw UsageError(usage);
    Variable& array = workspace.array(take_array_name(words, workspace.variables()));
    words.take_flag({"to", "into", "as", ">"});
    if (words.size() != 1) throw UsageError(usage);
    const std::string& path = words[0];
    check_distinct_outputs({path}, workspace.compiler().definitions.paths());
    with_view(workspace.compiler(), array, [&](const formats::ArrayView& view) {
        formats::check_writable(path, view.schema);
        path == standard_output ? formats::write(stdout, "stdout", view) : formats::write(path, view);
    });
}

}  // namespace layc::driver::repl
