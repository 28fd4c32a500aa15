#pragma once

#include <optional>

#include "frontend/syntax/syntax_errors.hpp"

namespace layc::frontend {

/// The message for a syntax error that is a habit from C, Python or Rust, saying how Lay spells it.
std::optional<std::string> explain_habit(const Tokens& tokens, const SyntaxError& error);

}  // namespace layc::frontend
