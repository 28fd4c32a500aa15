// Source text to syntax trees. Each function reports its own errors, and returns what it could read.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/outline.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);
/// Nothing if `parse_file` would report an error.
std::optional<Outline> parse_outline(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);
/// `Name = options`, as `--layout` takes it.
std::optional<ast::Layout> parse_layout(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);
/// `NAME=VALUE`, as `-D` takes it.
std::optional<ast::Binding> parse_definition(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace layc::frontend
