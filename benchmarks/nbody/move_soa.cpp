#include "nbody/peer.hpp"

void kernel(float* __restrict x, float* __restrict y, float* __restrict z, float* __restrict vx, float* __restrict vy,
            float* __restrict vz, const float* __restrict /*mass*/, int count) {
    for (int index = 0; index < count; ++index) {
        x[index] += vx[index] * dt;
        y[index] += vy[index] * dt;
        z[index] += vz[index] * dt;
    }
}
