#pragma once

#include "driver/repl/words.hpp"
#include "driver/repl/workspace.hpp"

namespace layc::driver::repl {

struct Session {
    Workspace workspace;
    /// What `:reload` reads, in order: those that have loaded, and perhaps the latest that has not.
    std::vector<std::string> loaded_paths;
    std::optional<std::string> failed_path;
    bool has_ended = false;
};

/// An input that starts with `:`.
struct CommandLine {
    const TypedText& typed;
    /// The byte after the command's name.
    std::size_t begin = 0;

    std::string_view rest() const { return std::string_view(typed.text).substr(begin); }
};

bool is_command(std::string_view text);
/// What follows the name, if the command takes a statement.
std::optional<std::string_view> statement_in_command(std::string_view text);
void run_command(Session& session, const TypedText& typed);
/// With their colons.
std::vector<std::string> command_names();

// source_commands.cpp
void load_files(Session& session, const std::vector<std::string>& paths, bool is_strict = false);
void load_command(Session& session, const CommandLine& line);
void reload_command(Session& session, const CommandLine& line);
void drop_command(Session& session, const CommandLine& line);

// data_commands.cpp
void read_command(Session& session, const CommandLine& line);
void write_command(Session& session, const CommandLine& line);

// plot_command.cpp
void plot_command(Session& session, const CommandLine& line);

// code_commands.cpp
void time_command(Session& session, const CommandLine& line);
void profile_command(Session& session, const CommandLine& line);
void tune_command(Session& session, const CommandLine& line);
void explain_command(Session& session, const CommandLine& line);
void asm_command(Session& session, const CommandLine& line);

}  // namespace layc::driver::repl
