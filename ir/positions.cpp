#include "ir/positions.hpp"

#include <bit>

#include "ir/array_operations.hpp"
#include "ir/fragments.hpp"

namespace layc::ir {
namespace {

/// The runtime keeps the side of a cube below two to this power.
constexpr int morton_bits = 16;

class PositionBuilder {
public:
    PositionBuilder(Builder& builder, const Geometry& geometry, const Values& indices)
        : builder_(builder), geometry_(geometry), indices_(indices), type_(builder.type(indices[0])) {}

    Value strided() {
        Value position = number(0);
        for (std::size_t axis = 0; axis < indices_.size(); ++axis)
            position = builder_.add(position, builder_.mul(indices_[axis], widened(geometry_.strides[axis])));
        return position;
    }

    Value diagonal() {
        Values extents;
        for (const Value extent : geometry_.extents) extents.push_back(widened(extent));
        return within_box(indices_, extents, true);
    }

    Value tiled(const Order& order) {
        Values corner, inside, widths;
        for (std::size_t axis = 0; axis < indices_.size(); ++axis) {
            const std::int64_t length = order.tile[axis];
            corner.push_back(builder_.mul(divided(indices_[axis], length).first, number(length)));
            inside.push_back(builder_.sub(indices_[axis], corner.back()));
            widths.push_back(number(length));
            if (length <= Order::max_padded_tile) continue;
            const Value rest = builder_.sub(widened(geometry_.extents[axis]), corner.back());
            widths.back() = builder_.apply(Opcode::Min, {rest, widths.back()});
        }
        return builder_.add(start_of_tile(corner, widths), within_box(inside, widths, order.has_diagonal_tiles));
    }

    Value bricked(const Order& order) {
        Value brick = number(0);
        Value inside = number(0);
        for (int axis = 0; axis < std::ssize(indices_); ++axis) {
            const auto [whole, rest] = divided(indices_[axis], order.tile[axis]);
            const auto [fold, lane] = divided(rest, order.fold[axis]);
            brick = builder_.add(brick, builder_.mul(whole, widened(geometry_.strides[axis])));
            inside = builder_.add(inside, builder_.mul(fold, number(order.place_in_brick(axis, order.fold[axis]))));
            inside = builder_.add(inside, builder_.mul(lane, number(order.place_in_brick(axis, 1))));
        }
        if (geometry_.brick_table) inside = builder_.add(inside, geometry_.brick_table(brick));
        return builder_.add(builder_.mul(brick, number(order.brick_positions())), inside);
    }

    Value morton() {
        const Value low = widened(builder_.sub(geometry_.side, builder_.index(1)));
        Values corner;
        Value inside = number(0);
        for (const Value index : indices_) {
            corner.push_back(builder_.both(index, builder_.invert(low)));
            inside = builder_.either(builder_.add(inside, inside), spread_bits(builder_.both(index, low)));
        }
        return builder_.add(start_of_tile(corner, Values(indices_.size(), widened(geometry_.side))), inside);
    }

private:
    Value number(std::int64_t value) { return builder_.integer(type_, value); }
    Value widened(Value scalar) { return builder_.splat(scalar, type_.lanes); }
    Value at_least_zero(Value value) { return builder_.apply(Opcode::Max, {value, number(0)}); }

    /// The quotient and remainder of an index.
    std::pair<Value, Value> divided(Value index, std::int64_t length) {
        if (length == 1) return {index, number(0)};
        const Value divisor = builder_.integer(type_.with(Scalar::U64), length);
        const Value quotient =
            builder_.bitcast(builder_.apply(Opcode::Div, {builder_.bitcast(index, Scalar::U64), divisor}), Scalar::I64);
        if (!std::has_single_bit(static_cast<Bits>(length)))
            return {quotient, builder_.sub(index, builder_.mul(quotient, number(length)))};
        return {quotient, builder_.both(index, number(length - 1))};
    }

    /// Along each axis it comes after a slab that is as thick as this tile in all slower axes.
    Value start_of_tile(const Values& corner, const Values& widths) {
        Value start = number(0);
        Value thickness = number(1);
        for (std::size_t axis = 0; axis < corner.size(); ++axis) {
            const Value step = builder_.mul(thickness, widened(geometry_.strides[axis]));
            start = builder_.add(start, builder_.mul(corner[axis], step));
            thickness = builder_.mul(thickness, widths[axis]);
        }
        return start;
    }

