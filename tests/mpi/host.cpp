// The host API on eight ranks. Sends and receives are watched through MPI's profiling interface.
#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "check.hpp"
#include "grids.hpp"

namespace {

struct Seen {
    const std::byte* start;
    long bytes;
    bool is_contiguous;
    int peer;

    bool holds(const void* address) const { return start <= address && address < start + bytes; }
};

std::vector<Seen> sends;
std::vector<Seen> receives;
int rank = 0;

Seen seen(const void* start, int count, MPI_Datatype type, int peer) {
    int size = 0;
    PMPI_Type_size(type, &size);
    return {static_cast<const std::byte*>(start), static_cast<long>(count) * size, type == MPI_BYTE, peer};
}

long bytes_in(const std::vector<Seen>& messages) {
    return std::accumulate(messages.begin(), messages.end(), 0L,
                           [](long sum, const Seen& each) { return sum + each.bytes; });
}

template <class Work>
void watch(const Work& work) {
    sends.clear();
    receives.clear();
    work();
}

template <class Indices, class Visit>
void for_box(const Indices& indices, const Visit& visit) {
    for (const std::int64_t i : indices(0)) {
        for (const std::int64_t j : indices(1)) {
            for (const std::int64_t k : indices(2)) visit(i, j, k);
        }
    }
}

double value_at(std::int64_t i, std::int64_t j, std::int64_t k, int n) {
    return static_cast<double>(((i + n) % n * n + (j + n) % n) * n + (k + n) % n);
}

template <class Grid>
Grid numbered(int n) {
    Grid u(MPI_COMM_WORLD, n, n, n);
    for_box([&](int axis) { return u.owned(axis); }, [&](auto... at) { u(at...) = value_at(at..., n); });
    return u;
}

void bricks_travel_in_place(int n, std::size_t messages) {
    auto u = numbered<grids::mpi::Bricks>(n);
    watch([&] { u.exchange(); });
    const long own = n / 2;
    CHECK(sends.size() == messages && receives.size() == messages);
    CHECK(bytes_in(sends) == ((own + 8) * (own + 8) * (own + 8) - own * own * own) * 8);
    CHECK(std::ranges::all_of(sends, &Seen::is_contiguous) && std::ranges::all_of(receives, &Seen::is_contiguous));
    std::set<const Seen*> from_elements;
    for_box([&](int axis) { return u.held(axis); },
            [&](auto... at) {
                const double& element = std::as_const(u)(at...);
                CHECK(element == value_at(at..., n));
                const auto has_it = [&](const Seen& message) { return message.holds(&element); };
                CHECK(std::ranges::count_if(receives, has_it) == (u.owns(at...) ? 0 : 1));
                for (const Seen& message : sends) {
                    if (u.owns(at...) && static_cast<const void*>(message.start) == &element)
                        from_elements.insert(&message);
                }
            });
    CHECK(from_elements.size() == messages);
}

void only_stale_ghosts_are_exchanged() {
    auto u = numbered<grids::mpi::Bricks>(24);
    grids::mpi::Bricks v(MPI_COMM_WORLD, 24, 24, 24);
    grids::Bricks alone = u.gather();
    grids::Bricks next(24, 24, 24);
    watch([&] { grids::blur_bricks(u, v); });
    CHECK(sends.size() == 42);
    watch([&] { grids::blur_bricks(u, v); });
    CHECK(sends.empty());
    // One rank's write makes them stale on all.
    if (u.owns(0, 0, 0)) u(0, 0, 0) = -1;
    alone(0, 0, 0) = -1;
    watch([&] { grids::blur_often(u, v, 12); });
    CHECK(sends.size() == 42 * 12 / 4);
    grids::blur_often(alone, next, 12);
    CHECK(std::ranges::equal(u.gather(), alone));
}

void a_star_exchanges_faces_as_datatypes() {
    auto u = numbered<grids::mpi::Rows>(24);
    grids::mpi::Rows v(MPI_COMM_WORLD, 24, 24, 24);
    MPI_Comm grid = u.cartesian();
    int parts[3], wraps[3], place[3];
    MPI_Cart_get(grid, 3, parts, wraps, place);
    MPI_Comm_free(&grid);
    CHECK(parts[0] * parts[1] * parts[2] == 8 && wraps[0] == 1 && u.owned(1).front() == place[1] * 24 / parts[1]);
    watch([&] { grids::star(u, v); });
    long bytes = 0;
    for (const int count : parts) bytes += count > 1 ? 2L * 24 * 24 * count / 8 * 8 : 0;
    CHECK(std::ssize(sends) == 2 * (3 - std::ranges::count(parts, 1)) && bytes_in(sends) == bytes);
    CHECK(!std::ranges::all_of(sends, &Seen::is_contiguous));
}

void only_leaves_that_are_read_around_travel() {
    grids::Cells all(64, 5);
    for (int i = 0; i < 64; ++i) all(i, 2).heat = i;
    const grids::mpi::Cells from(MPI_COMM_WORLD, rank == 3 ? all : grids::Cells(), 3);
    grids::mpi::Cells to(MPI_COMM_WORLD, 64, 5);
    watch([&] { grids::conduct(from, to); });
    CHECK(std::ranges::all_of(sends, [&](const Seen& each) { return each.bytes == std::ssize(from.owned(1)) * 8; }));
    const grids::Cells result = to.gather(1);
    CHECK(rank == 1 ? result(40, 2).heat == 39 && result(0, 0).conductivity == 1 : result.empty());
}

void an_array_may_be_read_in_two_ways() {
    const auto u = numbered<grids::mpi::Rows>(8);
    grids::mpi::Rows v(MPI_COMM_WORLD, 8, 8, 8);
    grids::add_turned(u, u, v);
    for_box([&](int axis) { return v.owned(axis); },
            [&](auto i, auto j, auto k) { CHECK(v(i, j, k) == value_at(i, j, k, 8) + 2 * value_at(k, i, j, 8)); });
}

void errors_reach_every_rank_and_leave_them_able_to_go_on() {
    auto u = numbered<grids::mpi::Rows>(16);
    auto v = numbered<grids::mpi::Rows>(16);
    for (const int row : {0, 15, 7}) CHECK_THROWS("100% wrong", grids::fail_at(u, v, row));
    grids::fail_at(u, v, 99);
    CHECK(u.extent(2) == 16);
    CHECK_THROWS("the same array", grids::star(u, u));
    CHECK_THROWS("different extents", grids::mpi::Hits(MPI_COMM_WORLD, rank));
    CHECK_THROWS("negative extent", grids::mpi::Hits(MPI_COMM_WORLD, -1));
    CHECK_THROWS("does not hold", u(99, 0, 0));
    CHECK_THROWS("none of the 8 ranks", u.gather(8));
    grids::mpi::Rows alone(MPI_COMM_SELF, 16, 16, 16);
    CHECK_THROWS("one communicator", grids::star(u, alone));
}

void unnamed_arrays_are_the_same_on_all_ranks() {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    const int n = 93 + rank % 2;
    grids::mpi::Hits hits(half, n);
    for (const std::int64_t i : hits.owned())
        hits[i] = grids::Hit{{}, static_cast<grids::Charge>(i % 3), true, static_cast<double>(i), 1};
    const std::vector<double> weights{0, 0.5};
    std::vector<double> totals{0, 0, 100};
    std::vector<std::int64_t> late{7};
    CHECK(grids::tally(hits, weights, totals, late) == n);
    CHECK(totals[1] == 15.5 && totals[2] == 115.5);
    CHECK(late == (n == 93 ? std::vector<std::int64_t>{7, 91, 92} : std::vector<std::int64_t>{7, 91, 92, 93}));
    CHECK(grids::mpi::squares(half, 4) == 14);
    MPI_Comm_free(&half);
}

void elements_go_between_any_layouts() {
    const int next = (rank + 1) % 8;
    const int previous = (rank + 7) % 8;
    grids::Hits hits;
    for (std::uint16_t i = 0; i < 9; ++i)
        hits.push_back({{{{1, 2}, {3, static_cast<float>(rank)}}}, grids::Charge::Minus, i % 2 == 0, 0.5, i});
    const auto first = lay::mpi::send(hits, 2, 5, next, 1, MPI_COMM_WORLD);
    const auto second = lay::mpi::send(hits, 7, 2, next, 2, MPI_COMM_WORLD);
    grids::PackedHits packed(3);
    CHECK(lay::mpi::receive(packed, 2, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD) == 5 && packed.size() == 7);
    CHECK(packed[6].channel == 6 && packed[6].is_good && packed[2].at[1].y == static_cast<float>(previous));
    grids::Hit structs[2];
    MPI_Recv(structs, 2, grids::mpi::datatype<grids::Hit>(), previous, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(structs[1].channel == 8 && structs[1].charge == grids::Charge::Minus && structs[0].at[1].x == 3);
    int bytes = 0;
    MPI_Type_size(grids::mpi::datatype<grids::Hit>(), &bytes);
    CHECK(bytes == 16 + 4 + 1 + 8 + 2);
    CHECK_THROWS("cannot send", lay::mpi::send(hits, 8, 2, next, 1, MPI_COMM_WORLD));

    grids::Tracks tracks(3);
    for (int i = 0; i < 40 + rank; ++i) tracks[1].hits.push_back({static_cast<float>(i), 0});
    const auto third = lay::mpi::send(tracks, 1, 2, next, 3, MPI_COMM_WORLD);
    CHECK(lay::mpi::receive(tracks, 3, previous, 3, MPI_COMM_WORLD) == 2);
    CHECK(std::ssize(tracks[3].hits) == 40 + previous && tracks[3].hits[39].x == 39 && tracks[4].hits.empty());
}

}  // namespace

extern "C" int MPI_Isend(const void* start, int count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator,
                         MPI_Request* request) {
    sends.push_back(seen(start, count, type, peer));
    return PMPI_Isend(start, count, type, peer, tag, communicator, request);
}

extern "C" int MPI_Irecv(void* start, int count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator,
                         MPI_Request* request) {
    receives.push_back(seen(start, count, type, peer));
    return PMPI_Irecv(start, count, type, peer, tag, communicator, request);
}

int main(int argc, char** argv) {
    CHECK_THROWS("MPI_Init", grids::mpi::Hits(MPI_COMM_WORLD, 1));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bricks_travel_in_place(24, 42);
    bricks_travel_in_place(16, 35);
    only_stale_ghosts_are_exchanged();
    a_star_exchanges_faces_as_datatypes();
    only_leaves_that_are_read_around_travel();
    an_array_may_be_read_in_two_ways();
    errors_reach_every_rank_and_leave_them_able_to_go_on();
    unnamed_arrays_are_the_same_on_all_ranks();
    elements_go_between_any_layouts();
    // Arrays may outlive MPI.
    auto last = numbered<grids::mpi::Rows>(8);
    last.exchange();
    MPI_Finalize();
    if (rank == 0) std::puts("passed");
}
