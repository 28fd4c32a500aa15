#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace layc::ir {

enum class Target { Scalar, Avx2, Avx512, Neon, Cuda };

enum class Architecture { Any, X86, Arm };

/// All that the compiler knows of an instruction set.
struct InstructionSet {
    Target target;
    /// As `--target` spells it, and the name of its header and namespace in lay/simd.
    std::string_view name;
    Architecture architecture = Architecture::Any;
    /// What it adds to its architecture, as LLVM names that.
    std::string_view features;
    /// The 32-bit lanes of a register, which holds half as many 64-bit ones; 1 without vectors.
    int lanes = 1;
    int vector_registers = 16;
    /// The good bits of RsqrtEstimate, or 0 if it has none.
    int inverse_root_bits = 0;
    bool has_fma = false;
    /// Without, an access under a mask goes lane by lane unless all lanes are live.
    bool has_masked_accesses = false;
    /// Whether masked stores and scatters are about as cheap as loads and gathers.
    bool has_mask_registers = false;
    /// Whether one instruction takes any lanes of two registers.
    bool has_two_source_permutes = false;
    /// Whether one instruction turns 64-bit integers into floats.
    bool converts_long_integers = false;
    bool has_streaming_stores = false;
};

const InstructionSet& instruction_set(Target target);

/// Every target but Cuda, the widest first.
std::span<const Target> cpu_targets();

inline std::string_view name_of(Target target) { return instruction_set(target).name; }

/// What passes know of the processor that code is for.
struct Machine {
    Target target = Target::Scalar;
    /// In bytes: of one core, from the nearest level on.
    std::array<std::int64_t, 3> caches = {32 << 10, 512 << 10, 16 << 20};
    std::int64_t cache_line = 64;
    /// Whether a core fills memory faster with stores that bypass the cache than with prefetched ordinary ones.
    bool streams_fast = true;

    const InstructionSet& set() const { return instruction_set(target); }
    int lanes() const { return set().lanes; }
    int vector_registers() const { return set().vector_registers; }
    bool has_fma() const { return set().has_fma; }
    bool has_mask_registers() const { return set().has_mask_registers; }
};

}  // namespace layc::ir
