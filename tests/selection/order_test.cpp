#include <doctest/doctest.h>

#include "analysis/cache_model.hpp"
#include "passes/layout_selection/select_layouts.hpp"
#include "tests/selection/choosing.hpp"

namespace layc::testing {
namespace {

/// Of all named array types.
std::string orders_of(const std::string& program, const passes::Options& options = avx512) {
    std::string text;
    for (const ir::ArrayType& type : with_layouts(program, options).array_types) {
        if (!type.name.empty() && type.rank > 1) text += (text.empty() ? "" : " ") + to_string(type.layout.order());
    }
    return text;
}

std::string over_matrix(const std::string& body) {
    return "array M: f64[,]; kernel k(m: mut M, n: i64) -> f64 { var sum = 0.0; " + body + " return sum; }";
}

const std::string two_products = R"(kernel k(a: A, b: B, x: f64[], y: mut f64[]) {
    parallel for [i] in y {
        var sum = 0.0;
        for [j] in x { sum += (a[i, j] + b[i, j]) * x[j]; }
        y[i] = sum;
    }
})";

TEST_CASE("an exact sum along rows wants columns, in all its matrices at once") {
    const std::string types = "array A, B: f64[,]; ";
    CHECK(orders_of(types + two_products) == "column_major column_major");
    CHECK(orders_of(types + two_products, {.machine = {ir::Target::Avx2}}) == "column_major column_major");
    CHECK(orders_of(types + two_products, {.machine = {ir::Target::Cuda}}) == "column_major column_major");
    CHECK(orders_of(types + "fast " + two_products) == "row_major row_major");
    CHECK(orders_of(types + two_products, {}) == "row_major row_major");
    CHECK(orders_of(types + "layout A = row_major; layout B = morton;" + two_products) == "row_major morton");
    CHECK(orders_of(types + "layout A = aos; layout B = aos;" + two_products) == "row_major row_major");
    CHECK(orders_of(types + "layout A = soa;" + two_products) == "column_major column_major");
}

TEST_CASE("loops that can be interchanged leave rows as they are, and others get the order that they walk in") {
    CHECK(orders_of(over_matrix("parallel for j in 0..n, i in 0..n { m[i, j] *= 2; }")) == "row_major");
    CHECK(orders_of(over_matrix("for j in 0..n, i in 0..n { m[i, j] *= 2; }")) == "row_major");
    CHECK(orders_of(over_matrix("parallel for j in 0..n { for i in 1..n { m[i, j] += m[i - 1, j]; } }")) ==
          "row_major");
    CHECK(orders_of(over_matrix("parallel for i in 0..n { for j in 1..n { m[i, j] += m[i, j - 1]; } }")) ==
          "column_major");
    CHECK(orders_of(over_matrix("for j in 0..n, i in 0..n { sum += m[i, j]; }")) == "column_major");
    CHECK(orders_of(R"(array F: f32[,,]; kernel k(f: F, n: i64) -> f32 {
        var sum: f32 = 0;
        for i in 0..n, k in 0..n, j in 0..n { sum += f[i, j, k]; }
        return sum; })") == "dims(0, 2, 1)");
}

TEST_CASE("contractions work on copies, and keep rows") {
    CHECK(orders_of(R"(array A, B, C: f64[,]; kernel k(a: A, b: B, c: mut C, n: i64) {
        parallel for [i, j] in c { for k in 0..n { c[i, j] += a[i, k] * b[j, k]; } } })") ==
          "row_major row_major row_major");
    CHECK(orders_of(over_matrix(R"(for k in 0..n { parallel for i in k + 1..n {
        m[i, k] /= m[k, k];
        for j in k + 1..n { m[i, j] -= m[i, k] * m[k, j]; } } })")) == "row_major");
}

TEST_CASE("where loops disagree, stores and repeated loops win") {
    const std::string rows = "for i in 0..n, j in 0..n { sum += m[i, j]; }";
    const std::string columns = "for j in 0..n, i in 0..n { sum += m[i, j]; }";
    CHECK(orders_of(over_matrix(rows + columns)) == "row_major");
    const std::string stores = "for j in 0..n, i in 0..n { sum = sum * 3 + m[i, j]; m[i, j] = sum; }";
    CHECK(orders_of(over_matrix(rows + stores)) == "column_major");
    CHECK(orders_of(over_matrix(rows + "for t in 0..20 { " + columns + " }")) == "column_major");
    CHECK(orders_of(over_matrix("for [i, j] in m { m[i, j] = f64(i); }" + columns)) == "column_major");
}

TEST_CASE("signatures name the patterns of affine accesses") {
    for (const auto& [body, signature] : std::initializer_list<std::pair<const char*, const char*>>{
             {"for i in 0..n, j in 0..n { sum += m[i, j]; }", "by row 100%"},
             {"for j in 0..n, i in n - 1..=0 step -1 { sum += m[i, j]; }", "by column 100%"},
             {"for i in 1..n, j in 1..n { sum += m[i - 1, j] * m[i, j - 1]; }", "stencil 100%"},
             {"for a in 0..n, b in 0..n, i in 0..8, j in 0..8 { sum += m[8 * a + i, 8 * b + j]; }", "by block 100%"},
             {"for d in 0..n, i in 0..d { sum += m[i, d - i]; }", "diagonal 100%"},
             {"for k in 0..n { sum += m[k * k % n, k * k * k % n]; }", "random 100%"}}) {
        check_holds(explanation(over_matrix(body)), {"Signature, from the source", signature});
    }
}

TEST_CASE("the cache model knows lines, sets and the reach of the TLB") {
    const auto column_misses = [](double extent, const ir::Order& order) {
        const analysis::Walk walk{.rank = 2, .extents = {extent, extent}, .bytes = 8, .steps = {{{0, 1}}, {{1, 0}}}};
        const analysis::Nest nest{.levels = {{extent}, {extent}}, .walks = {walk}};
        analysis::Misses misses = analysis::count_misses(nest, 1, {order}, {}).front();
        for (double& count : misses) count /= extent * extent;
        return misses;
    };
    CHECK(column_misses(256, {})[0] == doctest::Approx(0.125));
    CHECK(column_misses(256, ir::Order::dense())[0] == doctest::Approx(1));
    CHECK(column_misses(256, {.pad = 8})[0] == doctest::Approx(0.125));
    CHECK(column_misses(1000, {})[0] == doctest::Approx(1));
    CHECK(column_misses(1000, {})[1] == doctest::Approx(0.125));
    CHECK(column_misses(1000, {})[3] < 0.01);
    CHECK(column_misses(2000, {})[3] == doctest::Approx(1));
    CHECK(column_misses(2000, ir::Order::column_major(2))[0] == doctest::Approx(0.125));
}

TEST_CASE("the ranking holds other orders") {
    const auto ranking =
        passes::rank_layouts(checked(over_matrix("for j in 0..n, i in 0..n { sum += m[i, j]; }")), avx512, 8);
    check_holds(ranking.front().text, {"column_major"});
    check_holds(ranking.back().text, {"row_major"});
    CHECK(ranking.back().cost > 1.5);
}

}  // namespace
}  // namespace layc::testing
