// Timing work on the GPU, and reporting it beside a peer's.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

#include "lay/cuda/arrays.hpp"
#include "timing.hpp"

inline void check(cudaError_t result) {
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

template <class Work>
double best_seconds(Work work) {
    return best_of_rounds([&] {
        work();
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
    });
}

inline void report(const char* name, double ours, const char* peer, double theirs, double goal, bool agrees) {
    if (!agrees) throw std::runtime_error(std::string(name) + " gives a wrong result");
    std::printf("%-14s %9.3f ms   %-24s %9.3f ms   %5.2fx (goal %.2fx)\n", name, 1e3 * ours, peer, 1e3 * theirs,
                theirs / ours, goal);
}

/// For a copy that reads and writes this many bytes in all.
inline double copy_seconds(std::size_t bytes) {
    lay::cuda::Buffer<char> from(bytes / 2);
    lay::cuda::Buffer<char> to(bytes / 2);
    return best_seconds([&] { check(cudaMemcpy(to.data(), from.data(), to.size(), cudaMemcpyDeviceToDevice)); });
}
