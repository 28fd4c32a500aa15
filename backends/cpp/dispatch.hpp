// A header's compiled functions for one or more targets, and the choice between those when the program runs.
#pragma once

#include <span>
#include <string>

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// A program as it was compiled for one target. Those of one header have the same layouts and Entry functions.
struct TargetCode {
    ir::Target target;
    const ir::Module* module;
};

/// As `--target` takes them.
std::string target_names(std::span<const TargetCode> variants);

/// The #include lines that the functions need, and an #error where none is for the compiler's architecture. They serve
/// the accessors too.
std::string print_includes(std::span<const TargetCode> variants);

/// Every Entry function under its identifier_of. It runs the first variant that the processor has, or else fails.
std::string print_dispatch(std::span<const TargetCode> variants);

/// A function of this name that tells which variant that is.
std::string print_target_query(std::span<const TargetCode> variants, const std::string& name);

}  // namespace layc::cpp
