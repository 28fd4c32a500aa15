// The formatter behind `layc fmt`. docs/editors.md describes its style.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostics.hpp"

namespace layc::frontend {

/// The same tokens and comments with standard white space, or nothing after an error, which is reported. Needs as deep
/// a stack as the parser does.
std::optional<std::string> format_source(const std::string& path, std::string text, Sources& sources,
                                         Diagnostics& diagnostics);

}  // namespace layc::frontend
