// Compiles memory IR in this process, with LLVM. It translates and decides nothing, and keeps every bit of a result.
#pragma once

#include <memory>
#include <string>

#include "backends/executable.hpp"
#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::jit {

/// Compiles every function now, for a target that `can_run`. LLVM fits vectors to its registers, so IR that was made
/// for any other target runs as well. A context's error lasts as long as the executable.
std::unique_ptr<Executable> load(const ir::Module& module, ir::Target target);

/// What `load` would compile, after LLVM's passes and as assembly. These two take any target.
std::string llvm_text(const ir::Module& module, ir::Target target);
std::string assembly(const ir::Module& module, ir::Target target);

ir::Architecture native_architecture();
/// The widest target that this processor runs.
ir::Target native_target();
bool can_run(ir::Target target);

}  // namespace layc::jit
