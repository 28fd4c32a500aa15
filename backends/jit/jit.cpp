#include "backends/jit/jit.hpp"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <lay/cuda/device.hpp>
#include <lay/routines.hpp>
#include <unordered_map>

#include "backends/jit/huge_functions.hpp"
#include "backends/jit/optimize.hpp"
#include "backends/jit/translate.hpp"
#include "support/diagnostics.hpp"

namespace layc::jit {
namespace {

namespace orc = llvm::orc;

void require(llvm::Error error) {
    if (error) throw InternalError("LLVM: " + llvm::toString(std::move(error)));
}

template <class Result>
Result require(llvm::Expected<Result> result) {
    require(result.takeError());
    return std::move(*result);
}

llvm::Triple triple_of(ir::Architecture architecture) {
    llvm::Triple triple(llvm::sys::getProcessTriple());
    if (architecture == ir::Architecture::Any || architecture == native_architecture()) {
        [[maybe_unused]] static const bool has_native = [] {
            llvm::InitializeNativeTarget();
            return llvm::InitializeNativeTargetAsmPrinter();
        }();
        return triple;
    }
    [[maybe_unused]] static const bool has_all = [] {
        llvm::InitializeAllTargetInfos(), llvm::InitializeAllTargets(), llvm::InitializeAllTargetMCs();
        return llvm::InitializeAllAsmPrinters(), true;
    }();
    triple.setArch(architecture == ir::Architecture::Arm ? llvm::Triple::aarch64 : llvm::Triple::x86_64);
    return triple;
}

orc::JITTargetMachineBuilder describe(ir::Target target) {
    const ir::InstructionSet& set = instruction_set(target);
    orc::JITTargetMachineBuilder machine{triple_of(set.architecture)};
    machine.setCPU(machine.getTargetTriple().isX86() ? "x86-64" : "generic");
    machine.addFeatures(llvm::SubtargetFeatures(set.features).getFeatures());
    // Without fast-gather, LLVM makes a branch of each lane of a masked gather.
    if (set.architecture == ir::Architecture::X86) machine.getFeatures().AddFeature("fast-gather");
    machine.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
    machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
    return machine;
}

/// The optimized LLVM IR of a module, and the machine that it is for.
struct Compilation {
    std::unique_ptr<llvm::TargetMachine> machine;
    llvm::LLVMContext context;
    llvm::Module module{"lay", context};

    Compilation(const ir::Module& source, ir::Target target)
        : machine(require(describe(target).createTargetMachine())) {
        module.setTargetTriple(machine->getTargetTriple().str());
        module.setDataLayout(machine->createDataLayout());
        translate(source, target, module);
        const llvm::StringRef tuning = can_run(target) ? llvm::sys::getHostCPUName() : "generic";
        for (llvm::Function& function : module) {
            if (function.isDeclaration()) continue;
            function.addFnAttr("target-cpu", machine->getTargetCPU());
            function.addFnAttr("target-features", machine->getTargetFeatureString());
            function.addFnAttr("tune-cpu", tuning);
            if (target == ir::Target::Avx512) function.addFnAttr("prefer-vector-width", "512");
        }
        std::string problems;
        llvm::raw_string_ostream stream(problems);
        if (llvm::verifyModule(module, &stream)) throw InternalError("invalid LLVM IR: " + problems);
        optimize(module, *machine, target);
    }

    /// One file, and another without optimization for any huge functions.
    std::vector<llvm::SmallString<0>> emit(llvm::CodeGenFileType kind) {
        const std::unique_ptr<llvm::Module> huge = extract_huge_functions(module);
        std::vector<llvm::SmallString<0>> files;
        files.push_back(emit(module, kind));
        machine->setOptLevel(llvm::CodeGenOptLevel::None);
        if (huge) files.push_back(emit(*huge, kind));
        return files;
    }

    llvm::SmallString<0> emit(llvm::Module& part, llvm::CodeGenFileType kind) {
        llvm::SmallString<0> bytes;
        llvm::raw_svector_ostream stream(bytes);
        llvm::legacy::PassManager passes;
        if (machine->addPassesToEmitFile(passes, stream, nullptr, kind)) throw InternalError("LLVM cannot emit code");
        passes.run(part);
        return bytes;
    }
};

orc::SymbolMap routine_symbols(orc::LLJIT& jit) {
    orc::SymbolMap symbols;
    const auto add = [&](ir::Routine routine, auto* function) {
        symbols[jit.mangleAndIntern(symbol_of(routine))] = {orc::ExecutorAddr::fromPtr(function),
                                                            llvm::JITSymbolFlags::Callable};
    };
    add(ir::Routine::Allocate, lay::routines::allocate);
    add(ir::Routine::Resize, lay::routines::resize);
    add(ir::Routine::Release, lay::routines::release);
    add(ir::Routine::Swap, lay::routines::swap);
    add(ir::Routine::Take, lay::routines::take);
    add(ir::Routine::Renew, lay::routines::renew);
    add(ir::Routine::Temporaries, lay::routines::temporaries);
    add(ir::Routine::Scratch, lay::routines::scratch);
    add(ir::Routine::Workers, lay::routines::workers);
    add(ir::Routine::RunChunks, lay::routines::run_chunks);
    add(ir::Routine::Launch, lay::routines::launch);
    add(ir::Routine::Transfer, lay::routines::transfer);
    add(ir::Routine::Synchronize, lay::routines::synchronize);
    add(ir::Routine::AskRanks, lay::routines::ask_ranks);
    add(ir::Routine::RankArray, lay::routines::rank_array);
    add(ir::Routine::Print, lay::routines::print);
    add(ir::Routine::Fail, lay::routines::fail);
    add(ir::Routine::MergeWord, lay::routines::merge_word);
    return symbols;
}

class Jit final : public Executable {
public:
    Jit(const ir::Module& module, ir::Target target)
        : jit_(require(orc::LLJITBuilder()
                           .setJITTargetMachineBuilder(describe(target))
                           .setPlatformSetUp(orc::setUpInactivePlatform)
                           .create())) {
        require(jit_->getMainJITDylib().define(orc::absoluteSymbols(routine_symbols(*jit_))));
        for (const auto& object : Compilation(module, target).emit(llvm::CodeGenFileType::ObjectFile))
            require(jit_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
        for (const ir::Function& function : module.functions) {
            if (function.kind != ir::Function::Kind::Entry) continue;
            entries_[function.name] = require(jit_->lookup(symbol_of(function.name))).toPtr<lay::EntryFunction>();
        }
    }

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        const auto found = entries_.find(function);
        if (found == entries_.end()) throw InternalError("the module has no entry named " + function);
        return found->second(&context, arguments);
    }

private:
    std::unique_ptr<orc::LLJIT> jit_;
    std::unordered_map<std::string, lay::EntryFunction> entries_;
};

}  // namespace

std::unique_ptr<Executable> load(const ir::Module& module, ir::Target target) {
    if (!can_run(target)) throw InternalError("this processor cannot run " + std::string(name_of(target)));
    return std::make_unique<Jit>(module, target);
}

std::string llvm_text(const ir::Module& module, ir::Target target) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    Compilation(module, target).module.print(stream, nullptr);
    return text;
}

std::string assembly(const ir::Module& module, ir::Target target) {
    std::string text;
    for (const auto& file : Compilation(module, target).emit(llvm::CodeGenFileType::AssemblyFile)) text += file.str();
    return text;
}

}  // namespace layc::jit
