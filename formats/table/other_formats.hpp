#pragma once

#include "formats/files.hpp"

namespace layc::formats {

/// Throws an Error that says what else the file is, where its first bytes show that it is no table.
void check_is_text(const InputFile& file);

}  // namespace layc::formats
