// The instruction sets of x86-64: what each needs, and whether the processor and its operating system offer that.
#ifndef LAY_SIMD_X86_HPP
#define LAY_SIMD_X86_HPP

#include "lay/simd/target.hpp"

#define LAY_BEGIN_AVX2 LAY_BEGIN_TARGET("avx2,fma,f16c,bmi,bmi2,popcnt")
#define LAY_BEGIN_AVX512 LAY_BEGIN_TARGET("avx2,fma,f16c,bmi,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")

// These are internal, so that the linker cannot pick a copy that was itself built for a newer processor.
namespace lay::simd {

/// Not every compiler's __builtin_cpu_supports knows F16C.
[[maybe_unused]] static bool has_f16c() {
    unsigned leaf = 1, ebx = 0, ecx = 0, edx = 0;
    __asm__("cpuid" : "+a"(leaf), "=b"(ebx), "+c"(ecx), "=d"(edx));
    return (ecx >> 29 & 1) != 0;
}

namespace avx2 {
[[maybe_unused]] static bool is_supported() {
    static const bool answer = (__builtin_cpu_init(), __builtin_cpu_supports("avx2")) &&
                               __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") && has_f16c();
    return answer;
}
}  // namespace avx2

namespace avx512 {
[[maybe_unused]] static bool is_supported() {
    return avx2::is_supported() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}
}  // namespace avx512

}  // namespace lay::simd

#endif
