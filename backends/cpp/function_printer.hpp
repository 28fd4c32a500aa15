// Memory IR as C++ functions. The text names everything else from the global namespace, so it may sit in any other.
#pragma once

#include <string>

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// All of a definition but its body. The parameters of an Entry function are `context` and `arguments`.
std::string print_head(const ir::Function& function);

/// Every Entry and Chunk function under its identifier_of, as a lay::EntryFunction or lay::ChunkFunction with internal
/// linkage, compiled for the target whatever the user's flags are. The host's part of a module for CUDA is
/// printed for Target::Scalar, after its Device functions and <lay/cuda/device.hpp>.
std::string print_functions(const ir::Module& module, ir::Target target);

/// Every Accessor function under its own name, as an inline function that takes a `const lay::Array*` first,
/// needs no particular target and throws if it fails.
std::string print_accessors(const ir::Module& module);

}  // namespace layc::cpp
