// `aos` and `aos packed` against the structs of the compiler that builds this test.
#include <doctest/doctest.h>

#include <cstddef>
#include <type_traits>

#include "ir/layout.hpp"

namespace {

using namespace layc::ir;

template <class A, class B, class C>
struct Plain {
    A a;
    B b;
    C c;
};

#pragma pack(push, 1)
template <class A, class B, class C>
struct Packed {
    A a;
    B b;
    C c;
};
#pragma pack(pop)

/// Gives the Lay type of a C type that starts at `base`, and lists the offset of each of its scalars.
template <class T>
DataType describe(std::vector<Record>& records, std::size_t base, std::vector<std::int64_t>& offsets) {
    if constexpr (std::is_array_v<T>) {
        using Item = std::remove_extent_t<T>;
        DataType type;
        for (std::size_t index = 0; index < std::extent_v<T>; ++index)
            type = describe<Item>(records, base + index * sizeof(Item), offsets);
        type.extents.insert(type.extents.begin(), std::extent_v<T>);
        return type;
    } else if constexpr (std::is_class_v<T>) {
        Record record{.fields = {{"a", describe<decltype(T::a)>(records, base + offsetof(T, a), offsets)},
                                 {"b", describe<decltype(T::b)>(records, base + offsetof(T, b), offsets)},
                                 {"c", describe<decltype(T::c)>(records, base + offsetof(T, c), offsets)}}};
        records.push_back(std::move(record));
        return {.record = static_cast<int>(records.size()) - 1};
    } else {
        offsets.push_back(static_cast<std::int64_t>(base));
        return {sizeof(T) == 1   ? Scalar::Bool
                : sizeof(T) == 2 ? Scalar::I16
                : sizeof(T) == 4 ? Scalar::F32
                                 : Scalar::F64};
    }
}

std::vector<std::int64_t> column_offsets(const std::vector<Record>& records, const Field& element,
                                         const Layout& layout) {
    const std::vector<Leaf> leaves = leaves_of(records, element);
    std::vector<std::int64_t> offsets;
    for (const Column& column : columns_of(records, element.type)) {
        const Placement& placement = layout.placements[column.leaf];
        std::int64_t offset = placement.offset;
        std::int64_t slots_below = leaves[column.leaf].slot_count();
        for (std::size_t axis = 0; axis < placement.inner_strides.size(); ++axis) {
            const std::int64_t extent = leaves[column.leaf].extents[axis];
            slots_below /= extent;
            offset += column.slot / slots_below % extent * placement.inner_strides[axis];
        }
        offsets.push_back(offset / byte_bits);
    }
    return offsets;
}

template <class T>
void check_struct(Arrangement::Kind kind) {
    std::vector<Record> records;
    std::vector<std::int64_t> expected;
    const Field element{.type = describe<T>(records, 0, expected)};
    const Layout layout = lay_out(records, element, Arrangement{kind});
    CHECK(layout.bytes_per_element() == sizeof(T));
    CHECK(column_offsets(records, element, layout) == expected);
}

template <template <class, class, class> class Struct, class A, class B>
void check_structs(Arrangement::Kind kind) {
    check_struct<Struct<A, B, A>>(kind);
    check_struct<Struct<A[3], B, bool>>(kind);
    check_struct<Struct<bool, Struct<B, A, bool>, A>>(kind);
    check_struct<Struct<A, Struct<A[2][3], B, bool>[2], short>[2]>(kind);
}

template <class A, class... Others>
void check_with_each() {
    (check_structs<Plain, A, Others>(Arrangement::Kind::Aos), ...);
    (check_structs<Packed, A, Others>(Arrangement::Kind::AosPacked), ...);
}

TEST_CASE("aos is the C struct, and aos packed the packed one") {
    check_with_each<bool, short, float, double>();
    check_with_each<short, bool, double>();
    check_with_each<float, bool, double>();
    check_with_each<double, short, float>();
}

}  // namespace
