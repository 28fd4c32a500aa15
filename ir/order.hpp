// The part of a layout that turns an element's indices into its position.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace layc::ir {

/// `Order{}` is `row_major`, with the padding left to the allocator.
struct Order {
    enum class Kind {
        Strided,   ///< each index times a stride: `row_major`, `column_major` and `dims`
        Tiled,     ///< tiles in row-major order
        Diagonal,  ///< over the last two axes: by their sum, and then by the first of them
        Morton,
        Bricks,  ///< dense blocks, in the order that a table gives
        User,
    };

    /// The last tile along an axis is padded up to this extent, and cut short where tiles are longer.
    static constexpr std::int64_t max_padded_tile = 16;

    Kind kind = Kind::Strided;
    /// Of Strided, the slowest first. Empty if they come in their own order.
    std::vector<int> axes;
    /// Of Strided, the extra elements in each line. If it is empty, each array has strides of its own.
    std::optional<std::int64_t> pad;
    /// Of Tiled and Bricks, one extent for each axis.
    std::vector<std::int64_t> tile;
    /// Of Bricks, the extents of the small boxes that fill a brick in row-major order, and are row-major themselves.
    std::vector<std::int64_t> fold;
    bool has_diagonal_tiles = false;
    /// Of User, the names of fragments in the module.
    std::string index_function;
    std::string size_function;

    /// As C has it.
    static Order dense() { return {.pad = 0}; }
    static Order dims(std::vector<int> slowest_first);
    static Order column_major(int rank);
    static Order tiled(std::vector<std::int64_t> tile, bool has_diagonal_tiles = false);
    /// Without a fold, it has one of single elements.
    static Order bricks(std::vector<std::int64_t> brick, std::vector<std::int64_t> fold = {});

    bool is_bricked() const { return kind == Kind::Bricks; }
    bool is_strided() const { return kind == Kind::Strided; }
    bool is_row_major() const { return is_strided() && axes.empty(); }
    /// Orders that are not strided give the axes in their own order.
    std::vector<int> slowest_first(int rank) const;
    /// The axis along which neighbours have consecutive positions: everywhere if it is strided, or else within a tile.
    std::optional<int> fastest_axis(int rank) const;
    /// From one brick to the next. Large ones are padded, so that a row of them spreads over the cache's sets.
    std::int64_t brick_positions() const;
    /// What an index within a brick adds to the position.
    std::int64_t place_in_brick(int axis, std::int64_t index) const;
    /// How many elements of a brick's or tile's row lie side by side.
    std::int64_t run_length() const;
    bool operator==(const Order&) const = default;
};

/// As layout text.
std::string to_string(const Order& order);

}  // namespace layc::ir
