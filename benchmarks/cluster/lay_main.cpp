#include "cluster/ranks.hpp"
#include "star.hpp"

int main(int argc, char** argv) {
    const Job job(argc, argv);
    star::mpi::Grid u(MPI_COMM_WORLD, job.ranks * job.n, job.n, job.n);
    star::mpi::Grid v(MPI_COMM_WORLD, job.ranks * job.n, job.n, job.n);
    const auto for_own = [&](const auto& visit) {
        for (const long i : u.owned(0)) {
            for (const long j : u.owned(1)) {
                for (const long k : u.owned(2)) visit(u(i, j, k), i, j, k);
            }
        }
    };
    for_own([](double& value, long i, long j, long k) { value = Job::start_value(i, j, k); });
    job.measure([&] {
        if (!job.only_exchanges) return star::run(u, v, job.count);
        for (int round = 0; round < job.count; ++round) u.exchange();
    });
    double sum = 0;
    for_own([&](double value, long, long, long) { sum += (value - 50) * (value - 50); });
    job.print_sum(sum);
}
