// Pack, send, unpack, by hand. Only the split axis has ghosts; deep ones last for as many steps.
#include <cstring>
#include <vector>

#include "cluster/ranks.hpp"
#include "contender.hpp"

namespace {

class Slab {
public:
    explicit Slab(const Job& job)
        : n_(job.n), depth_(job.depth), values_(contender::allocate<double>((n_ + 2 * depth_) * n_ * n_ + 512)) {}

    double* row(long i, long j) const { return values_ + ((i + depth_) * n_ + j) * n_; }
    void stagger() { values_ += 264; }

    void copy(long first, double* buffer, bool packs) const {
        for (long i = first; i < first + depth_; ++i) {
            for (long j = 0; j < n_; ++j, buffer += n_)
                std::memcpy(packs ? buffer : row(i, j), packs ? row(i, j) : buffer, n_ * sizeof(double));
        }
    }

private:
    long n_, depth_;
    double* values_;
};

void exchange(const Job& job, const Slab& u, std::vector<double>& buffers) {
    const int size = static_cast<int>(job.depth * job.n * job.n);
    const int peers[] = {(job.rank + job.ranks - 1) % job.ranks, (job.rank + 1) % job.ranks};
    MPI_Request requests[4];
    for (const long side : {0, 1})
        MPI_Irecv(&buffers[side * size], size, MPI_DOUBLE, peers[side], side == 0 ? 1 : 0, MPI_COMM_WORLD,
                  &requests[side]);
    for (const long side : {0, 1}) {
        u.copy(side == 0 ? 0 : job.n - job.depth, &buffers[(2 + side) * size], true);
        MPI_Isend(&buffers[(2 + side) * size], size, MPI_DOUBLE, peers[side], static_cast<int>(side), MPI_COMM_WORLD,
                  &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (const long side : {0, 1}) u.copy(side == 0 ? -job.depth : job.n, &buffers[side * size], false);
}

void step(const Slab& u, const Slab& v, long n, long margin) {
    constexpr long rows_in_tile = 32;
    for (long tile = 0; tile < n; tile += rows_in_tile) {
        for (long i = -margin; i < n + margin; ++i) {
            for (long j = tile; j < std::min(n, tile + rows_in_tile); ++j) {
                const double *here = u.row(i, j), *back = u.row(i - 1, j), *front = u.row(i + 1, j);
                const double *up = u.row(i, j == 0 ? n - 1 : j - 1), *down = u.row(i, j == n - 1 ? 0 : j + 1);
                double* __restrict out = v.row(i, j);
                const auto at = [&](long k, long left, long right) {
                    out[k] = 0.25 * here[k] + 0.125 * (back[k] + front[k] + up[k] + down[k] + here[left] + here[right]);
                };
                // The two ends are wrong at first, which keeps the loop whole vectors.
                for (long k = 0; k < n; ++k) at(k, k - 1, k + 1);
                at(0, n - 1, 1);
                at(n - 1, n - 2, 0);
            }
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const Job job(argc, argv);
    Slab u(job), v(job);
    v.stagger();
    std::vector<double> buffers(4 * job.depth * job.n * job.n);
    job.run_by_hand(u, v, [&] { exchange(job, u, buffers); }, step);
}
