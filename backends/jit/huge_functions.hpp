#pragma once

#include <memory>

namespace llvm {
class Module;
}

namespace layc::jit {

/// Moves to a module of their own the functions for which LLVM's register allocator or scheduler, whose times grow
/// quadratically, would take minutes. Null if there are none.
std::unique_ptr<llvm::Module> extract_huge_functions(llvm::Module& module);

}  // namespace layc::jit
