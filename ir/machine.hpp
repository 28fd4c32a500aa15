#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace layc::ir {

enum class Target { Scalar, Avx2, Avx512, Cuda };

/// What passes know of the processor that code is for.
struct Machine {
    Target target = Target::Scalar;
    /// In bytes: of one core, from the nearest level on.
    std::array<std::int64_t, 3> caches = {32 << 10, 512 << 10, 16 << 20};
    std::int64_t cache_line = 64;
    /// Whether a core fills memory faster with stores that bypass the cache than with prefetched ordinary ones.
    bool streams_fast = true;

    /// The 32-bit lanes of a register, which holds half as many 64-bit ones; 1 without vectors.
    int lanes() const { return target == Target::Avx512 ? 16 : target == Target::Avx2 ? 8 : 1; }
    int vector_registers() const { return target == Target::Avx512 ? 32 : 16; }
    bool has_fma() const { return target != Target::Scalar; }
    /// Whether masked stores and scatters are about as cheap as loads and gathers.
    bool has_mask_registers() const { return target == Target::Avx512; }
};

/// As `--target` spells it.
constexpr std::string_view name_of(Target target) {
    if (target == Target::Cuda) return "cuda";
    return target == Target::Avx512 ? "avx512" : target == Target::Avx2 ? "avx2" : "scalar";
}

}  // namespace layc::ir
