#pragma once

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
    /// Some of it could not be read, so an unknown name may be no mistake.
    bool is_incomplete = false;
};

Program load_program(const Request& request, Sources& sources, Diagnostics& diagnostics);

}  // namespace layc::frontend
