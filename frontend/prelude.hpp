#pragma once

#include <string_view>

namespace layc::frontend {

/// The text of prelude.lay, which implements the math functions.
std::string_view prelude_text();

}  // namespace layc::frontend
