// The names in a line that is written for people, and need not be cut as the table's rows are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace layc::formats {

/// Any separator parts them. They lose a label before them all (`Columns:`), their numbers (`1:x`), their units
/// (`x [m]`) and their types (`x/D`).
std::vector<std::string> loose_names(std::string_view line);

}  // namespace layc::formats
