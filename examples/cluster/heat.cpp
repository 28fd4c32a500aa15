// A distributed grid: each rank fills its own box, kernels exchange their ghosts, and host code asks for its own.
//
//     mpirun -n 8 cluster_heat
#include "heat.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

/// Across the first axis, which looks into the ghosts at the end of the box.
double steepest_slope(const heat::mpi::Block& u) {
    double steepest = 0;
    const std::int64_t last = u.held(0).empty() ? 0 : u.held(0).back();
    for (const std::int64_t i : u.owned(0)) {
        for (const std::int64_t j : u.owned(1)) {
            for (const std::int64_t k : u.owned(2))
                steepest = std::max(steepest, std::abs(u(i < last ? i + 1 : 0, j, k) - u(i, j, k)));
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &steepest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return steepest;
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    constexpr int n = 48;
    heat::mpi::Block u(MPI_COMM_WORLD, n, n, n);
    if (u.owns(n / 2, n / 2, n / 2)) u(n / 2, n / 2, n / 2) = 1e6;
    for (int round = 1; round <= 3; ++round) {
        heat::diffuse(u, 20);
        u.exchange();
        const double slope = steepest_slope(u);
        if (rank == 0) std::printf("after %d steps the steepest slope is %.4f\n", 20 * round, slope);
    }
    const heat::Block all = u.gather(0);
    if (rank == 0) std::printf("the middle is at %.4f\n", all(n / 2, n / 2, n / 2));
    MPI_Finalize();
}
