// The commands, their help, and finding one by its name.
#include <fmt/core.h>

#include <algorithm>

#include "driver/library/errors.hpp"
#include "driver/repl/display.hpp"
#include "driver/repl/session.hpp"

namespace layc::driver::repl {
namespace {

struct CommandEntry {
    std::string_view name;
    std::string_view arguments;
    std::string_view help;
    void (*run)(Session&, const CommandLine&);
    /// Which may take several lines.
    bool takes_statement = false;
};

void vars_command(Session& session, const CommandLine& /*line*/) {
    write_to_stdout(variables_text(session.workspace.variables(), session.workspace.compiler()));
}

void quit_command(Session& session, const CommandLine& /*line*/) { session.has_ended = true; }

void help_command(Session& session, const CommandLine& line);

constexpr CommandEntry command_table[] = {
    {"load", "FILE.lay", "take a file's declarations", load_command},
    {"reload", "", "read the loaded files again", reload_command},
    {"read", "NAME[: TYPE] FILE [column LEAF=HEADER]", "fill an array, or make one, from a data file", read_command},
    {"write", "NAME FILE", "write an array; the file '-' is CSV on stdout", write_command},
    {"time", "STATEMENT", "run it and say how long it took", time_command, true},
    {"profile", "STATEMENT", "run it and count its accesses, branches and loops", profile_command, true},
    {"tune", "STATEMENT [budget=SECONDS]", "measure layouts for it, on copies of its arrays", tune_command, true},
    {"explain", "[NAME | STATEMENT]", "the layouts, their reasons, and what became of each loop", explain_command,
     true},
    {"asm", "KERNEL | STATEMENT", "its assembly", asm_command, true},
    {"plot", "NAME[.FIELD] [bins=N] [bars] [FILE]", "a histogram, or a bar for each element", plot_command},
    {"plot", "NAME[3, :, :][.FIELD] [hist] [FILE]", "a 2-D slice; FILE is .svg, .png, .pgm or text", plot_command},
    {"vars", "", "list the variables", vars_command},
    {"drop", "NAME...", "forget variables or declarations", drop_command},
    {"help", "[COMMAND]", "show this", help_command},
    {"quit", "", "end the session, as Ctrl-D does", quit_command},
};

constexpr std::pair<std::string_view, std::string_view> short_names[] = {
    {"q", "quit"}, {"exit", "quit"}, {"h", "help"}, {"?", "help"}, {"l", "load"}, {"r", "reload"}};

const CommandEntry* find_command(std::string_view name) {
    const auto* brief = std::ranges::find(short_names, name, [](const auto& entry) { return entry.first; });
    const auto* found =
        std::ranges::find(command_table, brief == std::end(short_names) ? name : brief->second, &CommandEntry::name);
    return found == std::end(command_table) ? nullptr : found;
}

const CommandEntry& require_command(std::string_view name) {
    if (const CommandEntry* command = find_command(name)) return *command;
    const std::string typed = fmt::format(":{}", name);
    throw UsageError(
        fmt::format("there is no command '{}'; {}", typed, known_names_hint(typed, command_names(), "commands")));
}

/// The name, which is a part of the text.
std::string_view name_in(std::string_view text) {
    text.remove_prefix(text.find(':') + 1);
    return text.substr(0, text.find_first_of(" \t\r\n;\"'"));
}

std::size_t end_of_name(std::string_view text) { return text.find(':') + 1 + name_in(text).size(); }

void help_command(Session& /*session*/, const CommandLine& line) {
    const CommandWords words(line.rest());
    const std::string_view wanted =
        words.empty() ? "" : require_command(words[0].substr(words[0].starts_with(':') ? 1 : 0)).name;
    std::string text =
        words.empty()
            ? "Type Lay declarations and statements. An expression alone shows its value. Ctrl-C stops a kernel.\n"
            : "";
    for (const CommandEntry& command : command_table) {
        if (!wanted.empty() && command.name != wanted) continue;
        text += fmt::format("  {:<46}{}\n", fmt::format(":{} {}", command.name, command.arguments), command.help);
    }
    write_to_stdout(text);
}

}  // namespace

bool is_command(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    return first != std::string_view::npos && text[first] == ':';
}

std::optional<std::string_view> statement_in_command(std::string_view text) {
    const CommandEntry* command = find_command(name_in(text));
    if (command == nullptr || !command->takes_statement) return std::nullopt;
    return text.substr(end_of_name(text));
}

void run_command(Session& session, const TypedText& typed) {
    require_command(name_in(typed.text)).run(session, {typed, end_of_name(typed.text)});
}

std::vector<std::string> command_names() {
    std::vector<std::string> names;
    for (const CommandEntry& command : command_table) names.push_back(fmt::format(":{}", command.name));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

}  // namespace layc::driver::repl
