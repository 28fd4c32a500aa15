#include <vector>

#include "ordered.hpp"
#include "program.hpp"

namespace {

using ordered::Sample;

// Long enough for lines to be padded.
constexpr int row_count = 9;
constexpr int column_count = 128;

std::vector<Sample> numbered() {
    std::vector<Sample> all;
    for (int k = 0; k < row_count * column_count; ++k)
        all.push_back({static_cast<std::uint8_t>(k % 8), static_cast<float>(k)});
    return all;
}

template <class Array>
bool is_numbered(const Array& array, int first = 0) {
    int k = first;
    for (const Sample sample : array) {
        if (sample.level != k % 8 || sample.value != static_cast<float>(k)) return false;
        ++k;
    }
    return k > first;
}

template <class Array>
void test_order() {
    Array array(row_count, column_count);
    for (const Sample sample : array) CHECK(sample.level == 3 && sample.value == 0.5F);
    lay::copy(numbered(), array);
    CHECK(array(2, 5).value == 2 * column_count + 5 && is_numbered(Array(array)));

    ordered::Curve curve(row_count, column_count);
    lay::copy(array, curve);
    using View = lay::View<Array>;
    std::vector<std::uint64_t> buffer(View::buffer_size(row_count, column_count) / 8 + 1);
    const auto view = View::of_buffer(buffer, row_count, column_count);
    lay::copy(curve, view);
    CHECK(is_numbered(view));

    lay::write("ordered.npy", array);
    Array loaded;
    lay::read("ordered.npy", loaded);
    CHECK(is_numbered(loaded));
}

void test_dense_views() {
    std::vector<Sample> structs = numbered();
    const lay::View<ordered::Rows> view(structs, row_count, column_count);
    ordered::Rows padded(row_count, column_count);
    CHECK(padded.blocks()[0].size() > view.blocks()[0].size());
    lay::copy(view, padded);
    CHECK(is_numbered(padded) && is_numbered(ordered::Rows(view.array())));
    CHECK(ordered::total(view) == ordered::total(padded));
    CHECK(is_numbered(lay::subrange(padded, 2, 3), 2 * column_count) &&
          is_numbered(lay::subrange(view, 8, 1), 8 * column_count));
    ordered::renew(lay::subrange(view, 1, 2));
    CHECK(structs[column_count - 1].value == column_count - 1 &&
          structs[3 * column_count - 1].value == 3 * column_count &&
          structs[3 * column_count].value == 3 * column_count);
    CHECK_THROWS("needs the padding stated", lay::View<ordered::Rows>::of_blocks({structs}, row_count, column_count));
}

void test_other_views() {
    std::vector<std::uint8_t> levels(8);
    std::vector<float> values{0, 1, 2, -1, 3, 4, 5, -1};
    const auto view = lay::View<ordered::Columns>::of_blocks({levels, values}, 3, 2);
    CHECK(view(2, 0).value == 2 && view(0, 1).value == 3);
    CHECK_THROWS("but needs", lay::View<ordered::Columns>::of_blocks({levels, values}, 4, 2));
    CHECK_THROWS("slowest axis is the first", lay::subrange(view, 1, 2));
    std::vector<Sample> structs(4);
    CHECK_THROWS("aos row_major", lay::View<ordered::Own>(structs, 2, 2));
}

void test_bricks_in_any_order() {
    constexpr std::int64_t brick_size = 64;
    ordered::Bricks from(row_count, column_count);
    ordered::Bricks to(row_count, column_count);
    constexpr std::int64_t count = (row_count + 3) / 4 * (column_count / 16);
    for (ordered::Bricks* array : {&from, &to}) {
        auto* table = reinterpret_cast<std::int64_t*>(array->blocks()[2].data());
        for (std::int64_t brick = 0; brick < count; ++brick)
            table[brick] = (brick * (array == &from ? 5 : 7) % count - brick) * brick_size;
    }
    lay::copy(numbered(), from);
    CHECK(is_numbered(from) && reinterpret_cast<const float*>(from.blocks()[1].data())[5 * brick_size] == 16);
    ordered::differences(from, to);
    for (int i = 1; i < row_count; ++i) {
        for (int j = 1; j < column_count; ++j) CHECK(to(i, j).value == column_count + 1);
    }
    CHECK(is_numbered(ordered::Bricks(from)));
    using View = lay::View<ordered::Bricks>;
    CHECK(is_numbered(View::of_blocks(from.blocks(), row_count, column_count)));
    for (const std::int64_t shift : {brick_size, -brick_size, count * brick_size, std::int64_t{1}}) {
        *reinterpret_cast<std::int64_t*>(from.blocks()[2].data()) = shift;
        CHECK_THROWS("no place of its own", View::of_blocks(from.blocks(), row_count, column_count));
    }
}

void test_refused_extents() {
    ordered::Own own(2, 3);
    CHECK_THROWS("the order 'backwards' puts two elements of 'Own' at position 2", own.reset({3, 2}));
    CHECK(own.extent(0) == 2 && own(1, 2).level == 3);
    CHECK_THROWS("not enough memory", ordered::Tiles(1LL << 32, 1LL << 32));
}

}  // namespace

void test_orders() {
    test_order<ordered::Rows>();
    test_order<ordered::Dense>();
    test_order<ordered::Columns>();
    test_order<ordered::Tiles>();
    test_order<ordered::Own>();
    test_order<ordered::Bricks>();
    test_bricks_in_any_order();
    test_dense_views();
    test_other_views();
    test_refused_extents();
}
