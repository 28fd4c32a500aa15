// A code that moves particles itself: ordinary containers and kernels on each rank, and ranges of elements between
// them.
//
//     mpirun -n 4 cluster_drift
#include "drift.hpp"

#include <lay/mpi.hpp>

#include <cstdio>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    constexpr int each = 1024;
    drift::Particles particles, staying, leaving;
    for (int i = 0; i < each; ++i)
        particles.push_back(
            {rank * each + i, rank + static_cast<double>(i) / each, 0.125F * static_cast<float>(1 + i % 4)});
    for (int step = 0; step < 16; ++step) {
        drift::drift(particles, rank + 1, ranks, staying, leaving);
        const auto sending = lay::mpi::send(leaving, 0, std::ssize(leaving), (rank + 1) % ranks, 0, MPI_COMM_WORLD);
        lay::mpi::receive(staying, std::ssize(staying), (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD);
        particles.swap(staying);
    }

    long totals[] = {std::ssize(particles), 0};
    for (const auto& particle : particles) totals[1] += particle.hops;
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) std::printf("%ld particles have made %ld hops\n", totals[0], totals[1]);
    MPI_Finalize();
}
