#include "backends/jit/optimize.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace layc::jit {
namespace {

constexpr const char* pipeline =
    "function(simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg)";

/// The integer vector that holds this mask in a register, or null if the type is no such mask.
llvm::Type* register_of_mask(llvm::Type* type, unsigned register_lanes) {
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    if (vector == nullptr || !vector->getElementType()->isIntegerTy(1)) return nullptr;
    const unsigned lanes = vector->getNumElements();
    if (lanes != register_lanes && 2 * lanes != register_lanes) return nullptr;
    return vector->getWithNewBitWidth(32 * register_lanes / lanes);
}

/// Without mask registers, LLVM packs a vector of bools into a smaller register wherever it crosses from one block to
/// another, and unpacks it again. Carrying it as the integer vector that comparisons give costs nothing.
void widen_masks_between_blocks(llvm::Function& function, unsigned lanes) {
    std::vector<llvm::Instruction*> masks;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (register_of_mask(instruction.getType(), lanes) != nullptr) masks.push_back(&instruction);
    }
    llvm::IRBuilder<> builder(function.getContext());
    for (llvm::Instruction*& mask : masks) {
        auto* narrow = llvm::dyn_cast<llvm::PHINode>(mask);
        if (narrow == nullptr) continue;
        builder.SetInsertPoint(narrow);
        llvm::PHINode* wide =
            builder.CreatePHI(register_of_mask(mask->getType(), lanes), narrow->getNumIncomingValues());
        for (llvm::BasicBlock* from : narrow->blocks()) {
            builder.SetInsertPoint(from->getTerminator());
            wide->addIncoming(wide->getBasicBlockIndex(from) >= 0
                                  ? wide->getIncomingValueForBlock(from)
                                  : builder.CreateSExt(narrow->getIncomingValueForBlock(from), wide->getType()),
                              from);
        }
        builder.SetInsertPoint(narrow->getParent()->getFirstInsertionPt());
        mask = llvm::cast<llvm::Instruction>(builder.CreateIsNeg(wide));
        narrow->replaceAllUsesWith(mask);
        narrow->eraseFromParent();
    }
    for (llvm::Instruction* mask : masks) {
        llvm::Value* wide = nullptr;
        for (llvm::Use& use : llvm::make_early_inc_range(mask->uses())) {
            auto* user = llvm::cast<llvm::Instruction>(use.getUser());
            if (user->getParent() == mask->getParent()) continue;
            builder.SetInsertPoint(mask->getNextNode());
            if (wide == nullptr) wide = builder.CreateSExt(mask, register_of_mask(mask->getType(), lanes));
            builder.SetInsertPoint(user);
            use.set(builder.CreateIsNeg(wide));
        }
    }
}

}  // namespace

void optimize(llvm::Module& module, llvm::TargetMachine& machine, ir::Target target) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graphs;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder(&machine);
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graphs, modules);

    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(module, modules);
    const ir::InstructionSet& set = instruction_set(target);
    if (set.lanes == 1 || set.has_mask_registers) return;
    for (llvm::Function& function : module) widen_masks_between_blocks(function, set.lanes);
}

}  // namespace layc::jit
