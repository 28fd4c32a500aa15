// Distributed records: each rank moves its own rows, and gathers the positions and masses that all of them walk.
//
//     mpirun -n 4 cluster_stars
#include <cstdio>

#include "nbody.hpp"

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    nbody::mpi::Bodies bodies(MPI_COMM_WORLD, 2048);
    nbody::generate(bodies);
    const double before = nbody::energy(bodies);
    nbody::simulate(bodies, 10);
    const double after = nbody::energy(bodies);
    if (rank == 0) std::printf("energy %.4f before and %.4f after\n", before, after);
    MPI_Finalize();
}
