// Which loops get lanes, threads and filters, and which memory operations they end with.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/passes/snapshot.hpp"

namespace {

using layc::ir::Op;
using layc::ir::Opcode;
using layc::tests::Snapshot;

constexpr const char* lowered = "place-variables";

bool gets_lanes(const std::string& statements) {
    const Snapshot ir("choose-vector-loops", statements, {},
                      {.machine = {layc::ir::Target::Avx2}, .vectorize = layc::passes::Vectorize::Always});
    return ir.first(Opcode::For).lanes > 1;
}

TEST_CASE("an ordinary loop gets lanes only where no result can change") {
    CHECK(gets_lanes("for x in xs { x *= a; }"));
    CHECK(gets_lanes("var total: i32; for k in ks { total += k; } print(total);"));
    CHECK(!gets_lanes("var total: f32; for x in xs { total += x; } print(total);"));
    CHECK(!gets_lanes("for i in 1..len(xs) { xs[i] = xs[i - 1] * a; }"));
    CHECK(!gets_lanes("for x in xs { if x < 0 { break; } x = 1; }"));
    CHECK(!gets_lanes("for x in xs { print(x); }"));
}

TEST_CASE("a parallel loop gets lanes through sums, pushes and divergent loops") {
    CHECK(gets_lanes("var total: f32; parallel for x in xs { total += x; } print(total);"));
    CHECK(gets_lanes("parallel for x in xs { if x > 0 { ys.push(x); } }"));
    CHECK(gets_lanes("parallel for x in xs { while x > 1 { x = x * 0.5; } }"));
}

TEST_CASE("only the outermost parallel loop gets threads") {
    const auto spreads = [](const char* statements) {
        return Snapshot("threads", statements).all(Opcode::Chunks).size();
    };
    CHECK(spreads("for x in xs { x = 1; }") == 0);
    CHECK(spreads("parallel for x in xs { var sum: f32; parallel for y in ys { sum += y; } x = sum; }") == 1);
}

TEST_CASE("a vector loop has an unmasked main part and a masked tail") {
    const Snapshot ir("vectorize", "parallel for x in xs { x *= a; }");
    const auto stores = ir.hot_in_loops(Opcode::Store);
    const auto count = [&](bool is_masked) {
        return std::ranges::count_if(stores, [&](const Op* op) {
            return ir.function().storage(op->storage).is_array() && op->masked == is_masked;
        });
    };
    CHECK(count(false) == 1);
    CHECK(count(true) == 1);
}

TEST_CASE("neighbouring elements need no gather in planes or blocks, and chosen ones do") {
    for (const char* layout : {"Events = soa", "Events = aosoa(16)"}) {
        CAPTURE(layout);
        const Snapshot ir(lowered, "parallel for e in events { e.energy = sqrt(e.energy); }", {layout});
        CHECK(ir.remarks().find("vectorized,") != std::string::npos);
        CHECK(ir.hot(Opcode::Gather).empty());
        CHECK(ir.hot(Opcode::Scatter).empty());
    }
    const Snapshot chosen(lowered, "parallel for [i] in ks { ks[i] = i32(sqrt(xs[ks[i]])); }", {},
                          {.machine = {layc::ir::Target::Avx512}, .vectorize = layc::passes::Vectorize::Always});
    CHECK(!chosen.hot(Opcode::Gather).empty());
}

TEST_CASE("a plane of flags is read without a gather") {
    const Snapshot ir(lowered, "var count: i32; parallel for e in events { count += i32(e.flag); } print(count);",
                      {"Events = soa { flag: as u1; }"});
    CHECK(ir.remarks().find("vectorized,") != std::string::npos);
    CHECK(ir.hot(Opcode::Gather).empty());
}

TEST_CASE("the flags of a whole round are counted from one read") {
    const auto counted_bits = [](layc::ir::Target target) {
        const Snapshot ir("join-reads",
                          "var count: i64; parallel for e in events { count += i64(e.flag); } print(count);",
                          {"Events = soa { flag: as u1; }"}, {.machine = {target}});
        layc::ir::Value flags = ir.first(Opcode::Popcount).operands[0];
        if (const Op* widened = ir.function().defined_by(flags, Opcode::Convert)) flags = widened->operands[0];
        const Op* read = ir.function().defined_by(flags, Opcode::Read);
        return read != nullptr ? bit_size(read->memory) : 0;
    };
    CHECK(counted_bits(layc::ir::Target::Avx2) == 32);
    CHECK(counted_bits(layc::ir::Target::Avx512) == 64);
}

TEST_CASE("packed stores are shared unless each chunk owns whole words") {
    const auto is_shared = [](const char* statements) {
        return Snapshot("share-words", statements, {"Ks = soa as u3"}).first(Opcode::Store).shared;
    };
    CHECK(!is_shared("parallel for k in ks { k = 1; }"));
    CHECK(!is_shared("for i in 1..len(ks) { ks[i - 1] = 1; }"));
    const Snapshot shifted("share-words", "parallel for i in 1..len(ks) { ks[i - 1] = 1; }", {"Ks = soa as u2"});
    CHECK(shifted.first(Opcode::Store).shared);
    const Snapshot owned("share-words", "parallel for k in ks { k = 1; }", {"Ks = soa as u3"});
    const std::int64_t granule = owned.first(Opcode::For).immediate;
    CHECK((granule > 0 && granule * 3 % 8 == 0));
}

TEST_CASE("a store to narrow storage is checked unless its range fits") {
    const auto checks = [](const char* layout) {
        return Snapshot("storage", "for e in events { e.level = i32(n); }", {layout}).all(Opcode::Check).size();
    };
    CHECK(checks("Events = soa { level: as u4; }") == checks("Events = soa"));
    CHECK(checks("Events = soa { level: as u3; }") == checks("Events = soa") + 1);
}

TEST_CASE("the lines of a wide block are prefetched once each, and planes are not") {
    const auto prefetches = [](const char* layout) {
        const Snapshot snapshot("prefetch-blocks", "parallel for e in events { e.rest[0] = sum(e.rest); }", {layout},
                                {.machine = {layc::ir::Target::Avx512}});
        return snapshot.hot_in_loops(Opcode::Prefetch).size();
    };
    CHECK(prefetches("Events = aosoa(16)") == 16);
    CHECK(prefetches("Events = soa") == 0);
}

TEST_CASE("a stream of masked reads is prefetched") {
    const auto prefetches = [](const char* layout) {
        const Snapshot snapshot("prefetch-masked", "parallel for i in 0..4096 { xs[i] += a; }", {layout},
                                {.machine = {layc::ir::Target::Avx512}});
        return snapshot.hot_in_loops(Opcode::Prefetch).size();
    };
    CHECK(prefetches("Xs = soa as float(6, 16)") > 0);
    CHECK(prefetches("Xs = soa") == 0);
}

TEST_CASE("adjacent f16 codes are converted as they are read") {
    const Snapshot snapshot("halves", "parallel for i in 0..len(xs) & -64 { ks[i] = i32(xs[i]); }", {"Xs = soa as f16"},
                            {.machine = {layc::ir::Target::Avx2}});
    const auto is_narrow = [&](const auto* op) {
        return snapshot.function().type(op->operands[0]).scalar == layc::ir::Scalar::U16;
    };
    CHECK(std::ranges::any_of(snapshot.hot_in_loops(Opcode::FromHalf), is_narrow));
}

TEST_CASE("a chain of cuts on hot planes becomes a filter that prefetches cold rows") {
    const std::string cuts = R"(parallel for e in events {
        if !e.flag { continue; }
        if e.energy < a { continue; }
        xs.push(f32(sqrt(sum(e.rest))));
    })";
    const Snapshot split("selective", cuts, {"Events = { flag, energy: soa; _: aos; }"});
    CHECK(split.remarks().find("selective") != std::string::npos);
    CHECK(!split.all(Opcode::Prefetch).empty());
    CHECK(Snapshot("selective", cuts, {"Events = aos"}).all(Opcode::Prefetch).empty());
}

}  // namespace
