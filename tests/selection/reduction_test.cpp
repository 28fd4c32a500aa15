#include <doctest/doctest.h>

#include "tests/selection/choosing.hpp"

namespace {

using namespace layc;
using namespace layc::testing;

std::string storage_of(const std::string& element, const passes::Options& options) {
    const ir::Module module = with_layouts(
        "record R { v: " + element + " } array A: R[]; enum Side { L, M, R } kernel k(a: mut A, b: A) { copy(b, a); }",
        options);
    const ir::ArrayType& type = module.array_types.front();
    return to_string(*type.layout.plan.cells.at(0).encoding, type.leaves[0].scalar);
}

TEST_CASE("for size, a leaf takes the fewest bits that its declaration allows") {
    const std::pair<const char*, const char*> cases[] = {
        {"bool", "u1"},
        {"Side", "u2"},
        {"i32 in -1..=1", "i2"},
        {"i32 in -1..=0", "offset(-1, 1)"},
        {"i64 in 0..=4095", "u12"},
        {"i64 in 0..=4096", "u13"},
        {"i32 in 1970..=2030 = 1990", "offset(1970, 6)"},
        {"u8 in 7..=7 = 7", "offset(7, 1)"},
        {"u8 in 0..=255", "u8"},
        {"f64 within 1e-5", "float(8, 16)"},
        {"f64 in 0..=1 within 0.001 absolute", "fixed(0, 1, 9)"},
        {"f64 in 1..=1000 within 0.01 = 1", "float(5, 6)"},
        {"f64 in 1..=inf within 0.01 = 1", "float(8, 6)"},
    };
    for (const auto& [element, storage] : cases) CHECK(storage_of(element, least_size) == storage);
}

TEST_CASE("for speed, it takes a hardware type") {
    CHECK(storage_of("i64 in 0..=4095", avx512) == "u16");
    CHECK(storage_of("i32 in 1970..=2030 = 1990", avx512) == "offset(1970, 8)");
    for (const passes::Options& options : {avx512, passes::Options{}, passes::Options{.machine = {ir::Target::Cuda}}}) {
        CHECK(storage_of("f64 within 1e-5", options) == "f32");
        CHECK(storage_of("f32 within 0.01", options) == "bf16");
        CHECK(storage_of("f64 within 1e-9", options) == "f64");
    }
}

TEST_CASE("nothing is reduced without leave") {
    CHECK(storage_of("i64", least_size) == "i64");
    CHECK(storage_of("f64", least_size) == "f64");
    CHECK(storage_of("f64 in 0..=1", least_size) == "f64");
}

TEST_CASE("for size there is no padding, even where rows would be faster") {
    const ir::Module module = with_layouts(R"(record R { a: u8, b: f64, c: i32 in 0..=7, d: f32 } array A: R[];
        kernel k(a: A, order: i32[]) { for at in order { print(a[at]); } })",
                                           least_size);
    CHECK(module.array_types.front().layout.bytes_per_element() == 13.375);
}

TEST_CASE("flags stay bytes where threads would contend for their words") {
    const std::string flags =
        "array A: bool[]; kernel count(a: A) -> i64 { var n = 0; parallel for f in a { n += i64(f); } return n; }";
    CHECK(choice(flags) == "soa as u1");
    CHECK(choice(flags + "kernel mark(a: mut A, order: i32[]) { parallel for at in order { a[at] = true; } }") ==
          "aos");
}

TEST_CASE("an explanation gives the bytes before and after, and why") {
    check_holds(explanation(R"(record R { year: i64 in 0..=4095, x: f64 within 1e-5, n: i16 } array A: R[];
                    kernel k(a: A) { for r in a { print(r); } })"),
                {"A: 8 bytes per element. As declared its leaves take 18, and a C struct of them 24.",
                 "year: from 64 bits to 16, since that holds all of 0..=4095; 12 would do",
                 "x: from 64 bits to 32, since `within 1e-05` allows the rounding"});
}

const std::string scratch = R"(record R { digit: i64, count: i64, note: f64 } array A: R[];
    kernel k(n: i64, given: mut A) {
        var a = A(n);
        var b = A(n);
        for [i] in a { a[i] = R(i % 10, 0, 1.5); }
        for round in 0..n {
            for [i] in a { b[i] = R(a[i].digit, a[i].count + 1, 2.5); }
            swap(a, b);
        }
        for r in a { print(r.digit, r.count); }
    )";

TEST_CASE("a local array drops what is never read, and narrows what stays small") {
    const std::string text = explanation(scratch + "}");
    check_holds(text, {"A: 24 bytes per element",
                       "The local array `a` on line 3 takes 9 bytes per element: note is never read; digit stays in "
                       "0..=9 and is stored as u8.",
                       "digit: inferred;"});
    check_holds(explanation(scratch + "}" + text), {"takes 9 bytes per element"});
    check_holds(explanation(scratch + "}", least_size), {"takes 8.5 bytes per element"});
    check_holds(explanation(scratch + "} layout A = soa;"), {"takes 16 bytes per element: note is never read."});
}

TEST_CASE("an array that may reach the caller keeps everything") {
    CHECK(explanation(scratch + "swap(b, given); }").find("local array") == std::string::npos);
}

}  // namespace
