// Orders as arithmetic. The runtime's <lay/geometry.hpp> chooses the strides and sizes that this works with.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

/// The scalars that an order needs to know of one array, by axis.
struct Geometry {
    Values extents;
    /// For orders that are not strided, those of a row-major array whose extents are rounded up to whole tiles; with
    /// bricks, those of their table.
    Values strides;
    /// Of the cubes that `morton` fills one after another.
    Value side = Value::None;
    /// Reads the table of bricks at an index. If it is empty, they are taken to lie in row-major order.
    std::function<Value(Value)> brick_table;
};

/// The immediate of the Stride that gives a Geometry's side.
inline constexpr int side_of_cubes = 4;

/// Dense row-major for a storage that is no array.
const Order& order_of(const Module& module, const Storage& storage);
Geometry geometry_of(Builder& builder, StorageId array);

/// The indices are i64s of equal lanes, and scalars for a user's order. Its function's checks are included.
Value position_of(Builder& builder, const Order& order, const Geometry& geometry, const Values& indices);
/// The number of positions that a user's order asks for.
Value user_size(Builder& builder, const Order& order, const Values& extents);

/// How many codes of this stored leaf lie side by side in a row of a tile or brick; 1 if the order has no such rows.
std::int64_t tile_row_length(const ArrayType& type, int leaf);

/// The indices of a logical access: the array's from the slowest axis to the fastest, and then the inner ones.
Values indices_slowest_first(const Module& module, const Function& function, const Op& access);

}  // namespace layc::ir
