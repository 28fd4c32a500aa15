// Threads come from OpenMP where the translation unit is built with it. The functions have internal linkage, so that
// one program can mix units built with and without.
#ifndef LAY_THREADS_HPP
#define LAY_THREADS_HPP

#include <cstdint>

#include "lay/context.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace lay {

#ifdef _OPENMP

[[maybe_unused]] static bool run_with_openmp(Context& outer, const Job& job) {
    std::int64_t next_chunk = 0;
    std::int64_t failed_chunk = job.chunks;
    Gate gate;
    const auto run = [&](std::int64_t chunk, std::int64_t worker) {
        if (chunk >= __atomic_load_n(&failed_chunk, __ATOMIC_RELAXED)) return false;
        Context inner;
        inner.gate = &gate;
        gate.enter();
        const bool succeeded = job.body(&inner, job.captures, chunk, worker);
        gate.leave();
        if (succeeded) return true;
#pragma omp critical(lay_failure)
        if (chunk < __atomic_load_n(&failed_chunk, __ATOMIC_RELAXED)) {
            __atomic_store_n(&failed_chunk, chunk, __ATOMIC_RELAXED);
            outer.error = inner.error;
        }
        return false;
    };
    // The team keeps its size from loop to loop: OpenMP runtimes end and restart threads when it changes.
#pragma omp parallel for schedule(static, 1) num_threads(static_cast<int>(outer.threads))
    for (std::int64_t worker = 0; worker < job.workers; ++worker) {
        if (job.ordered) {
            const std::int64_t end = job.chunks * (worker + 1) / job.workers;
            for (std::int64_t chunk = job.chunks * worker / job.workers; chunk < end && run(chunk, worker);) ++chunk;
        } else {
            while (run(__atomic_fetch_add(&next_chunk, 1, __ATOMIC_RELAXED), worker)) {
            }
        }
    }
    return failed_chunk == job.chunks;
}

/// Lets the context's parallel loops use this many threads, or with 0 as many as OpenMP offers here.
[[maybe_unused]] static void use_threads(Context& context, int threads = 0) {
    context.run_on_threads = run_with_openmp;
    context.threads = threads > 0 ? threads : omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
}

#else

[[maybe_unused]] static void use_threads(Context& /*context*/, int /*threads*/ = 0) {}

#endif

}  // namespace lay

#endif
