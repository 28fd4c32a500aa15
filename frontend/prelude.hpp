#pragma once

#include <deque>
#include <string_view>

#include "frontend/check/declarations.hpp"

namespace layc::frontend {

/// The text of prelude.lay, which implements the math functions.
std::string_view prelude_text();

/// Parses and checks just the declarations of the prelude that a program reaches, to keep start-up short.
class Prelude {
public:
    explicit Prelude(Workspace& workspace);

    const typed::Function& function(const std::string& name);

private:
    const ast::Declaration* parse(const std::string& name);

    Workspace& workspace_;
    ir::Module module_;
    std::deque<ast::File> pieces_;
    Declarations declarations_;
};

}  // namespace layc::frontend
