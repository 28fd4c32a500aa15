#pragma once

#include <string_view>

namespace layc {

/// The bytes of the first character, or 0 if it is null, malformed, overlong, a surrogate or beyond Unicode.
std::size_t character_size(std::string_view text);

}  // namespace layc
