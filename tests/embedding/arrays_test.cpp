#include <array>
#include <filesystem>
#include <span>
#include <utility>

#include "tests/embedding/shared.hpp"

namespace lay::jit {
namespace {

using Floats = std::vector<float>;
using Integers = std::vector<int>;
using IntegerLists = std::vector<Integers>;

TEST_CASE("fields are read and written by name") {
    Array tracks = samples().make("Tracks", {3}).value();
    const std::vector<Field> fields = tracks.fields();
    REQUIRE(fields.size() == 10);
    CHECK(std::tuple(fields[5].name, fields[5].type, fields[5].is_list) == std::tuple("m[1][0]", "i16", false));
    CHECK(std::tuple(fields[9].name, fields[9].type, fields[9].is_list) == std::tuple("hits.cell", "u8", true));
    CHECK(tracks.get<int>("weight").value() == Integers{2, 2, 2});

    tracks.set("m[1][0]", {-5, 6}, 1).value();
    CHECK(tracks.get<int>("m[1][0]").value() == Integers{0, -5, 6});
    CHECK(tracks.get<int>("m[0][1]", 1, 1).value() == Integers{0});
    check_fails(tracks.set("m[1][0]", {1, 2.5}), "2.5 does not fit i16, the type of 'Tracks.m[1][0]'");
    check_fails(tracks.get<unsigned>("m[1][0]"), "-5 does not fit u32");
    check_fails(tracks.set("charge", {1, 2}), "outside the range -1..=1");
    CHECK(tracks.get<int>("charge").value() == Integers{0, 0, 0});
    check_fails(tracks.set("charge", {1, 1}, 2), "2 elements from position 2 are outside");
    check_fails(tracks.get<int>("charge", -1), "position -1 is outside");
    check_fails(tracks.get<int>("chrage"), "did you mean 'charge'?");
}

TEST_CASE("lists last through kernels, files and other modules") {
    Array tracks = samples().make("Tracks", {3}).value();
    tracks.set("hits.cell", IntegerLists{{1, 2}, {}, {3}}).value();
    check_fails(tracks.set("hits.cell", IntegerLists{{}, {1, 2, 3, 4}}), "holds at most 3");
    check_fails(tracks.get<int>("hits.cell"), "is a list");
    samples().call("collect", {tracks}).value();
    CHECK(tracks.get<Integers>("hits.time").value() == IntegerLists{{0, 0, 2}, {2}, {0, 2}});

    const std::string path = "embedding_tracks.csv";
    tracks.write(path).value();
    const Array read = samples().read("Tracks", path).value();
    std::filesystem::remove(path);
    check_fails(samples().read("Tracks", path), "embedding_tracks.csv: error:");

    std::optional<Module> other = Module::compile(R"(
        record Vec { x: f32, y: f32 }
        record Hit { time: f64, cell: u8 }
        record Track { pos: Vec, charge: i32, m: i16[2, 2], weight: f64, hits: list<Hit> }
        array Others: Track[];
        layout Others = aos { hits: inline(1); }
        kernel count(others: Others) -> i64 { return len(others); })")
                                      .value();
    check_fails(other->call("count", {read}), "not one of another module");
    check_fails(other->copy("Others", samples().make("f32[]", {1}).value()), "fields are not those of 'Others'");
    const Array copy = other->copy("Others", read).value();
    other.reset();
    CHECK(copy.get<Integers>("hits.cell").value() == IntegerLists{{1, 2, 7}, {7}, {3, 7}});
}

TEST_CASE("positions are row-major under any order") {
    Array grid = samples().make("Grid", {2, 3}).value();
    grid.set("", {1, 2, 3, 4, 5, 6}).value();
    const Integers matrix{10, 20, 30, 40, 50, 60};
    CHECK(samples().call<int>("corner", {grid, samples().bind("i32[,]", matrix, {3, 2}).value()}).value() == 34);
    CHECK(samples().copy("i32[,]", grid)->get<int>().value() == Integers{1, 2, 3, 4, 5, 6});
}

TEST_CASE("an array that cannot be made is an error") {
    check_fails(samples().make("Track", {1}), "did you mean 'Tracks'?");
    check_fails(samples().make("Grid", {1}), "has rank 2");
    check_fails(samples().make("Grid", {1, -1}), "negative extent");
    check_fails(samples().make("Grid", {1L << 40, 1L << 40}), "not enough memory");
}

TEST_CASE("kernels work in the user's memory") {
    Floats xs{1, 2, 3};
    Floats ys{4, 5, 6};
    samples().call("flip", {samples().bind_groups("Columns", {xs, ys}).value()}).value();
    CHECK(xs == Floats{4, 5, 6});

    const Array x = samples().bind("f32[]", xs).value();
    samples().call("trade", {x, samples().bind("f32[]", ys).value()}).value();
    CHECK(xs == Floats{4, 5, 1});
    CHECK(ys == Floats{6, 2, 3});
    check_fails(samples().call("lengthen", {x}), "changed the extents of 'a'");
    CHECK(xs == Floats{4, 5, 1});
}

TEST_CASE("memory that does not suit a layout is refused") {
    Floats floats(8);
    Integers integers(6);
    check_fails(samples().bind("Blocks", floats), "compile with the layout `Blocks = aos`");
    check_fails(samples().bind("Columns", floats), "has 2 groups");
    check_fails(samples().bind("Grid", integers, {2, 3}), "`Grid = aos row_major pad(0)`");
    check_fails(samples().bind("Tracks", floats), "holds lists");
    check_fails(samples().bind("f32[]", integers), "is of f32, but the memory that it is bound to is of i32");
    check_fails(samples().bind("i32[,]", integers, {2, 4}), "has 24 bytes");
    check_fails(samples().bind("i32[,]", integers, {-2, -3}), "cannot have the extent -2");
    check_fails(samples().bind_groups("Columns", {floats, floats}), "the same memory");
    std::vector<std::array<char, 5>> odd(2);
    check_fails(samples().bind("Picks", odd), "takes 8 bytes");
    const std::span shifted(reinterpret_cast<std::array<char, 8>*>(reinterpret_cast<char*>(floats.data()) + 1), 2);
    check_fails(samples().bind("Picks", shifted), "aligned to 4 bytes");
}

TEST_CASE("the user's values are checked on each call") {
    struct Pick {
        int index;
        char is_on;
    };
    std::vector<Pick> picks{{3, 1}, {0, 0}};
    const Array bound = samples().bind("Picks", picks).value();
    CHECK(samples().call<int>("picked", {bound}).value() == 40);
    picks[1] = {1 << 30, 1};
    check_fails(samples().call("picked", {bound}), "outside the range 0..=3 of 'Picks.index'");
    picks[1] = {0, 2};
    check_fails(samples().call("picked", {bound}), "neither 0 nor 1");
}

TEST_CASE("what a kernel writes is its own") {
    Floats floats{1, 2, 3};
    const Array front = samples().bind("f32[]", std::span(floats).first(2)).value();
    const Array back = samples().bind("f32[]", std::span(floats).last(2)).value();
    const Array owned = samples().copy("f32[]", front).value();
    check_fails(samples().call("axpy", {1, front, back}), "'x' and 'y' share memory");
    check_fails(samples().call("axpy", {1, owned, owned}), "'x' and 'y' share memory");
    CHECK(samples().call<int>("dotted", {back, back}).value() == 4);

    Array constant = samples().bind("f32[]", std::as_const(floats)).value();
    check_fails(samples().call("axpy", {1, owned, constant}), "bound to const memory");
    check_fails(constant.set("", {1}), "bound to const memory");
}

}  // namespace
}  // namespace lay::jit
