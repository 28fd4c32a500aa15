// What the suite hands to a peer, and the constants of examples/stencils.
#pragma once

/// Both grids have the same strides, which count doubles. The fields of a record lie one whole grid apart.
struct Sweep {
    const double* u;
    double* v;
    const double* weights;
    long planes, side;
    long plane_stride, row_stride, field_stride;
    long threads;
    /// So many rows are swept through all planes before the next ones.
    long tile;
    /// Halide's tile in registers.
    long unrolled_planes, unrolled_rows, unrolled_vectors;
    /// Which of a stencil's loop structures to use.
    long form;
};

inline constexpr double heat_rate = 0.125;
inline constexpr double second_derivative[] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
inline constexpr double first_derivative[] = {4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};

/// Where a cell's fields start. The first five are conserved, and have rates.
enum Field { density = 0, momentum = 1, energy = 4, conserved_count = 5, velocity = 5, pressure = 8, field_count = 9 };

/// `cell` gives a field's value, as a number or as an expression of Halide's.
template <class Cell>
auto flux(Cell cell, int field, int axis) {
    if (field == density) return cell(momentum + axis);
    if (field == energy) return (cell(energy) + cell(pressure)) * cell(velocity + axis);
    const auto carried = cell(field) * cell(velocity + axis);
    return field == momentum + axis ? carried + cell(pressure) : carried;
}
