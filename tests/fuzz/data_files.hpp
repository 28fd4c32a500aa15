#pragma once

#include "formats/formats.hpp"

namespace layc::fuzz {

/// Scalars, a fixed array, and records with limits, defaults and an enum.
std::vector<formats::Schema> schemas_of_rank(int rank);

/// Reads the bytes as a file with this ending into each kind of array, and tells whether any takes them. What is read
/// must keep to its limits, and be the same once it is written and read again.
bool reads_as_any(std::string_view ending, std::string_view bytes, const std::vector<formats::Schema>& schemas);

}  // namespace layc::fuzz
