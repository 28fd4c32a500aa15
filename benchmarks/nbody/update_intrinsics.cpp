// The update by hand, on REGISTERS vectors at a time. With EXACT it takes a root and divides, and gives Lay's bits
// unless the compiler contracts; without, it corrects the cube of the processor's estimate.
#include <immintrin.h>

#include "nbody/peer.hpp"

namespace {

#ifdef __AVX512F__
using Vector = __m512;
Vector splat(float value) { return _mm512_set1_ps(value); }
Vector root(Vector value) { return _mm512_sqrt_ps(value); }

Vector estimated_pull(Vector r2, float mass) {
    const Vector estimate = _mm512_rsqrt14_ps(r2);
    const Vector square = estimate * estimate;
    return (estimate * (mass * (-1.5F * dt))) * square * _mm512_fmsub_ps(r2, square, splat(5.0F / 3));
}
#else
using Vector = __m256;
Vector splat(float value) { return _mm256_set1_ps(value); }
Vector root(Vector value) { return _mm256_sqrt_ps(value); }

/// This estimate has only 11 good bits, so the correction is of the second order.
Vector estimated_pull(Vector r2, float mass) {
    const Vector estimate = _mm256_rsqrt_ps(r2);
    const Vector square = estimate * estimate;
    const Vector linear = _mm256_fmsub_ps(r2, square, splat(1.4F));
    return (estimate * (mass * (1.875F * dt))) * square * _mm256_fmadd_ps(linear, linear, splat(28.0F / 75));
}
#endif

constexpr int lanes = sizeof(Vector) / sizeof(float);

Vector& at(float* column, long index) { return *reinterpret_cast<Vector*>(column + index); }

struct Vectors {
    Vector x, y, z;
};

}  // namespace

void kernel(float* __restrict x, float* __restrict y, float* __restrict z, float* __restrict vx, float* __restrict vy,
            float* __restrict vz, const float* __restrict mass, int count) {
    for (long first = 0; first < count; first += REGISTERS * lanes) {
        Vectors own[REGISTERS];
        Vectors velocity[REGISTERS];
        for (long part = 0, index = first; part < REGISTERS; ++part, index += lanes) {
            own[part] = {at(x, index), at(y, index), at(z, index)};
            velocity[part] = {at(vx, index), at(vy, index), at(vz, index)};
        }
        for (long other = 0; other < count; ++other) {
#pragma GCC unroll 4
            for (int part = 0; part < REGISTERS; ++part) {
                const Vectors d{x[other] - own[part].x, y[other] - own[part].y, z[other] - own[part].z};
                const Vector r2 =
                    EXACT ? eps2 + (d.x * d.x + d.y * d.y + d.z * d.z) : eps2 + d.x * d.x + d.y * d.y + d.z * d.z;
                const Vector pull =
                    EXACT ? mass[other] * dt * (splat(1) / root(r2 * r2 * r2)) : estimated_pull(r2, mass[other]);
                velocity[part].x += d.x * pull;
                velocity[part].y += d.y * pull;
                velocity[part].z += d.z * pull;
            }
        }
        for (long part = 0, index = first; part < REGISTERS; ++part, index += lanes) {
            at(vx, index) = velocity[part].x;
            at(vy, index) = velocity[part].y;
            at(vz, index) = velocity[part].z;
        }
    }
}
