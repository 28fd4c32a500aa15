// Refuses what ANTLR must not see: it throws on bad UTF-8, and recurses without limit.
#pragma once

#include "frontend/syntax/token.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

/// Whether the text is UTF-8 without NUL bytes. Reports the first fault.
bool screen_text(std::string_view text, std::uint32_t file, Diagnostics& diagnostics);
/// Whether the tokens nest no deeper than the limit. Reports the first fault.
bool screen_nesting(const Tokens& tokens, Diagnostics& diagnostics);

}  // namespace layc::frontend
