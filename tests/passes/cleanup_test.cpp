// What clean-up and the loop passes remove, and what they must leave.
#include <doctest/doctest.h>

#include "tests/passes/snapshot.hpp"

namespace {

using layc::ir::Opcode;
using layc::tests::Snapshot;

TEST_CASE("clean-up merges equal work and drops unused work") {
    const Snapshot ir("clean-up", "let unused = sqrt(a); print(a * a, a * a, n * 1 + 0);");
    CHECK(ir.all(Opcode::Mul).size() == 1);
    CHECK(ir.all(Opcode::Sqrt).empty());
    CHECK(ir.all(Opcode::Add).empty());
}

TEST_CASE("clean-up keeps float operations that can change a bit") {
    const Snapshot ir("clean-up", "print(a + 0, a * 0, a - a, a / 3, a / 4);");
    CHECK(ir.all(Opcode::Add).size() == 1);
    CHECK(ir.all(Opcode::Sub).size() == 1);
    CHECK(ir.all(Opcode::Div).size() == 1);
    CHECK(ir.all(Opcode::Mul).size() == 2);
}

TEST_CASE("an unused load goes, but its check stays") {
    const Snapshot ir("ranges", "let unused = xs[n];");
    CHECK(ir.all(Opcode::Load).size() == 1);  // of n
    CHECK(ir.all(Opcode::Check).size() == 1);
}

TEST_CASE("a store is forwarded to a load unless another may come between") {
    const auto loads = [](const char* statements) { return Snapshot("clean-up", statements).all(Opcode::Load).size(); };
    CHECK(loads("xs[0] = 1; ys[0] = 2; print(xs[0]);") == 0);
    CHECK(loads("xs[0] = 1; xs[len(ys)] = 2; print(xs[0]);") == 1);
    CHECK(loads("xs[0] = 1; swap(xs, ys); print(xs[0]);") == 1);
}

TEST_CASE("a fixed array lives in registers once its indices are constants") {
    const std::string fill = "var v: f32[4]; for k in 0..4 { v[k] = a * f32(k); }";
    CHECK(Snapshot("unroll", fill + "print(v[3]);").all(Opcode::Declare).empty());
    CHECK(Snapshot("unroll", fill + "print(v[n]);").all(Opcode::Declare).size() == 1);
}

TEST_CASE("invariants leave a loop, but not a load that a condition guards") {
    const Snapshot ir("hoist", "for x in xs { x = sqrt(a); if x > 9 { x = ys[0]; } }");
    CHECK(ir.hot_in_loops(Opcode::Sqrt).empty());
    CHECK(ir.hot(Opcode::Sqrt).size() == 1);
    CHECK(ir.hot_in_loops(Opcode::Check).size() == 1);
}

TEST_CASE("ranges delete just the checks that cannot fail") {
    const auto checks = [](const char* statements) { return Snapshot("ranges", statements).all(Opcode::Check).size(); };
    CHECK(checks("for i in 0..len(xs) { xs[i] = 1; }") == 0);
    CHECK(checks("for i in 1..len(xs) - 1 { xs[i] = xs[i - 1] + xs[i + 1]; }") == 0);
    CHECK(checks("if n >= 0 && n < len(xs) { xs[n] = 1; }") == 0);
    CHECK(checks("for e in events { e.rest[n & 7] = 1; }") == 0);
    CHECK(checks("for i in 0..=len(xs) { xs[i] = 1; }") == 1);
    CHECK(checks("if n < len(xs) { xs[n] = 1; }") == 1);
    CHECK(checks("if n >= 0 && n + 1 < len(xs) { xs[n] = 1; }") == 1);
    CHECK(checks("for i in 0..len(xs) { swap(xs, ys); xs[i] = 1; }") == 1);
}

TEST_CASE("a loop with affine indices gets a version without checks") {
    const Snapshot ir("version-loops", "for i in 0..n { xs[i] = ys[2 * i + 1]; }");
    CHECK(ir.hot_in_loops(Opcode::Check).empty());
    CHECK(ir.all(Opcode::Check).size() == 2);
}

TEST_CASE("a check that depends on data stays in the loop, unless checks are off") {
    const std::string gather = "for [i] in ks { xs[ks[i]] = 1; }";
    CHECK(Snapshot("version-loops", gather).hot_in_loops(Opcode::Check).size() == 1);
    CHECK(Snapshot("version-loops", gather, {}, {.checked = false}).all(Opcode::Check).empty());
}

}  // namespace
