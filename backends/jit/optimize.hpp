#pragma once

#include "ir/machine.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace layc::jit {

/// A short pipeline, because start-up time counts and the IR arrives cleaned and vectorized.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, ir::Target target);

}  // namespace layc::jit
