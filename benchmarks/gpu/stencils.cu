// Times the stencils of benchmarks/stencils beside plain CUDA kernels, which have a thread for each point, and compares
// their results.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "comparing.cuh"
#include "cube.cuh"
#include "heat.cuh"
#include "star25.cuh"

namespace {

using lay::cuda::Buffer;

constexpr int side = 512;
constexpr int row = side;
constexpr int plane = side * side;
constexpr int points = side * plane;

struct Heat {
    static constexpr int reach = 1;
    __device__ double operator()(const double* u) const {
        return (1 - 6 * heat::rate) * u[0] + heat::rate * (u[-plane] + u[plane] + u[-row] + u[row] + u[-1] + u[1]);
    }
};

struct Star {
    static constexpr int reach = 4;
    __device__ double operator()(const double* u) const {
        constexpr double weights[] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
        double total = 3 * weights[0] * u[0];
#pragma unroll
        for (int d = 1; d <= 4; ++d)
            total += weights[d] * (u[-d * plane] + u[d * plane] + u[-d * row] + u[d * row] + u[-d] + u[d]);
        return total;
    }
};

/// As a kernel's argument, its weights lie in constant memory.
template <bool ByDistance>
struct Cube {
    static constexpr int reach = 2;
    double weights[ByDistance ? 13 : 125];

    __device__ double operator()(const double* u) const {
        double total = 0;
#pragma unroll
        for (int at = 0; at < 125; ++at) {
            const int a = at / 25 - 2, b = at / 5 % 5 - 2, c = at % 5 - 2;
            total += weights[ByDistance ? a * a + b * b + c * c : at] * u[a * plane + b * row + c];
        }
        return total;
    }
};

__host__ __device__ bool is_interior(int i, int j, int k, int reach) {
    const int end = side - reach;
    return i >= reach && j >= reach && k >= reach && i < end && j < end && k < end;
}

template <class Stencil>
__global__ void plain_sweep(const double* __restrict__ u, double* __restrict__ v, Stencil stencil) {
    const int i = blockIdx.z * blockDim.z + threadIdx.z;
    const int j = blockIdx.y * blockDim.y + threadIdx.y;
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    const int at = i * plane + j * row + k;
    if (is_interior(i, j, k, Stencil::reach)) v[at] = stencil(u + at);
}

std::vector<double> random_values(std::size_t count) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit;
    std::vector<double> values(count);
    for (double& value : values) value = unit(random);
    return values;
}

struct Race {
    double ours, plain;
    bool agrees;
};

/// The plain kernel gets the best of several shapes of blocks.
template <class Grid, class Stencil, class Kernel>
Race race(const std::vector<double>& values, const Stencil& stencil, Kernel kernel) {
    const Buffer<double> plain_u(values);
    Buffer<double> plain_v(points);
    double plain = HUGE_VAL;
    for (const dim3 block : {dim3(128, 1, 1), dim3(64, 4, 1), dim3(32, 8, 1), dim3(32, 4, 2), dim3(32, 4, 4)}) {
        const dim3 blocks(side / block.x, side / block.y, side / block.z);
        plain = std::min(
            plain, best_seconds([&] { plain_sweep<<<blocks, block>>>(plain_u.data(), plain_v.data(), stencil); }));
    }

    typename Grid::Host host(side, side, side);
    for (int at = 0; at < points; ++at) host(at / plane, at / row % side, at % side) = values[at];
    const Grid u(host);
    Grid v(side, side, side);
    const double ours = best_seconds([&] { kernel(u, v); });

    v.copy_to(host);
    const std::vector<double> expected = plain_v.to_host();
    bool agrees = true;
    for (int at = 0; at < points; ++at)
        agrees &= std::abs(host(at / plane, at / row % side, at % side) - expected[at]) < 1e-11;
    return {ours, plain, agrees};
}

void report_against_plain(const char* name, const Race& result) {
    report(name, result.ours, "a thread for each point", result.plain, 1.5, result.agrees);
}

template <bool ByDistance, class Weights, class Kernel>
void time_cube(const char* name, const std::vector<double>& values, Weights weights, Kernel kernel) {
    Cube<ByDistance> stencil{};
    std::copy_n(values.begin(), weights.size(), stencil.weights);
    weights.copy_from(stencil.weights);
    report_against_plain(name,
                         race<cube::cuda::Grid>(values, stencil, [&](auto& u, auto& v) { kernel(u, v, weights); }));
}

}  // namespace

int main() try {
    std::printf("Stencils over the interior of %d^3 f64\n", side);
    const std::vector<double> values = random_values(points);
    const Race seven = race<heat::cuda::Grid>(values, Heat{}, heat::cuda::advance_interior);
    const std::size_t interior = std::size_t{side - 2} * (side - 2) * (side - 2);
    report("7-point", seven.ours, "cudaMemcpy, equal bytes", copy_seconds(2 * sizeof(double) * interior), 0.75,
           seven.agrees);
    report_against_plain("25-point", race<star25::cuda::Grid>(values, Star{}, star25::cuda::laplacian_interior));
    time_cube<true>("125-point, 10", values, Buffer<double>(13), cube::cuda::blur_interior);
    time_cube<false>("125-point, 125", values, Buffer<double, 3>(5, 5, 5), cube::cuda::filter_interior);
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
