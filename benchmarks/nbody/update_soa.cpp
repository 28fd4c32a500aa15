// Plain C++ for fast-math flags, arranged so that both compilers vectorize over the outer loop, BLOCK bodies at a time.
#include <cmath>

#include "nbody/peer.hpp"

void kernel(float* __restrict x, float* __restrict y, float* __restrict z, float* __restrict vx, float* __restrict vy,
            float* __restrict vz, const float* __restrict mass, int count) {
#pragma omp parallel for schedule(dynamic, 4)
    for (long first = 0; first < count; first += BLOCK) {
        float own[3][BLOCK];
        float velocity[3][BLOCK];
        for (int lane = 0; lane < BLOCK; ++lane) {
            own[0][lane] = x[first + lane];
            own[1][lane] = y[first + lane];
            own[2][lane] = z[first + lane];
            velocity[0][lane] = vx[first + lane];
            velocity[1][lane] = vy[first + lane];
            velocity[2][lane] = vz[first + lane];
        }
        for (long other = 0; other < count; ++other) {
            const float position[3] = {x[other], y[other], z[other]};
            const float pull = mass[other] * dt;
#pragma omp simd
            for (int lane = 0; lane < BLOCK; ++lane) {
                const float dx = position[0] - own[0][lane];
                const float dy = position[1] - own[1][lane];
                const float dz = position[2] - own[2][lane];
                const float r2 = eps2 + dx * dx + dy * dy + dz * dz;
                const float scale = pull * (1 / std::sqrt(r2 * r2 * r2));
                velocity[0][lane] += dx * scale;
                velocity[1][lane] += dy * scale;
                velocity[2][lane] += dz * scale;
            }
        }
        for (int lane = 0; lane < BLOCK; ++lane) {
            vx[first + lane] = velocity[0][lane];
            vy[first + lane] = velocity[1][lane];
            vz[first + lane] = velocity[2][lane];
        }
    }
}
