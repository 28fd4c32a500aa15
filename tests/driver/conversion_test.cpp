#include "driver/library/conversion.hpp"

#include <doctest/doctest.h>

#include "backends/jit/jit.hpp"
#include "driver/library/array_kind.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

using Words = std::vector<ir::Bits>;

ir::Machine native_machine() { return {jit::native_target()}; }

StoredType stored_type_of(const std::string& text) {
    Program program({.path = "test.lay", .text = text}, {.machine = native_machine()});
    program.choose_layouts();
    return {program.module(), 0};
}

Words column_of(const ArrayKind& kind, const HostArray& array, const ir::Column& column) {
    Words all;
    kind.get(array, {column, 0, array.size()}, [&](auto words) { all.insert(all.end(), words.begin(), words.end()); });
    return all;
}

/// Leaf 0 is a small integer, and leaf 2 an item of a list of them.
void check_round_of_layouts(const std::string& declarations, const std::vector<std::int64_t>& extents,
                            const std::vector<std::string>& layouts) {
    const auto stored = [&](const std::string& layout) {
        return stored_type_of(declarations + "layout A = " + layout);
    };
    StoredType last = stored(layouts.back());
    const ArrayKind kind(last, native_machine(), 2);
    HostArray array = kind.create(extents);
    Words numbers;
    Words lists;
    for (std::int64_t index = 0; index < array.size(); ++index) {
        numbers.push_back(index % 7);
        lists.push_back(index % 5);
        for (std::int64_t item = 0; item < index % 5; ++item) lists.push_back(index + item);
    }
    kind.set(array, {{.leaf = 0}, 0, array.size()}, numbers);
    kind.set(array, {{.leaf = 2}, 0, array.size()}, lists);
    for (const std::string& layout : layouts) {
        const StoredType next = stored(layout);
        CHECK_FALSE(lie_alike(last, next));
        array = Conversion(last, next, native_machine(), 2)(array);
        last = next;
    }
    CHECK(lie_alike(last, kind.stored()));
    CHECK(array.extents() == extents);
    CHECK(column_of(kind, array, {.leaf = 0}) == numbers);
    CHECK(column_of(kind, array, {.leaf = 2}) == lists);
}

TEST_CASE("values last through groups, storage and lists") {
    check_round_of_layouts("record R { n: i32 in 0..=9, items: list<i32> } array A: R[];", {20'011},
                           {"soa { n: as u3; items: inline(2) split; }", "aos { items: inline(0); }"});
}

TEST_CASE("values last through orders") {
    check_round_of_layouts(
        "record R { n: i32, items: list<i32, 4> } array A: R[,];"
        "fn place(i: i64, j: i64, n: i64, m: i64) -> i64 { return j * n + i; }"
        "fn size(n: i64, m: i64) -> i64 { return n * m + 3; }",
        {13, 9}, {"aos order(place, size);", "soa bricks(4, 4);"});
}

TEST_CASE("each side has its own codec, though their names are the same") {
    const auto shifted = [](const std::string& shift) {
        return stored_type_of("array A: i32[]; layout A = soa as codec(pack, unpack); const k = " + shift +
                              "; fn pack(x: i32) -> u8 { return u8(x + k); }"
                              "fn unpack(x: u8) -> i32 { return i32(x) - k; }");
    };
    const ArrayKind from(shifted("1"), native_machine(), 1);
    const ArrayKind to(shifted("9"), native_machine(), 1);
    CHECK_FALSE(lie_alike(from.stored(), to.stored()));
    CHECK(lie_alike(from.stored(), shifted("1")));
    HostArray array = from.create({3});
    from.set(array, {{}, 1, 2}, Words{5, 6});
    CHECK(column_of(to, Conversion(from.stored(), to.stored(), native_machine())(array), {}) == Words{0, 5, 6});
}

TEST_CASE("a failed conversion leaves its source") {
    const ArrayKind wide(stored_type_of("array A: i32[];"), native_machine(), 1);
    HostArray array = wide.create({3});
    wide.set(array, {{}, 0, 3}, Words{1, 300, 2});
    const Conversion narrowing(wide.stored(), stored_type_of("array A: i32[]; layout A = as u8;"), native_machine());
    CHECK_THROWS_WITH_AS(narrowing(array), doctest::Contains("300"), Error);
    CHECK(column_of(wide, array, {}) == Words{1, 300, 2});

    HostArray huge = array.alias();
    huge.descriptor().extents[0] = std::int64_t{1} << 60;
    CHECK_THROWS_WITH_AS(narrowing(huge), "there is not enough memory for 'A'", Error);
    CHECK_THROWS_AS(Conversion(wide.stored(), stored_type_of("array A: f32[];"), native_machine()), Error);
}

}  // namespace
}  // namespace layc::driver
