// The simulation of main.cpp on a GPU, with a kernel of our own beside the generated ones.
#include <cstdio>

#include "nbody.cuh"

/// Reverses the bodies that have left the cube. The spelling is the same under every layout.
__global__ void bounce(nbody::cuda::Bodies::View bodies) {
    const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < bodies.size() && fabsf(bodies[i].pos.x) > 1) bodies[i].vel.x *= -1;
}

int main() try {
    constexpr int count = 65536;
    constexpr int block = 256;
    nbody::cuda::Bodies device(count);
    nbody::cuda::generate(device);
    const double before = nbody::cuda::energy(device);
    for (int round = 0; round < 10; ++round) {
        nbody::cuda::simulate_async(device, 10, nullptr);
        bounce<<<count / block, block>>>(device.view());
        if (cudaGetLastError() != cudaSuccess) return std::fputs("cannot launch bounce\n", stderr), 1;
    }
    std::printf("energy %g, then %g\n", before, nbody::cuda::energy(device));

    nbody::Bodies bodies;
    device.copy_to(bodies);
    std::printf("the first body is at x = %g\n", bodies[0].pos.x);
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
