#include <algorithm>
#include <thread>
#include <vector>

#include "program.hpp"
#include "stored.hpp"

using stored::Region;
using stored::Track;
using stored::Tracks;

static_assert(std::is_same_v<stored::Rng, host::Rng> && std::is_same_v<std::underlying_type_t<Region>, std::int32_t>);
static_assert(std::is_same_v<decltype(std::declval<stored::Walkers&>()[0].rngs[1]), host::Rng&>);
static_assert(!std::is_assignable_v<decltype(std::declval<Tracks&>()[0].region), int>);

namespace {

/// Values that every storage holds exactly.
Track track(int id) {
    const auto real = static_cast<float>(id % 64);
    return {static_cast<Region>(id % 3),
            id % 2 == 0,
            static_cast<std::uint8_t>(id % 8),
            100 + id % 8,
            -id,
            real / 4,
            real,
            id % 2 == 0 ? -1.0f : 2.0f,
            id % 20 * 10,
            real,
            {id % 32 - 16, id}};
}

bool is_track(const Track& given, int id) {
    const auto leaves = [](const Track& t) {
        return std::tie(t.region, t.flag, t.plane, t.level, t.id, t.px, t.half, t.share, t.tens, t.key, t.dv);
    };
    return leaves(given) == leaves(track(id));
}

Tracks tracks(int count) {
    Tracks all;
    for (int id = 0; id < count; ++id) all.push_back(track(id));
    return all;
}

void defaults_and_rounding() {
    Tracks all(3);
    all.resize(500);
    for (const Track one : all)
        CHECK(one.region == Region::endcap && one.level == 100 && one.share == 0 && one.tens == 0);
    CHECK(stored::count(all, Region::endcap) == 500);

    all[1].half = 2049;
    all[1].share = 0.95f;
    all[1].tens = 47;
    all[1].px = 1 + 0x1p-14;
    all[1].key = 6;
    all[2].region = Region::EOF_;
    CHECK(all[1].half == 2048 && all[1].share == 1 && all[1].tens == 40 && all[1].px == 1);
    CHECK(stored::count(all, Region::endcap) == 498 && static_cast<int>(all[2].region) == 2);
}

void misfits() {
    Tracks all = tracks(3);
    CHECK_THROWS("the value 8 does not fit 'Tracks.plane', which is stored as u3", all[0].plane = 8);
    CHECK_THROWS("the value 257 does not fit 'Tracks.plane'", all[0].plane = 257);
    CHECK_THROWS("the value 2.5 does not fit 'Tracks.share'", all[0].share = 2.5);
    CHECK_THROWS("too large for 'Tracks.px'", all[0].px = 1e39);
    CHECK_THROWS("negative", all[0].tens -= 1);
    CHECK_THROWS("3 is outside the range 0..=2 of 'Tracks.region'", all[0].region = static_cast<Region>(3));
    CHECK_THROWS("3 is outside the range 0..=2 of 'region'", stored::count(all, static_cast<Region>(3)));
    Track bad = track(9);
    bad.dv[0] = 16;
    CHECK_THROWS("16 does not fit 'Tracks.dv'", all[1] = bad);
    CHECK_THROWS("16 does not fit 'Tracks.dv'", all.resize(9, bad));
    CHECK(all.size() == 3 && is_track(all[0], 0) && is_track(all[1], 1));
}

void neighbours_on_threads() {
    Tracks all(300);
    const auto fill = [&](int first) {
        for (int id = first; id < 300; id += 2) all[id] = track(id);
    };
    std::thread odd(fill, 1);
    fill(0);
    odd.join();
    for (int id = 0; id < 300; ++id) CHECK(is_track(all[id], id));
}

void stored_copies() {
    constexpr int count = 5003;
    const Tracks all = tracks(count);
    stored::Small small(count);
    std::vector<Track> structs(count);
    Tracks back(count);
    lay::copy(all, small);
    lay::copy(small, structs);
    lay::copy(structs, back);
    for (int id = 0; id < count; ++id) CHECK(is_track(back[id], id));

    // A subrange that ends inside a block leaves the rest of it alone.
    lay::copy(lay::subrange(all, 64, 4001), lay::subrange(back, 0, 4001));
    for (int id = 0; id < count; ++id) CHECK(is_track(back[id], id < 4001 ? id + 64 : id));
    structs.back().level = 99;
    CHECK_THROWS("99 is outside the range 100..=107 of 'Small.level'", lay::copy(structs, small));
}

void extern_values() {
    stored::Walkers walkers(3);
    CHECK(walkers[2].rngs[1].next() == 1);
    walkers[0].rngs[1] = host::Rng(40);
    walkers[0].region = Region::endcap;
    stored::Walker first = stored::first_walker(walkers);
    CHECK(first.rngs[1].next() == 41 && first.region == Region::endcap && walkers[1].rngs[0].next() == 41);
    lay::write("walkers.csv", walkers);
    walkers.clear();
    lay::read("walkers.csv", walkers);
    CHECK(walkers[1].rngs[0].next() == 43);
}

void stored_files() {
    for (const char* path : {"tracks.csv", "tracks.npy"}) {
        lay::write(path, tracks(70));
        Tracks all;
        lay::read(path, all);
        CHECK(all.size() == 70 && is_track(all[69], 69));
    }
    Tracks all = tracks(1);
    write_text("tracks.csv", "barrel,1,7,100,0,0,0,0,0,0,0,0\n\nEOF,1,8,100,0,0,0,0,0,0,0,0\n");
    CHECK_THROWS("tracks.csv:3: error: the value 8 does not fit 'Tracks.plane'", lay::read("tracks.csv", all));
    CHECK(all.size() == 1 && is_track(all[0], 0));
    stored::Small small;
    lay::read("tracks.csv", small);
    CHECK(small[0].region == Region::barrel && small[1].region == Region::EOF_);
}

using stored::Point;

void views_of_user_memory() {
    std::vector<Point> structs(19, {1.5f, {0, 0}, 9});
    std::vector<float> x(19);
    std::vector<double> w(2 * 19, 1);
    std::vector<std::uint8_t> n(19);
    const std::span first = std::span(w).first(19), second = std::span(w).last(19);
    using Columns = lay::View<stored::Columns>;
    const Columns columns = Columns::of_blocks({x, first, second, n}, 19);
    stored::add(lay::View<const stored::Structs>(structs), columns);
    CHECK(w[18] == 1 && w[19] == 2.5 && w.back() == 2.5 && &columns[3].x == &x[3]);
    CHECK(Columns::of_blocks(columns.blocks(), 19)[18].w[1] == 2.5);

    CHECK_THROWS("block 0 of a view has 76 bytes, but needs 80", Columns::of_blocks({x, first, second, n}, 20));
    CHECK_THROWS("3 blocks, but its layout has 4", Columns::of_blocks({x, w, n}, 19));
    CHECK_THROWS("items of 8 bytes, but needs those of 4", Columns::of_blocks({w, first, second, n}, 19));
    CHECK_THROWS("block 2 of a view is out of place", Columns::of_blocks({x, second, first, n}, 19));
    CHECK_THROWS("aligned to 4 bytes", Columns::of_blocks({{n.data() + 1, 8}, first, second, n}, 2));
    CHECK_THROWS("overlap", Columns::of_blocks({x, first, second, {x.data(), 19}}, 19));
    CHECK_THROWS("needs `layout Columns = aos;`", Columns{structs});
    CHECK_THROWS("a view cannot change", columns.array().push_back({}));
    CHECK_THROWS("same array",
                 stored::add(lay::View<stored::Structs>(structs), Columns::of_buffer(std::span(structs), 2)));
    n[18] = 10;
    CHECK_THROWS("10 is outside the range 0..=9 of 'Columns.n'", Columns::of_blocks({x, first, second, n}, 19));
}

void subranges() {
    stored::Blocks points(11, {1, {2, 3}, 4});
    stored::renew(lay::subrange(points, 4, 5), 0);
    for (int index = 0; index < 11; ++index) {
        const bool is_inside = index >= 4 && index < 9;
        CHECK(points[index].x == (is_inside ? -1 : 1) && points[index].n == (is_inside ? 0 : 4));
    }
    CHECK_THROWS("which a view cannot follow", stored::renew(lay::subrange(points, 4, 5), 1));
    CHECK_THROWS("cannot start at element 3, only at a multiple of 4", lay::subrange(points, 3, 1));
    CHECK_THROWS("a subrange of 4 from index 8 is outside", lay::subrange(points, 8, 4));
    CHECK_THROWS("share memory", lay::copy(lay::subrange(points, 0, 6), lay::subrange(points, 4, 6)));

    stored::Columns columns(30);
    lay::copy(points, lay::subrange(lay::subrange(columns, 5, 20), 2, 11));
    CHECK(columns[6].w[1] == 0 && columns[7].w[1] == 3 && columns[17].w[0] == 2 && columns[18].w[0] == 0);

    using Bits = lay::View<stored::Bits>;
    std::vector<std::uint64_t> words(Bits::buffer_size(7, 48) / 8);
    const Bits bits = Bits::of_buffer(words, 7, 48);
    stored::flip(lay::subrange(bits, 4, 2));
    CHECK(words.size() == 7 && std::ranges::count(bits, true) == 96 && bits(4, 0) && bits(5, 47));
}

}  // namespace

void test_storage() {
    defaults_and_rounding();
    misfits();
    neighbours_on_threads();
    stored_copies();
    extern_values();
    stored_files();
    views_of_user_memory();
    subranges();
}
