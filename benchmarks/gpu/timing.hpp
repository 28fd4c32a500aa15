#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

inline constexpr int rounds = 9;

/// The work must have ended on the GPU when it returns.
template <class Work>
double best_of_rounds(Work work) {
    double best = HUGE_VAL;
    for (int round = 0; round < rounds; ++round) {
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}
