#include <doctest/doctest.h>

#include <cmath>

#include "analysis/list_cost.hpp"
#include "passes/layout_selection/select_layouts.hpp"
#include "reports/explain.hpp"
#include "tests/selection/choosing.hpp"

namespace {

using namespace layc;
using namespace layc::testing;

const std::string in_order = "kernel k(a: mut A) { parallel for r in a { for x in r.xs { x += r.by; } } }\n";
const std::string at_random =
    "kernel k(a: mut A, order: i32[]) { for at in order { for x in a[at].xs { x += a[at].by; } } }\n";

/// The list's length is leaf 0.
std::string rows_with(const std::string& list) { return "record R { xs: " + list + ", by: i32 } array A: R[];\n"; }

ir::ListLengths lengths_between(int shortest, int longest) {
    ir::ListLengths lengths;
    for (int length = shortest; length <= longest; ++length) lengths.add(length, 10000);
    return lengths;
}

ir::ListLengths power_law(double exponent) {
    ir::ListLengths lengths;
    for (int length = 1; length < 10000; ++length)
        lengths.add(length, static_cast<std::uint64_t>(1e9 * std::pow(length, -exponent)));
    return lengths;
}

passes::Options knowing(const ir::ListLengths& lengths, ir::Target target = ir::Target::Avx512) {
    return {.machine = {target}, .loaded_lengths = {{{0, 0}, lengths}}};
}

TEST_CASE("a histogram has a bin for each short length and each power of two") {
    for (const std::int64_t length : {0, 1, 127, 128, 255, 256, 1 << 20, 0x7fffffff}) {
        const std::int64_t bin = ir::ListLengths::bin_of(length);
        REQUIRE(bin < ir::ListLengths::bin_count);
        CHECK(ir::ListLengths::shortest_in(bin) <= length);
        CHECK(length < ir::ListLengths::shortest_in(bin + 1));
    }
    const analysis::LengthEstimate estimate(lengths_between(0, 3), analysis::LengthEstimate::Source::Profile);
    CHECK(estimate.mean() == 1.5);
    CHECK(estimate.share_longer(1) == 0.5);
    CHECK(estimate.items_beyond(1) == 0.75);
    CHECK(estimate.slots_for(1) == 3);
}

TEST_CASE("with no lengths to go by, only a small bound gives inline slots") {
    CHECK(choice(rows_with("list<i32, 8>") + in_order) == "soa { xs: inline(all) split; }");
    CHECK(choice(rows_with("list<i32, 8>") + at_random) == "aos { xs: inline(all) whole; }");
    for (const char* list : {"list<i32>", "list<i32, 1000>"})
        check_holds(choice(rows_with(list) + in_order), {"inline(0)"});
    check_holds(choice(rows_with("list<i32, 8>") + in_order, knowing(lengths_between(0, 0))), {"inline(all)"});
}

TEST_CASE("short lists are split where they are visited in order, and whole where at random") {
    for (const ir::Target target : {ir::Target::Avx2, ir::Target::Avx512, ir::Target::Cuda}) {
        const passes::Options options = knowing(lengths_between(0, 5), target);
        CHECK(choice(rows_with("list<i32>") + in_order, options) == "soa { xs: inline(5) split; }");
        check_holds(choice(rows_with("list<i32>") + at_random, options), {"aos", "whole"});
    }
}

TEST_CASE("outliers and long lists go to the arena") {
    ir::ListLengths lengths = lengths_between(1, 4);
    lengths.add(100, 10);
    check_holds(choice(rows_with("list<i32, 100>") + in_order, knowing(lengths)), {"inline(4)"});
    check_holds(choice(rows_with("list<i32>") + in_order, knowing(lengths_between(200, 900))), {"inline(0)"});
}

TEST_CASE("lists whose lengths follow a power law take at most twice the memory of CSR") {
    const std::string alone = "record R { xs: list<i32> } array A: R[];\n";
    for (const double exponent : {1.8, 2.1, 2.5, 3.0}) {
        const analysis::ListEstimates actual{{0, {power_law(exponent), analysis::LengthEstimate::Source::Profile}}};
        for (const char* kernel :
             {"kernel k(a: mut A) { parallel for r in a { for x in r.xs { x += 1; } } }",
              "kernel k(a: mut A, order: i32[]) { for at in order { for x in a[at].xs { x += 1; } } }"}) {
            for (const passes::Options& options : {avx512, knowing(power_law(exponent))}) {
                const ir::Layout layout = with_layouts(alone + kernel, options).array_types[0].layout;
                CHECK(layout.bytes_per_element() + analysis::arena_bytes(layout, actual) <=
                      2 * (4 + 4 * actual.at(0).mean()));
            }
        }
    }
}

TEST_CASE("what a layout says of a list is kept, and the rest is chosen") {
    const auto with = [](const std::string& layout, const std::string& kernel) {
        return choice(rows_with("list<i32>") + kernel + "layout A = " + layout + ";", knowing(lengths_between(0, 5)));
    };
    CHECK(with("inline(3)", in_order) == "soa { xs: inline(3) split; }");
    CHECK(with("soa", in_order) == "soa { xs: inline(5) split; }");
    CHECK(with("aos", at_random) == "aos { xs: inline(5) whole; }");
    check_holds(with("{ xs: inline(5) split; }", at_random), {"inline(5) split"});
    check_holds(with("soa whole", at_random), {"soa", "whole"});
}

TEST_CASE("items are stored in as little as their declarations allow") {
    check_holds(choice(rows_with("list<i32, 8> in 0..=100") + in_order), {"xs: as u8 inline(all)"});
    check_holds(choice("record R { xs: list<f64> within 1e-5 } array A: R[];"), {"as f32 inline(0)"});
}

TEST_CASE("a fixed array that a loop runs along stays whole, while one that is used across elements is split") {
    CHECK(choice("record R { row: f32[32], pos: f32[3], vel: f32[3] } array A: R[];"
                 "kernel k(a: mut A) -> f32 { var all: f32 = 0; parallel for r in a { r.pos[0] += r.vel[0];"
                 "if r.pos[0] > 1 { for s in r.row { s *= 2; } } } return all; }") == "{ pos, vel: soa; row: aos; }");
}

TEST_CASE("loops over lists learn the mean length") {
    const auto trips = [](const passes::Options& options) {
        const ir::Module module = with_layouts(rows_with("list<i32>") + in_order, options);
        std::vector<float> found;
        walk(module.functions.front().body, [&](const ir::Op& op) {
            if (op.trips) found.push_back(*op.trips);
        });
        return found;
    };
    CHECK(trips(knowing(lengths_between(10, 20))) == std::vector<float>{15});
    CHECK(trips(avx512).empty());
}

TEST_CASE("the explanation gives the reasons, and is the same layout when it is read back") {
    const std::string program = R"(
        record Hit { energy: f32 within 0.01, seen: bool, pair: i16[2] }
        record Side { marks: list<i64, 3> in 0..=100 }
        record R { xs: list<i32>, by: i32, hits: list<Hit, 4>, sides: Side[2] }
        array A: R[];
        kernel j(a: A, order: i32[]) { for at in order { print(a[at].hits, a[at].sides); } })" +
                                in_order;
    const ir::Module chosen = with_layouts(program, knowing(lengths_between(0, 5)));
    const std::string text = reports::explain_layout(chosen, chosen.array_types[0]);
    check_holds(
        text, {"An item of xs takes 4 in its arena", "xs: inline(5), which holds 100% of the lists; the data has 2.5",
               "xs: split, since `k`", "hits: inline(all), since its bound of 4 is small", "(CSR) would make it 14."});
    const ir::Module pinned = with_layouts(program + text);
    CHECK(format_table(pinned.array_types[0].layout) == format_table(chosen.array_types[0].layout));
    CHECK(choice(program + text) == choice(program, knowing(lengths_between(0, 5))));
}

TEST_CASE("other inline sizes and slots are always among the layouts to measure") {
    std::string texts;
    for (const passes::RankedLayouts& ranked :
         passes::rank_layouts(checked(rows_with("list<i32>") + in_order), knowing(lengths_between(0, 6)), 100))
        texts += ranked.is_uniform ? ranked.text : "";
    check_holds(texts, {"inline(0)", "inline(3) split", "inline(3) whole", "inline(6) whole"});
}

}  // namespace
