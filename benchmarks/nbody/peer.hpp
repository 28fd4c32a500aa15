#pragma once

constexpr float dt = 0.0001F;
constexpr float eps2 = 0.01F;

/// Each peer defines this. The columns are aligned to 64 bytes, and the count is a multiple of 64.
extern "C" void kernel(float* __restrict x, float* __restrict y, float* __restrict z, float* __restrict vx,
                       float* __restrict vy, float* __restrict vz, const float* __restrict mass, int count);
