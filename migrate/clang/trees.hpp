#pragma once

#include <clang/AST/ASTContext.h>

#include "migrate/clang/locator.hpp"

namespace layc::migrate {

/// Adds what one parse found in the program's own files. An expression with an error in it is left out whole.
void read_trees(const clang::ASTContext& context, Locator& locator, const Files& files, Program& program);

}  // namespace layc::migrate
