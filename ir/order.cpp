#include "ir/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/data.hpp"

namespace layc::ir {

Order Order::dims(std::vector<int> slowest_first) {
    if (std::ranges::is_sorted(slowest_first)) return {};
    return {.axes = std::move(slowest_first)};
}

Order Order::column_major(int rank) {
    std::vector<int> reversed(rank);
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return dims(std::move(reversed));
}

Order Order::tiled(std::vector<std::int64_t> tile, bool has_diagonal_tiles) {
    return {.kind = Kind::Tiled, .tile = std::move(tile), .has_diagonal_tiles = has_diagonal_tiles};
}

Order Order::bricks(std::vector<std::int64_t> brick, std::vector<std::int64_t> fold) {
    fold.resize(brick.size(), 1);
    return {.kind = Kind::Bricks, .tile = std::move(brick), .fold = std::move(fold)};
}

std::int64_t Order::brick_positions() const {
    constexpr std::int64_t least_padded = 512;
    constexpr std::int64_t widest_vector = 16;
    return product(tile) + (product(tile) >= least_padded ? widest_vector : 0);
}

std::int64_t Order::place_in_brick(int axis, std::int64_t index) const {
    std::int64_t lane_step = 1;
    std::int64_t fold_step = product(fold);
    for (std::size_t faster = axis + 1; faster < tile.size(); ++faster) {
        lane_step *= fold[faster];
        fold_step *= tile[faster] / fold[faster];
    }
    return index / fold[axis] * fold_step + index % fold[axis] * lane_step;
}

std::int64_t Order::run_length() const {
    if (kind == Kind::Tiled && !has_diagonal_tiles) return tile.back();
    if (!is_bricked()) return 1;
    return product(fold) == fold.back() ? tile.back() : fold.back();
}

std::vector<int> Order::slowest_first(int rank) const {
    if (!axes.empty()) return axes;
    std::vector<int> in_turn(rank);
    std::iota(in_turn.begin(), in_turn.end(), 0);
    return in_turn;
}

std::optional<int> Order::fastest_axis(int rank) const {
    if (!is_strided() && !is_bricked() && (kind != Kind::Tiled || has_diagonal_tiles)) return std::nullopt;
    return axes.empty() ? rank - 1 : axes.back();
}

std::string to_string(const Order& order) {
    switch (order.kind) {
        case Order::Kind::Tiled:
            return fmt::format("tiled({}){}", fmt::join(order.tile, ", "), order.has_diagonal_tiles ? " diagonal" : "");
        case Order::Kind::Bricks:
            return fmt::format("bricks({}){}", fmt::join(order.tile, ", "),
                               product(order.fold) > 1 ? fmt::format(" fold({})", fmt::join(order.fold, ", ")) : "");
        case Order::Kind::Diagonal: return "diagonal";
        case Order::Kind::Morton: return "morton";
        case Order::Kind::User: return fmt::format("order({}, {})", order.index_function, order.size_function);
        case Order::Kind::Strided: break;
    }
    const std::string pad = order.pad ? fmt::format(" pad({})", *order.pad) : "";
    if (order.axes.empty()) return "row_major" + pad;
    if (std::ranges::is_sorted(order.axes, std::greater())) return "column_major" + pad;
    return fmt::format("dims({}){}", fmt::join(order.axes, ", "), pad);
}

}  // namespace layc::ir
