// Pack, send, unpack, as a code for any grid of ranks does: ghosts on all sides, and 26 neighbours, some of them the
// rank itself. Deep ghosts last for as many steps.
#include <algorithm>
#include <vector>

#include "cluster/ranks.hpp"
#include "contender.hpp"

namespace {

struct Cube {
    Cube(const Job& job, long stagger)
        : depth(job.depth),
          side(job.n + 2 * depth),
          values(contender::allocate<double>(side * side * side + stagger) + stagger) {}

    double* row(long i, long j) const { return values + ((i + depth) * side + j + depth) * side + depth; }

    long depth, side;
    double* values;
};

constexpr int directions = 27;
constexpr int centre = 13;

/// The surface in this direction to the buffer, or the buffer to the ghosts there. Gives their size.
int copy_region(const Job& job, const Cube& u, int direction, double* buffer, bool packs) {
    long first[3], length[3];
    for (int axis = 2; axis >= 0; --axis, direction /= 3) {
        const int side = direction % 3;
        length[axis] = side == 1 ? job.n : job.depth;
        first[axis] = side == 1 ? 0 : side == 0 ? (packs ? 0 : -job.depth) : job.n - (packs ? job.depth : 0);
    }
    for (long i = 0; buffer != nullptr && i < length[0]; ++i) {
        for (long j = 0; j < length[1]; ++j, buffer += length[2]) {
            double* const row = u.row(first[0] + i, first[1] + j) + first[2];
            for (long k = 0; k < length[2]; ++k) (packs ? buffer : row)[k] = (packs ? row : buffer)[k];
        }
    }
    return static_cast<int>(length[0] * length[1] * length[2]);
}

void exchange(const Job& job, const Cube& u, std::vector<std::vector<double>>& buffers) {
    const auto peer = [&](int direction) { return (job.rank + direction / 9 - 1 + job.ranks) % job.ranks; };
    MPI_Request requests[2 * directions];
    int count = 0;
    for (int from = 0; from < directions; ++from) {
        if (from == centre) continue;
        MPI_Irecv(buffers[from].data(), static_cast<int>(buffers[from].size()), MPI_DOUBLE, peer(from),
                  directions - 1 - from, MPI_COMM_WORLD, &requests[count++]);
    }
    for (int to = 0; to < directions; ++to) {
        if (to == centre) continue;
        double* const buffer = buffers[directions + to].data();
        MPI_Isend(buffer, copy_region(job, u, to, buffer, true), MPI_DOUBLE, peer(to), to, MPI_COMM_WORLD,
                  &requests[count++]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int from = 0; from < directions; ++from) {
        if (from != centre) copy_region(job, u, from, buffers[from].data(), false);
    }
}

void step(const Cube& u, const Cube& v, long n, long margin) {
    constexpr long rows_in_tile = 32;
    const long row = u.side;
    const long plane = row * row;
    for (long tile = -margin; tile < n + margin; tile += rows_in_tile) {
        for (long i = -margin; i < n + margin; ++i) {
            for (long j = tile; j < std::min(n + margin, tile + rows_in_tile); ++j) {
                const double* in = u.row(i, j);
                double* __restrict out = v.row(i, j);
                for (long k = -margin; k < n + margin; ++k)
                    out[k] = 0.25 * in[k] + 0.125 * (in[k - plane] + in[k + plane] + in[k - row] + in[k + row] +
                                                     in[k - 1] + in[k + 1]);
            }
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const Job job(argc, argv);
    Cube u(job, 0), v(job, 264);
    std::vector<std::vector<double>> buffers;
    for (int index = 0; index < 2 * directions; ++index)
        buffers.emplace_back(index % directions == centre ? 0 : copy_region(job, u, index % directions, nullptr, true));
    job.run_by_hand(u, v, [&] { exchange(job, u, buffers); }, step);
}
