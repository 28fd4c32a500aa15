#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace layc::migrate {

using Words = std::vector<std::string>;

/// A fault in the user's program or files. The text is printed as it is.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

[[noreturn]] inline void fail(const std::string& message) { throw Failure("layc: error: " + message + "\n"); }

enum class Step : std::uint8_t { Struct, Functions, Variable, Allocation, Accesses };
enum class Output : std::uint8_t { Patch, InPlace, Report, Lay };

struct Options {
    std::string array;
    Words sources;
    Words flags;
    std::string build_folder;
    /// Each is a string of flags, to go after the common ones.
    Words configurations;
    Output output = Output::Patch;
    Step last_step = Step::Accesses;

    Words members;
    Words excepted;
    Words types;
    Words used_in;
    Words split;
    Words around;

    /// The index of the argument that is the size in bytes.
    std::map<std::string, int> allocators;
    Words deallocators;
    Words trusted;
};

/// The words are those after `migrate`. Their help is with layc's own, in driver/commands/command_line.cpp.
Options parse_options(const Words& words);

}  // namespace layc::migrate
