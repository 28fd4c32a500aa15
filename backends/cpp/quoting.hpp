// Puts any bytes into C++ source so that they stay text.
#pragma once

#include <string>
#include <string_view>

namespace layc::cpp {

/// Printable ASCII that stands for these bytes between double quotes. It is also safe inside a `//` comment, as long
/// as something follows it on the line.
std::string escaped(std::string_view text);

/// A `///` line for each line of the text, which must be UTF-8. Nothing in them can end or extend a comment.
std::string doc_comment(std::string_view text, std::string_view indent = "");

}  // namespace layc::cpp