    Value within_box(const Values& at, const Values& widths, bool by_diagonals) {
        const std::size_t row = at.size() - 2;
        Value planes = number(0);
        for (std::size_t axis = 0; axis < row; ++axis)
            planes = builder_.mul(builder_.add(planes, at[axis]), widths[axis + 1]);
        if (!by_diagonals) return builder_.add(builder_.mul(builder_.add(planes, at[row]), widths.back()), at.back());
        return builder_.add(builder_.mul(planes, widths.back()),
                            along_diagonals(at[row], at.back(), widths[row], widths.back()));
    }

    /// Earlier diagonals fill a triangle, less its two corners that lie outside. Products may wrap, but not their sum.
    Value along_diagonals(Value row, Value column, Value rows, Value columns) {
        const auto two_triangles = [&](Value side) { return builder_.mul(side, builder_.add(side, number(1))); };
        const Value diagonal = builder_.add(row, column);
        const Value past_columns = builder_.sub(diagonal, columns);
        const Value outside = builder_.add(two_triangles(at_least_zero(builder_.sub(diagonal, rows))),
                                           two_triangles(at_least_zero(past_columns)));
        const Value earlier = builder_.apply(Opcode::Shr, {builder_.sub(two_triangles(diagonal), outside), number(1)});
        return builder_.add(earlier, builder_.sub(row, at_least_zero(builder_.add(past_columns, number(1)))));
    }

    /// Moves bit k to bit k * rank, by halving runs of bits.
    Value spread_bits(Value value) {
        const int rank = static_cast<int>(indices_.size());
        for (int run = morton_bits / 2; run > 0; run /= 2) {
            Bits mask = 0;
            for (int first = 0; first < morton_bits; first += run) mask |= low_bits(run) << (first * rank);
            const Value moved = builder_.apply(Opcode::Shl, {value, number(std::int64_t{run} * (rank - 1))});
            value = builder_.both(builder_.either(value, moved), builder_.constant(type_, mask));
        }
        return value;
    }

    Builder& builder_;
    const Geometry& geometry_;
    const Values& indices_;
    Type type_;
};

Value call_user(Builder& builder, const std::string& name, const Values& arguments) {
    return builder.convert(inline_fragment(builder, name, arguments).front(), Scalar::I64);
}

}  // namespace

const Order& order_of(const Module& module, const Storage& storage) {
    static const Layout none;
    return (storage.is_array() ? module.array_types[storage.array_type].layout : none).order();
}

Geometry geometry_of(Builder& builder, StorageId array) {
    const Order& order = order_of(builder.module(), builder.function().storage(array));
    const auto chosen = [&](int which) {
        return builder.insert({.code = Opcode::Stride, .immediate = which, .storage = array}, Scalar::I64);
    };
    Geometry geometry{extents_of(builder, array)};
    if (order.kind == Order::Kind::Morton) geometry.side = chosen(side_of_cubes);
    const std::vector<int> axes = order.slowest_first(static_cast<int>(geometry.extents.size()));
    geometry.strides.assign(axes.size(), builder.index(1));
    for (std::size_t level = axes.size() - 1; level-- > 0;) {
        // Memory that is borrowed for a call is dense, and its descriptor has no strides.
        const int faster = axes[level + 1];
        geometry.strides[axes[level]] =
            order.pad == 0 ? builder.mul(geometry.extents[faster], geometry.strides[faster]) : chosen(axes[level]);
    }
    return geometry;
}

Value position_of(Builder& builder, const Order& order, const Geometry& geometry, const Values& indices) {
    PositionBuilder positions(builder, geometry, indices);
    switch (order.kind) {
        case Order::Kind::Strided: return positions.strided();
        case Order::Kind::Tiled: return positions.tiled(order);
        case Order::Kind::Diagonal: return positions.diagonal();
        case Order::Kind::Morton: return positions.morton();
        case Order::Kind::Bricks: return positions.bricked(order);
        case Order::Kind::User: break;
    }
    return call_user(builder, order.index_function, joined(indices, geometry.extents));
}

Value user_size(Builder& builder, const Order& order, const Values& extents) {
    return call_user(builder, order.size_function, extents);
}

std::int64_t tile_row_length(const ArrayType& type, int leaf) {
    const Order& order = type.layout.order();
    const Placement& placement = type.layout.placements[leaf];
    const Group& group = type.layout.groups[placement.group];
    return group.block_length == 1 && group.block_bits == placement.bits ? order.run_length() : 1;
}

Values indices_slowest_first(const Module& module, const Function& function, const Op& access) {
    const std::span<const Value> written = access.indices();
    Values sorted(written.begin(), written.end());
    std::size_t level = 0;
    for (const int axis : order_of(module, function.storage(access.storage)).axes) sorted[level++] = written[axis];
    return sorted;
}

}  // namespace layc::ir
