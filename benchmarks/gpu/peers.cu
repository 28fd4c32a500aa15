// Times generated kernels beside hand-written CUDA, and compares their results. Each time is the best of several calls,
// from the host's start to its having the result.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_select.cuh>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include "comparing.cuh"
#include "kernels.cuh"

namespace {

using lay::cuda::Buffer;

constexpr int stream_length = 1 << 28;
constexpr int tile = 256;

/// The last lane of a position is the mass. The count is a multiple of the tile.
__global__ void tiled_update(const float4* positions, float4* velocities, int count) {
    __shared__ float4 others[tile];
    const int index = blockIdx.x * tile + threadIdx.x;
    const float4 own = positions[index];
    float4 velocity = velocities[index];
    for (int first = 0; first < count; first += tile) {
        others[threadIdx.x] = positions[first + threadIdx.x];
        __syncthreads();
#pragma unroll 16
        for (int slot = 0; slot < tile; ++slot) {
            const float4 other = others[slot];
            const float3 d{other.x - own.x, other.y - own.y, other.z - own.z};
            const float r = lay::cuda::approximate_rsqrt(float(kernels::eps2) + d.x * d.x + d.y * d.y + d.z * d.z);
            const float pull = other.w * float(kernels::dt) * r * r * r;
            velocity = {velocity.x + d.x * pull, velocity.y + d.y * pull, velocity.z + d.z * pull, 0};
        }
        __syncthreads();
    }
    velocities[index] = velocity;
}

void time_update() {
    constexpr int count = 1 << 18;
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit;
    kernels::Bodies bodies(count);
    std::vector<float4> places(count);
    for (int index = 0; index < count; ++index) {
        const float4 place = places[index] = {unit(random), unit(random), unit(random), unit(random)};
        bodies[index] = kernels::Body{{place.x, place.y, place.z}, {}, place.w};
    }
    kernels::cuda::Bodies device(bodies);
    const Buffer<float4> positions(places);
    Buffer<float4> velocities(count);
    const double ours = best_seconds([&] { kernels::cuda::update(device); });
    const double theirs =
        best_seconds([&] { tiled_update<<<count / tile, tile>>>(positions.data(), velocities.data(), count); });
    device.copy_to(bodies);
    const std::vector<float4> expected = velocities.to_host();
    double error = 0;
    double size = 0;
    for (int index = 0; index < count; ++index) {
        error += std::abs(bodies[index].vel.x - expected[index].x);
        size += std::abs(expected[index].x);
    }
    report("n-body update", ours, "tiled float4 kernel", theirs, 1.0, error < 1e-3 * size);
}

void time_move() {
    constexpr std::size_t count = 1 << 25;
    kernels::Bodies bodies(count);
    bodies.back().vel.y = 1;
    kernels::cuda::Bodies device(bodies);
    const double ours = best_seconds([&] { kernels::cuda::move(device); });
    const bool agrees = std::abs(device.to_host().back().pos.y / (rounds * kernels::dt) - 1) < 1e-5;
    // Six leaves are read and three written.
    report("n-body move", ours, "cudaMemcpy, equal bytes", copy_seconds(9 * sizeof(float) * count), 0.9, agrees);
}

void time_sum(const Buffer<float>& values) {
    float sum = 0;
    const double ours = best_seconds([&] { sum = kernels::cuda::total(values); });
    const std::vector<float> plain = values.to_host();
    const bool agrees = std::abs(sum / std::accumulate(plain.begin(), plain.end(), 0.0) - 1) < 1e-4;
    report("sum", ours, "cudaMemcpy, equal bytes", copy_seconds(sizeof(float) * values.size()), 0.9, agrees);
}

/// CUB's functions first say how much room they want.
template <class Call>
double cub_seconds(Call call) {
    std::size_t bytes = 0;
    call(nullptr, bytes);
    Buffer<char> room(bytes);
    return best_seconds([&] { call(room.data(), bytes); });
}

void time_histogram(const Buffer<float>& values) {
    constexpr int bins = 256;
    Buffer<int> counts(bins);
    Buffer<int> expected(bins);
    const double ours = best_seconds([&] {
        check(cudaMemsetAsync(counts.data(), 0, bins * sizeof(int)));
        kernels::cuda::histogram(values, counts);
    });
    const double theirs = cub_seconds([&](void* room, std::size_t& bytes) {
        check(cub::DeviceHistogram::HistogramEven(room, bytes, values.data(), expected.data(), bins + 1, 0.0F, 1.0F,
                                                  stream_length));
    });
    report("histogram", ours, "cub::DeviceHistogram", theirs, 0.8, counts.to_host() == expected.to_host());
}

struct IsBelow {
    float limit;
    __device__ bool operator()(float value) const { return value < limit; }
};

void time_filter(const char* name, const Buffer<float>& values, float limit) {
    Buffer<float> kept;
    Buffer<float> expected(stream_length);
    Buffer<int> count(1);
    const double ours = best_seconds([&] { kernels::cuda::filter(values, limit, kept); });
    const double theirs = cub_seconds([&](void* room, std::size_t& bytes) {
        check(cub::DeviceSelect::If(room, bytes, values.data(), expected.data(), count.data(), stream_length,
                                    IsBelow{limit}));
    });
    std::vector<float> selected = expected.to_host();
    selected.resize(count.to_host()[0]);
    report(name, ours, "cub::DeviceSelect", theirs, 0.8, kept.to_host() == selected);
}

}  // namespace

int main() try {
    cudaDeviceProp gpu{};
    check(cudaGetDeviceProperties(&gpu, 0));
    std::printf("%s, best of %d\n", gpu.name, rounds);
    time_update();
    time_move();
    Buffer<float> values(stream_length);
    kernels::cuda::randomize(values);
    time_sum(values);
    time_histogram(values);
    time_filter("filter, 50 %", values, 0.5F);
    time_filter("filter, 1 %", values, 0.01F);
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
