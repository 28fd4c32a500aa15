// Source text to syntax trees. Each function reports its own errors, and returns what it could read.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/outline.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);
/// Nothing if `parse_file` would report an error.
std::optional<Outline> parse_outline(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

/// Bytes of a source. The semicolon that would end them may be missing.
struct Stretch {
    std::uint32_t file = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
};

ast::File parse_declarations(const Sources& sources, Stretch stretch, Diagnostics& diagnostics);
ast::Statement parse_statement(const Sources& sources, Stretch stretch, Diagnostics& diagnostics);

/// `Name = options`, as `--layout` takes it.
std::optional<ast::Layout> parse_layout(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);
/// `NAME=VALUE`, as `-D` takes it.
std::optional<ast::Binding> parse_definition(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace layc::frontend
