// What SVG pictures and HTML pages are both made of.
#pragma once

#include <string>
#include <string_view>

namespace layc::reports {

/// Safe between tags and in a quoted attribute. Whatever XML forbids, or is not UTF-8, becomes U+FFFD.
std::string escape_markup(std::string_view text);

/// From pale to dark red for a warmth above 0 and up to 1, and grey for 0.
std::string heat_colour(double warmth);
/// For text on that colour.
std::string_view ink_on_heat(double warmth);

/// As `4.2 MB`, in powers of ten.
std::string bytes_text(double bytes);

}  // namespace layc::reports
