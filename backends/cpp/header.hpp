// The C++ header of a program: plain structs, containers, and a function for each kernel.
#pragma once

#include <string>

#include "backends/cpp/dispatch.hpp"
#include "ir/counters.hpp"
#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

struct HeaderOptions {
    ir::Target target = ir::Target::Scalar;
    /// May be nested, as in `a::b`. If empty it comes from the stem of the program's file.
    std::string name_space;
    /// For each kernel of an instrumented module.
    std::vector<ir::Counters> counters;
    /// For processors that lack the target, in the order of ir::cpu_targets.
    std::vector<TargetCode> fallbacks;
};

/// A GPU's threads cannot make lists grow.
enum class Caller { Host, Device };

/// Adds the Accessor functions through which containers reach their leaves, so that addresses are lowered once for
/// kernels and host alike. Call it between passes::choose_layouts and passes::compile.
void add_accessors(ir::Module& module, Caller caller = Caller::Host);

/// Adds the functions that lay::copy and views need, at the same point.
void add_copies(ir::Module& module);

/// Whether a header needs the runtime's support for them.
bool uses_lists(const ir::Module& module);

/// For a compiled module that has its accessors.
std::string print_header(const ir::Module& module, const HeaderOptions& options);

/// The header's records, constants, containers and copies, guarded so that a translation unit can have both. The module
/// is compiled for Target::Scalar, without its kernels' functions.
std::string print_shared_types(const ir::Module& module, const std::string& name_space);

/// The header, and `extern "C" lay::EntryFunction lay_find_function(const char* name)`, which gives any Entry function
/// by its name in the module, or null. Bytes stand in for extern types, so that it needs none of the user's headers.
std::string print_loadable_source(const ir::Module& module, const HeaderOptions& options);

}  // namespace layc::cpp
