// All that the rest needs of Clang, whose headers only the files in clang/ include.
#pragma once

#include <functional>

#include "migrate/options.hpp"
#include "migrate/parse/program.hpp"

namespace layc::migrate {

/// One file under one configuration.
struct Unit {
    FileId source = none;
    std::string folder;
    Words flags;
    /// Texts to parse in place of the files'. Each has its file's length, so that offsets agree.
    std::map<FileId, std::string> overlays;
    bool skips_missing_headers = false;
};

struct ParseResult {
    /// Clang's messages; empty if the unit compiles.
    std::string errors;
    /// For each of the program's files that was read, its active branches, with -1 for the text outside all.
    std::map<FileId, std::set<int>> active_branches;
};

/// Parses the units side by side. With a program, adds what they hold to it, in their order.
std::vector<ParseResult> parse_units(const std::vector<Unit>& units, Files& files, Program* program);

struct CompileCommand {
    std::string source;
    std::string folder;
    Words flags;
};

/// The entries of a build folder's compile_commands.json. Their flags are the whole command.
std::vector<CompileCommand> read_compile_commands(const std::string& build_folder);

/// Splits flags as a shell does.
Words split_flags(const std::string& text);

/// Clang's parser and the walks over its trees recurse as deeply as the program nests.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace layc::migrate
