// Which nests count as stencils, and what their loops come out like.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/passes/snapshot.hpp"

namespace {

using layc::ir::Opcode;
using layc::tests::Snapshot;

std::string over_interior(const std::string& body) {
    return "parallel for i in 2..len(z, 0) - 2, j in 2..len(z, 1) - 2 { " + body + " }";
}

bool is_stencil(const std::string& statements) {
    return Snapshot("stencils", statements).remarks().find("as a stencil") != std::string::npos;
}

TEST_CASE("any nest that reads at constant offsets is a stencil") {
    CHECK(is_stencil(over_interior("z[i, j] = max(p[i - 2, j + 1], p[i, j]) * q[i, j];")));
    CHECK(is_stencil(
        over_interior("for d in -2..=2, e in -2..=2 { z[i, j] += f64(xs[d * d + e * e]) * p[i + d, j + e]; }")));
    CHECK(is_stencil("for j in 0..n, i in 0..n { z[i, j] = p[(i + 1) % n, j] - p[i, max(j - 1, 0)]; }"));
}

TEST_CASE("narrow indices, long inner loops and guarded checks that cannot fail leave a stencil one") {
    CHECK(is_stencil("let m = i32(n); parallel for i in 1..m, j in 1..m { z[i, j] = p[i - 1, j] + p[i, j + 1]; }"));
    CHECK(is_stencil(over_interior("for d in 0..19 { z[i, j] += p[i + d % 3 - 1, j + d / 9 - 1]; }")));
    CHECK(is_stencil(over_interior(
        "let w = [1.0, 2.0, 4.0]; for d in -1..=1 { z[i, j] += p[i + d, j] * (a > 0 ? w[1 - d] : 1.0); }")));
}

TEST_CASE("recurrences, transpositions and plain maps are no stencils") {
    CHECK(!is_stencil("for i in 1..n, j in 1..n { z[i, j] = z[i - 1, j] + p[i, j] + p[i, j - 1]; }"));
    CHECK(!is_stencil(over_interior("z[i, j] = p[j, i] + p[j, i + 1];")));
    CHECK(!is_stencil(over_interior("z[i, j] = p[i, j] + q[i + 1, j];")));
}

TEST_CASE("a costly value that neighbours in a row share is computed once") {
    const std::string body = "z[i, j] = sqrt(p[i, j - 1] * 2) + sqrt(p[i, j] * 2) + sqrt(p[i, j + 1] * 2);";
    const Snapshot snapshot("stencils", over_interior(body));
    CHECK(snapshot.remarks().find("share 1 buffered value") != std::string::npos);
    for (const layc::ir::Op* loop : snapshot.hot(Opcode::For))
        CHECK(std::ranges::count(loop->body().ops, Opcode::Sqrt, &layc::ir::Op::code) <= 1);
}

TEST_CASE("rows are prefetched, and large results are streamed") {
    const Snapshot snapshot("rows", over_interior("z[i, j] = p[i - 1, j] + p[i + 1, j];"));
    CHECK(!snapshot.hot_in_loops(Opcode::Prefetch).empty());
    CHECK(std::ranges::any_of(snapshot.hot_in_loops(Opcode::Write), &layc::ir::Op::streaming));
    CHECK(snapshot.hot_in_loops(Opcode::Gather).empty());
}

}  // namespace
