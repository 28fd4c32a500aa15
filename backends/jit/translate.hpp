#pragma once

#include <string>

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace llvm {
class Module;
}

namespace layc::jit {

/// The dots keep a kernel named `floor` apart from the C library, and from the runtime.
std::string symbol_of(const std::string& function_name);
std::string symbol_of(ir::Routine routine);

/// Adds an LLVM function for each function of memory IR, operation by operation. It sets no flag that would let LLVM
/// change a result: integers wrap, floats round as written, and pointers may go anywhere.
void translate(const ir::Module& module, ir::Target target, llvm::Module& into);

}  // namespace layc::jit
