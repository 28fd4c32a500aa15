#include "backends/jit/jit.hpp"

namespace layc::jit {

bool can_run(ir::Target target) {
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                          __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return target == ir::Target::Scalar ||
           (has_avx2 && (target == ir::Target::Avx2 || (target == ir::Target::Avx512 && has_avx512)));
}

ir::Target native_target() {
    return can_run(ir::Target::Avx512) ? ir::Target::Avx512
           : can_run(ir::Target::Avx2) ? ir::Target::Avx2
                                       : ir::Target::Scalar;
}

}  // namespace layc::jit
