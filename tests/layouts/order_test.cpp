// Properties of every order, with the runtime's sizes and the compiler's positions.
#include <doctest/doctest.h>

#include <algorithm>
#include <lay/array.hpp>

#include "backends/interp/order_positions.hpp"
#include "ir/positions.hpp"
#include "passes/lower/descriptor.hpp"

namespace {

using layc::ir::Order;
using Numbers = std::vector<std::int64_t>;

const Order morton{Order::Kind::Morton};
const Order diagonal{Order::Kind::Diagonal};

layc::ir::Layout layout_in(const Order& order, layc::ir::Scalar scalar = layc::ir::Scalar::F64) {
    return layc::ir::lay_out({}, {.type = {.scalar = scalar}}, layc::ir::LayoutPlan{.order = order});
}

/// Nothing if the extents are refused.
std::optional<lay::detail::Geometry> geometry_for(const layc::ir::Layout& layout, const Numbers& extents) {
    const auto table = format_table(layout);
    const Numbers format(table.begin(), table.end());
    lay::detail::Geometry geometry;
    if (!measure(geometry, lay::detail::Order(format.data()), extents.data(), std::ssize(extents))) return std::nullopt;
    return geometry;
}

double growth(const layc::ir::Layout& layout, const Numbers& extents) {
    return 1 +
           static_cast<double>(geometry_for(layout, extents)->gaps) / static_cast<double>(layc::ir::product(extents));
}

Numbers positions_in(const Order& order, const Numbers& extents) {
    return layc::interp::order_positions({}, layout_in(order), extents).value();
}

Order padded(Order order, std::int64_t pad) {
    order.pad = pad;
    return order;
}

std::vector<Order> orders_of_rank(int rank) {
    std::vector<Order> orders{Order::dense(), diagonal, morton};
    std::vector<int> axes = Order{}.slowest_first(rank);
    do {
        orders.push_back(Order::dims(axes));
        orders.push_back(padded(Order::dims(axes), 3));
    } while (std::ranges::next_permutation(axes).found);
    for (const Numbers& tile :
         {Numbers{8, 8, 8, 8}, {1, 5, 2, 3}, {17, 4, 20, 32}, {3, 32, 1, 19}, {256, 256, 256, 256}}) {
        for (const bool by_diagonals : {false, true})
            orders.push_back(Order::tiled({tile.begin(), tile.begin() + rank}, by_diagonals));
    }
    for (const Numbers& brick : {Numbers{8, 8, 8, 8}, {2, 6, 10, 2}}) {
        for (const int fold : {1, 2})
            orders.push_back(Order::bricks({brick.begin(), brick.begin() + rank}, Numbers(rank, fold)));
    }
    return orders;
}

TEST_CASE("every element has a position of its own, inside the allocation") {
    for (const Numbers& extents : {Numbers{1, 1},
                                   {1, 37},
                                   {70, 1},
                                   {16, 16},
                                   {7, 65},
                                   {45, 35},
                                   {3, 0},
                                   {5, 9, 33},
                                   {21, 2, 23},
                                   {8, 8, 8},
                                   {3, 4, 5, 7},
                                   {4, 4, 4, 4}}) {
        for (const Order& order : orders_of_rank(static_cast<int>(extents.size()))) {
            INFO(to_string(order), " with ", layc::ir::product(extents), " elements");
            Numbers positions = positions_in(order, extents);
            const std::int64_t size = std::ssize(positions) + geometry_for(layout_in(order), extents)->gaps;
            std::ranges::sort(positions);
            CHECK((std::ranges::adjacent_find(positions) == positions.end()));
            CHECK((positions.empty() ? size == 0 : positions.front() == 0 && positions.back() < size));
        }
    }
}

TEST_CASE("orders are those that the manual gives") {
    CHECK((positions_in(Order::column_major(2), {2, 3}) == Numbers{0, 2, 4, 1, 3, 5}));
    CHECK((positions_in(padded({}, 2), {2, 3}) == Numbers{0, 1, 2, 5, 6, 7}));
    CHECK((positions_in(Order::dims({2, 0, 1}), {2, 2, 2}) == Numbers{0, 4, 1, 5, 2, 6, 3, 7}));
    CHECK((positions_in(Order::tiled({2, 2}), {3, 3}) == Numbers{0, 1, 4, 2, 3, 6, 8, 9, 12}));
    CHECK((positions_in(Order::bricks({2, 4}, {2, 2}), {2, 5}) == Numbers{0, 1, 4, 5, 8, 2, 3, 6, 7, 10}));
    CHECK((positions_in(diagonal, {3, 4}) == Numbers{0, 1, 3, 6, 2, 4, 7, 9, 5, 8, 10, 11}));
    CHECK((positions_in(Order::tiled({2, 3}, true), {2, 6}) == Numbers{0, 1, 3, 6, 7, 9, 2, 4, 5, 8, 10, 11}));
    CHECK((positions_in(morton, {4, 4}) == Numbers{0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15}));
    CHECK(positions_in(morton, {512, 512})[511] == 0b01'0101'0101'0101'0101);
    CHECK(positions_in(morton, {32, 32, 32})[31] == 0b001'001'001'001'001);
}

TEST_CASE("no order adds more than 15% from an extent of 600, and morton never more than doubles") {
    using enum layc::ir::Scalar;
    for (const int rank : {2, 3}) {
        for (const Order& order : orders_of_rank(rank)) {
            for (const auto scalar : {U8, F64}) {
                const layc::ir::Layout layout = layout_in(order, scalar);
                double most = 0;
                for (std::int64_t n = 600; n < 2100; ++n) most = std::max(most, growth(layout, Numbers(rank, n)));
                CHECK_MESSAGE(most <= 1.15, to_string(order));
            }
        }
    }
    for (const Numbers& thin : {Numbers{1, 1'000'001}, {1'048'577, 3}, {5, 65'537}, {1025, 5, 5}, {1, 9, 1, 100'000}})
        CHECK(growth(layout_in(morton), thin) <= 2);
}

TEST_CASE("long lines and planes are an odd number of cache lines apart, and short ones are dense") {
    const layc::ir::Layout doubles = layout_in({});
    for (const std::int64_t n : {128, 600, 1000, 1023, 1024, 2048}) {
        const lay::detail::Geometry geometry = *geometry_for(doubles, {4, n, n});
        CHECK(geometry.strides[0] % 16 == 8);
        CHECK(geometry.strides[1] % 16 == 8);
    }
    CHECK(geometry_for(layout_in(Order::column_major(2), layc::ir::Scalar::U8), {1024, 2})->strides[1] == 1088);
    CHECK(geometry_for(doubles, {1000, 31})->gaps == 0);
    CHECK(geometry_for(layout_in(Order::dense()), {1024, 1024})->gaps == 0);
}

TEST_CASE("extents are refused if they overflow, with or without their padding") {
    constexpr std::int64_t most = lay::detail::max_array_bytes;
    for (const Order& order : orders_of_rank(2)) {
        CHECK(!geometry_for(layout_in(order), {std::int64_t{1} << 32, std::int64_t{1} << 32}));
        CHECK(!geometry_for(layout_in(order), {-1, -1}));
    }
    CHECK(!geometry_for(layout_in(padded({}, 1 << 20)), {most, 1}));
    CHECK(!geometry_for(layout_in(Order::tiled({16, 16})), {1, most}));
}

TEST_CASE("the compiler knows the runtime's descriptor") {
    namespace descriptor = layc::passes::descriptor;
    CHECK(descriptor::size == sizeof(lay::Array));
    CHECK(descriptor::capacity_offset == offsetof(lay::Array, capacity));
    CHECK(descriptor::blocks_offset == offsetof(lay::Array, blocks));
    CHECK(descriptor::strides_offset == offsetof(lay::Array, geometry.strides));
    CHECK(descriptor::strides_offset + 8 * layc::ir::side_of_cubes == offsetof(lay::Array, geometry.side));
}

}  // namespace
