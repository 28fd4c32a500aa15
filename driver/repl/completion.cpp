#include "driver/repl/completion.hpp"

#include <algorithm>
#include <filesystem>

#include "driver/repl/session.hpp"

namespace layc::driver::repl {
namespace {

using Candidates = std::set<std::string>;

constexpr const char* keywords[] = {"aosoa",  "array",    "assert", "break",  "const",  "continue",
                                    "else",   "enum",     "false",  "fast",   "import", "kernel",
                                    "layout", "parallel", "record", "return", "true",   "while"};

Candidates names_in(Workspace& workspace) {
    Candidates names(std::begin(keywords), std::end(keywords));
    for (const std::string& name : frontend::builtin_names()) names.insert(name);
    for (const auto& [name, variable] : workspace.variables()) names.insert(name);
    for (const frontend::ast::Declaration& declaration : workspace.compiler().definitions.declarations()) {
        for (const frontend::ast::Name& name : declaration.names) names.insert(name.text);
    }
    return names;
}

Candidates members_in(const Definitions& definitions) {
    Candidates names;
    for (const frontend::ast::Declaration& declaration : definitions.declarations()) {
        for (const frontend::ast::Name& name : declaration.cases) names.insert(name.text);
        if (declaration.kind != frontend::ast::Declaration::Kind::Record) continue;
        for (const frontend::ast::Binding& field : declaration.members) names.insert(field.name.text);
    }
    return names;
}

Candidates paths_like(const std::string& start) {
    namespace fs = std::filesystem;
    const std::string folder = start.substr(0, start.rfind('/') + 1);
    Candidates paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error); entry != fs::directory_iterator();
         entry.increment(error))
        paths.insert(folder + entry->path().filename().string() + (entry->is_directory(error) ? "/" : ""));
    return paths;
}

Completions those_starting(const std::string& start, const Candidates& candidates) {
    Completions found{start.size()};
    std::ranges::copy_if(candidates, std::back_inserter(found.words),
                         [&](const std::string& word) { return word.starts_with(start); });
    return found;
}

}  // namespace

Completions completions_for(const std::string& before_cursor, Workspace& workspace) {
    const std::string word = before_cursor.substr(before_cursor.find_last_of(" =\"'") + 1);
    const bool is_in_command = is_command(before_cursor);
    if (is_in_command && word.starts_with(':')) {
        const std::vector<std::string> commands = command_names();
        return those_starting(word, {commands.begin(), commands.end()});
    }
    const auto name_start = std::find_if_not(before_cursor.rbegin(), before_cursor.rend(), is_name_character).base();
    const std::string name(name_start, before_cursor.end());
    const bool follows_dot = name_start != before_cursor.begin() && name_start[-1] == '.';
    Completions names =
        those_starting(name, follows_dot ? members_in(workspace.compiler().definitions) : names_in(workspace));
    if (!is_in_command || statement_in_command(before_cursor)) return names;

    // The first word after any other command than `:load` is an array.
    const std::size_t start = before_cursor.find(':');
    const std::size_t second_word = before_cursor.find_first_not_of(' ', before_cursor.find(' ', start));
    const bool is_first = second_word >= before_cursor.size() - word.size();
    if (is_first && !before_cursor.substr(start).starts_with(":l")) return names;
    return those_starting(word, paths_like(word));
}

}  // namespace layc::driver::repl
