#include "ir/machine.hpp"

#include <algorithm>

namespace layc::ir {
namespace {

/// The widest first, and the GPU last.
constexpr InstructionSet instruction_sets[] = {
    {.target = Target::Avx512,
     .name = "avx512",
     .architecture = Architecture::X86,
     .features = "avx2,fma,f16c,bmi,bmi2,popcnt,evex512,avx512f,avx512dq,avx512bw,avx512vl",
     .lanes = 16,
     .vector_registers = 32,
     .inverse_root_bits = 14,
     .has_fma = true,
     .has_masked_accesses = true,
     .has_mask_registers = true,
     .has_two_source_permutes = true,
     .converts_long_integers = true,
     .has_streaming_stores = true},
    {.target = Target::Avx2,
     .name = "avx2",
     .architecture = Architecture::X86,
     .features = "avx2,fma,f16c,bmi,bmi2,popcnt",
     .lanes = 8,
     .inverse_root_bits = 11,
     .has_fma = true,
     .has_masked_accesses = true,
     .has_streaming_stores = true},
    {.target = Target::Neon,
     .name = "neon",
     .architecture = Architecture::Arm,
     .lanes = 4,
     .vector_registers = 32,
     .inverse_root_bits = 14,
     .has_fma = true,
     .has_two_source_permutes = true,
     .converts_long_integers = true},
    {.target = Target::Scalar, .name = "scalar"},
    {.target = Target::Cuda, .name = "cuda", .inverse_root_bits = 22, .has_fma = true},
};

}  // namespace

const InstructionSet& instruction_set(Target target) {
    return *std::ranges::find(instruction_sets, target, &InstructionSet::target);
}

std::span<const Target> cpu_targets() {
    static constexpr auto targets = [] {
        std::array<Target, std::size(instruction_sets) - 1> all{};
        for (std::size_t index = 0; index < all.size(); ++index) all[index] = instruction_sets[index].target;
        return all;
    }();
    return targets;
}

}  // namespace layc::ir
