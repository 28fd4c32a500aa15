# It needs a GPU.
# Elsewhere: scripts/gpu-bundle
test -x "$ROOT/scripts/gpu-bundle"

cat >roads.lay <<'END'
record Vertex { weight: f32, reach: f32, neighbors: list<i32> }
array Graph: Vertex[];
END
layc roads.lay --target cuda -o roads.cuh
cat >main.cu <<'END'
#include "nbody.cuh"
#include "roads.cuh"

@ __global__ void brake
__global__ void spread(roads::cuda::Graph::View graph, int i) {
    @ graph[i].reach
}
int main() {
    @ device.copy_to
    cudaStream_t stream = nullptr;
    @ simulate_async
    const unsigned blocks = 4;
    @ brake<<<
}
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
@ LANGUAGES CXX CUDA
END
if [[ -x $NVCC ]]; then build_here -DCMAKE_CUDA_COMPILER="$NVCC"; else echo "Not compiled: there is no nvcc."; fi
