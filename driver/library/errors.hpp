#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace layc::driver {

/// A fault in a value or the surroundings. The message has no prefix. A data file's faults are formats::Error.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A request that is wrong whatever its values are: an unknown name, or a missing argument.
struct UsageError : Error {
    using Error::Error;
};

/// One error or warning, in parts. The file is empty where it has no place.
struct Finding {
    bool is_error = true;
    std::string file;
    int line = 0;
    int column = 0;
    std::string message;
    /// All of it, with its notes, ready to show.
    std::string text;
};

/// A fault with a place in a file. The message is ready to show, from `file:line:` to the last newline.
struct LocatedError : Error {
    explicit LocatedError(const std::string& text, std::vector<Finding> parts = {})
        : Error(text), findings(std::move(parts)) {}

    std::vector<Finding> findings;
};

/// How to end a message about an unknown name: with the nearest known one, or else with a list of the `plural`.
std::string known_names_hint(std::string_view name, const std::vector<std::string>& known, std::string_view plural);

/// Separated by commas, and cut short if there are many.
std::string listed(const std::vector<std::string>& names);

/// The C library's words for an `errno`.
std::string system_message(int code);

}  // namespace layc::driver
