#include "backends/jit/huge_functions.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace layc::jit {
namespace {

// The largest kernels among the examples have a tenth of these blocks, and a fifth of these instructions in one.
constexpr std::size_t most_blocks = 2000;
constexpr std::size_t longest_block = 10'000;

bool is_huge(const llvm::Function& function) {
    return function.size() > most_blocks ||
           llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.size() > longest_block; });
}

}  // namespace

std::unique_ptr<llvm::Module> extract_huge_functions(llvm::Module& module) {
    if (llvm::none_of(module, is_huge)) return nullptr;
    for (llvm::Function& function : module) {
        function.setLinkage(llvm::Function::ExternalLinkage);
        // The two objects may be loaded far apart.
        function.setDSOLocal(false);
    }
    llvm::ValueToValueMapTy copies;
    auto huge = llvm::CloneModule(module, copies, [](const llvm::GlobalValue* value) {
        const auto* function = llvm::dyn_cast<llvm::Function>(value);
        return function == nullptr || is_huge(*function);
    });
    for (llvm::Function& function : module) {
        if (is_huge(function)) function.deleteBody();
    }
    return huge;
}

}  // namespace layc::jit
