#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/formats.hpp"

namespace layc::driver {

/// The path that means stdout.
inline constexpr std::string_view standard_output = "-";

/// Throws if one file is named for two outputs, or is among the program's `sources`.
void check_distinct_outputs(const std::vector<std::string>& paths, const std::vector<std::string>& sources);

/// To stdout at once, or to a file at its commit.
void write_output(const std::string& path, const formats::ArrayView& array, formats::OutputFiles& files);

/// Writes and flushes. Throws if this text, or any before it, did not arrive.
void write_to_stdout(std::string_view text);

}  // namespace layc::driver
