// Values, arrays and the list of variables, short enough for a screen.
#pragma once

#include "driver/repl/compiler.hpp"

namespace layc::driver::repl {

/// As `layc run` prints a result.
std::string value_text(const Value& value);

/// A table of its first and last elements.
std::string array_text(const Variable& array, const formats::ArrayView& view);

/// A line for each.
std::string variables_text(const Variables& variables, const Compiler& compiler);

}  // namespace layc::driver::repl
