// What both contenders share. Arguments: exchange or steps, the side of each rank's cube, the ghost depth, how many
// exchanges or steps make one timed run, and how many runs. The cubes lie in a ring along the first axis.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

struct Job {
    Job(int argc, char** argv)
        : only_exchanges(std::string_view(argv[1]) == "exchange"),
          n(std::atoi(argv[2])),
          depth(std::atoi(argv[3])),
          count(std::atoi(argv[4])),
          runs(std::atoi(argv[5])) {
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    ~Job() { MPI_Finalize(); }

    static double start_value(long i, long j, long k) { return static_cast<double>((i * 31 + j * 17 + k * 7) % 101); }

    /// Reports the best time of the slowest rank.
    template <class Work>
    void measure(const Work& work) const {
        double best = 1e30;
        for (int run = 0; run < runs; ++run) {
            MPI_Barrier(MPI_COMM_WORLD);
            const double start = MPI_Wtime();
            work();
            MPI_Barrier(MPI_COMM_WORLD);
            best = std::min(best, MPI_Wtime() - start);
        }
        if (rank == 0) std::fprintf(stderr, "kernel time: best %.6f ms\n", 1000 * best / count);
    }

    /// Of squares of the differences from the mean, which steps do not keep.
    void print_sum(double own) const {
        MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0) std::printf("%.17g\n", own);
    }

    /// `step(u, v, n, margin)` also computes that many layers of ghosts.
    template <class Grid, class Exchange, class Step>
    void run_by_hand(Grid& u, Grid& v, const Exchange& exchange, const Step& step) const {
        const auto for_own = [&](const auto& visit) {
            for (long i = 0; i < n; ++i) {
                for (long j = 0; j < n; ++j) {
                    for (long k = 0; k < n; ++k) visit(u.row(i, j)[k], rank * n + i, j, k);
                }
            }
        };
        for_own([](double& value, long i, long j, long k) { value = Job::start_value(i, j, k); });
        measure([&] {
            for (int round = 0; round < count; ++round) {
                if (only_exchanges || round % depth == 0) exchange();
                if (only_exchanges) continue;
                step(u, v, n, depth - 1 - round % depth);
                std::swap(u, v);
            }
        });
        double sum = 0;
        for_own([&](double value, long, long, long) { sum += (value - 50) * (value - 50); });
        print_sum(sum);
    }

    bool only_exchanges;
    long n, depth;
    int count, runs;
    int rank = 0;
    int ranks = 1;
};
