#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "backends/jit/jit.hpp"

namespace layc::jit {

ir::Architecture native_architecture() {
    return llvm::Triple(llvm::sys::getProcessTriple()).isAArch64() ? ir::Architecture::Arm : ir::Architecture::X86;
}

bool can_run(ir::Target target) {
    static const llvm::StringMap<bool> offered = llvm::sys::getHostCPUFeatures();
    const ir::InstructionSet& set = instruction_set(target);
    if (set.architecture != native_architecture()) return target == ir::Target::Scalar;
    llvm::SmallVector<llvm::StringRef> needed;
    llvm::SplitString(set.features, needed, ",");
    return std::ranges::all_of(needed, [](llvm::StringRef feature) { return offered.lookup(feature); });
}

ir::Target native_target() { return *std::ranges::find_if(ir::cpu_targets(), can_run); }

}  // namespace layc::jit
