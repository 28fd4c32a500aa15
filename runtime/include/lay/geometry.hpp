// How many positions an order takes for given extents, and the strides that generated code finds an element with.
#ifndef LAY_GEOMETRY_HPP
#define LAY_GEOMETRY_HPP

#include <cstdint>

namespace lay::detail {

inline constexpr std::int64_t max_array_bytes = std::int64_t{1} << 46;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// The end of a format. A dense order has no more than its kind.
struct Order {
    enum Kind : std::int64_t { dense, padded, self_padding, tiled, morton, user, bricks };

    const std::int64_t* numbers;

    constexpr explicit Order(const std::int64_t* format) : numbers(format + 1 + 3 * format[0]) {}

    constexpr Kind kind() const { return static_cast<Kind>(numbers[0]); }
    /// If it is padded, the elements after each line. If it pads itself, how many fill whole cache lines. With
    /// bricks, the positions of one.
    constexpr std::int64_t padding() const { return kind() == dense ? 0 : numbers[1]; }
    /// Levels count from the slowest axis.
    constexpr std::int64_t axis(std::int64_t level) const { return kind() == dense ? level : numbers[2 + level]; }
    /// What an axis is rounded up to, with tiles or bricks.
    constexpr std::int64_t tile(std::int64_t axis) const {
        return kind() == tiled || kind() == bricks ? numbers[6 + axis] : 1;
    }

    /// Whether each index of the first axis has one run of positions, all of one length.
    constexpr bool has_slabs() const { return kind() <= self_padding && axis(0) == 0; }
    constexpr bool is_row_major() const { return has_slabs() && axis(1) == 1 && axis(2) == 2; }
};

struct Geometry {
    /// By axis, in positions or in bricks.
    std::int64_t strides[4] = {};
    /// Of the cubes of `morton`.
    std::int64_t side = 0;
    /// The positions that hold no element.
    std::int64_t gaps = 0;
};

/// A stride for `length` positions that hold `elements`. An odd number of cache lines sends successive lines to
/// different sets of every cache. Short lines get no padding, and no array grows by more than an eighth.
constexpr std::int64_t padded_stride(std::int64_t length, std::int64_t elements, std::int64_t cache_line_length) {
    const std::int64_t most = elements + elements / 8;
    const std::int64_t aligned = round_up(length, cache_line_length);
    if (length < 4 * cache_line_length || aligned > most) return length;
    return (aligned | cache_line_length) <= most ? aligned | cache_line_length : aligned;
}

/// The largest that adds at most 15% to the elements. Small cubes matter most, and may double them.
constexpr std::int64_t morton_side(const std::int64_t* extents, std::int64_t rank, std::int64_t elements) {
    for (std::int64_t side = 1 << 15; side > 1; side /= 2) {
        std::int64_t room = side <= 8 ? 2 * elements : elements + elements * 15 / 100;
        for (std::int64_t axis = 0; axis < rank && room > 0; ++axis) room /= round_up(extents[axis], side);
        if (room > 0) return side;
    }
    return 1;
}

/// False if the extents are negative or too large. A user's order has its size after them.
[[gnu::noinline]] inline bool measure(Geometry& geometry, Order order, const std::int64_t* extents, std::int64_t rank) {
    const auto multiply = [](std::int64_t& product, std::int64_t factor) {
        return !__builtin_mul_overflow(product, factor, &product) && product <= max_array_bytes;
    };
    geometry = {};
    std::int64_t elements = 1;
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        if (extents[axis] < 0 || extents[axis] > max_array_bytes || !multiply(elements, extents[axis])) return false;
    }
    if (elements == 0) return true;
    if (order.kind() == Order::morton) geometry.side = morton_side(extents, rank, elements);

    std::int64_t positions = 1;
    std::int64_t held = 1;
    for (std::int64_t level = rank - 1; level >= 0; --level) {
        const std::int64_t axis = order.axis(level);
        geometry.strides[axis] = positions;
        held *= extents[axis];
        const std::int64_t length = round_up(extents[axis], geometry.side > 0 ? geometry.side : order.tile(axis));
        if (!multiply(positions, order.kind() == Order::bricks ? length / order.tile(axis) : length)) return false;
        if (order.kind() == Order::padded && level == rank - 1) positions += order.padding();
        if (order.kind() == Order::self_padding && level > 0)
            positions = padded_stride(positions, held, order.padding());
    }
    if (order.kind() == Order::bricks && !multiply(positions, order.padding())) return false;
    if (order.kind() == Order::user && extents[rank] > positions) positions = extents[rank];
    geometry.gaps = positions - elements;
    return positions <= max_array_bytes;
}

}  // namespace lay::detail

#endif
