// Distributed arrays on GPUs, against one GPU.
#include <algorithm>

#include "check.hpp"
#include "grids.cuh"

template <class Host, class Device, class Distributed, class Step>
void compare(const Step& step) {
    Host start(16, 8, 8);
    double next = 0;
    for (auto&& element : start) element = next += 1;
    Device u(start);
    Device v(16, 8, 8);
    Distributed spread_u(MPI_COMM_WORLD, u);
    Distributed spread_v(MPI_COMM_WORLD, 16, 8, 8);
    step(u, v), step(v, u);
    step(spread_u, spread_v), step(spread_v, spread_u);
    CHECK(std::ranges::equal(spread_u.gather().to_host(), u.to_host()));
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    compare<grids::Rows, grids::cuda::Rows, grids::cuda::mpi::Rows>([](auto& u, auto& v) { grids::cuda::star(u, v); });
    compare<grids::Bricks, grids::cuda::Bricks, grids::cuda::mpi::Bricks>(
        [](auto& u, auto& v) { grids::cuda::blur_often(u, v, 3); });
    CHECK(grids::cuda::mpi::squares(MPI_COMM_WORLD, 4) == 14);
    MPI_Finalize();
    std::puts("passed");
}
