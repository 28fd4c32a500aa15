// From a cell's text to a value.
#pragma once

#include "formats/scalars.hpp"

namespace layc::formats {

/// `text` has no blanks around it.
Fitted fit_text(std::string_view text, const Column& column);

/// Whether a column of some type takes this text.
bool is_value(std::string_view text);
/// Whether it is a word such as `NA`.
bool means_missing(std::string_view text);

}  // namespace layc::formats
