// Which nests are blocked, interchanged and fused, and which must stay as they are written.
#include <doctest/doctest.h>

#include "tests/passes/snapshot.hpp"

namespace {

using layc::ir::Opcode;
using layc::tests::Snapshot;

bool says(const std::string& word, const std::string& statements) {
    return Snapshot("carry", statements).remarks().find(word) != std::string::npos;
}

TEST_CASE("a product is tiled in whatever order its loops are written") {
    for (const char* loops : {"i in 0..n, j in 0..n, k in 0..n", "i in 0..n, k in 0..n, j in 0..n",
                              "k in 0..n, j in 0..n, i in 0..n", "i in 0..n, j in 0..=i, k in 0..n"}) {
        CAPTURE(loops);
        CHECK(says("register tiles", std::string("for ") + loops + " { z[i, j] += p[i, k] * q[k, j]; }"));
    }
}

TEST_CASE("a nest is not tiled if cells depend on each other, or if an operand is no matrix") {
    CHECK(!says("register tiles", "for i in 0..n, j in 0..n, k in 0..n { z[i, j] += z[i, k] * z[k, j]; }"));
    CHECK(!says("register tiles", "for i in 0..n, j in 0..n, k in 0..n { z[i, j] += f64(xs[i] - ys[k]) * q[k, j]; }"));
}

TEST_CASE("an elimination is blocked only if its pivot row is finished") {
    const auto from = [](const std::string& row) {
        return "for k in 0..n - 1 { for i in k + 1..n, j in k + 1..n { z[i, j] -= z[i, k] * z[" + row + ", j]; } }";
    };
    CHECK(says("steps at a time", from("k")));
    CHECK(!says("steps at a time", from("k + 1")));
}

TEST_CASE("the loop that walks along memory moves inwards, unless a dependence crosses it") {
    CHECK(says("interchanged", "parallel for j in 0..n { for i in 1..n { z[i, j] += z[i - 1, j]; } }"));
    CHECK(!says("interchanged", "parallel for i in 0..n { for j in 1..n { z[i, j] += z[i, j - 1]; } }"));
    CHECK(!says("interchanged", "for j in 1..n, i in 0..n { z[i, j] += z[i + 1, j - 1]; }"));
    CHECK(says("blocked", "parallel for [i, j] in z { z[i, j] = p[j, i]; }"));
}

TEST_CASE("loops that each look better inside the other change places once") {
    const std::string remarks =
        Snapshot("carry",
                 "var more = Events(n); parallel for i in 0..n, j in 0..n { events[i].rest[j] = more[j].rest[i]; }")
            .remarks();
    CHECK(remarks.find("interchanged") != std::string::npos);
    CHECK(remarks.find("interchanged") == remarks.rfind("interchanged"));
}

TEST_CASE("loops fuse only if threads can still accumulate into copies of their own") {
    const auto then = [](const std::string& statement) {
        return "parallel for x in xs { ys[0] += x; } parallel for [i] in xs { " + statement + " }";
    };
    CHECK(says("fused", then("ys[1] += xs[i];")));
    CHECK(!says("fused", then("ys[1] max= xs[i];")));
    CHECK(!says("fused", then("xs[i] *= ys[1];")));
}

TEST_CASE("adjacent parallel loops fuse if each iteration needs only its own") {
    CHECK(says("fused", "parallel for x in xs { x *= a; } parallel for [i] in xs { ys[i] = xs[i]; }"));
    CHECK(!says("fused", "parallel for x in xs { x *= a; } parallel for [i] in xs { ys[i] = xs[0]; }"));
}

TEST_CASE("a recurrence takes the last element from a variable") {
    const Snapshot ir("carry", "for i in 1..len(xs) { xs[i] = xs[i - 1] * a; }");
    CHECK(ir.hot_in_loops(Opcode::Load).empty());
    CHECK(ir.hot_in_loops(Opcode::Store).size() == 1);
}

}  // namespace
