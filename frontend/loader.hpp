#pragma once

#include <cstdio>

#include "frontend/frontend.hpp"
#include "frontend/syntax/ast.hpp"

namespace layc::frontend {

/// The syntax of everything that a request names.
struct Program {
    /// Those of an imported file come before its importer's.
    std::vector<ast::Declaration> declarations;
    std::vector<ast::Layout> layouts;
    /// From the command line. Later ones win.
    std::vector<ast::Layout> replacement_layouts;
    std::vector<ast::Binding> definitions;
    std::vector<std::string> paths;
    std::vector<std::string> unreadable_paths;
    /// Some of it could not be read, so an unknown name may be no mistake.
    bool is_incomplete = false;
};

Program load_program(const Request& request, Sources& sources, Diagnostics& diagnostics);
/// A file that is parsed already, with what it imports.
Program load_imports(const std::string& path, ast::File file, Sources& sources, Diagnostics& diagnostics);

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// The bytes of a file, or of a stream, which is null if it could not be opened. Reading stops soon past the limit.
std::optional<std::string> read_source(const std::string& path, Location wanted_at, Diagnostics& diagnostics);
std::optional<std::string> read_source(std::FILE* stream, const std::string& name, Location wanted_at,
                                       Diagnostics& diagnostics);
/// Adds those bytes as the parser takes them, unless there are too many.
std::optional<std::uint32_t> add_source(const std::string& path, std::string text, Location wanted_at, Sources& sources,
                                        Diagnostics& diagnostics);

}  // namespace layc::frontend
