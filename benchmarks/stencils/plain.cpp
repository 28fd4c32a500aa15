// The stencils as loops over padded rows, which the compiler vectorizes. A tile as high as the grid is the plain nest.
#include <immintrin.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "sweep.hpp"

namespace {

/// Calls `row(u, v, count)` for the interior of each row. Every thread takes a slab of planes.
template <class Row>
void for_rows(const Sweep& sweep, long reach, Row row) {
    const long end = sweep.side - reach;
    const auto slab_start = [&](long slab) { return reach + (sweep.planes - 2 * reach) * slab / sweep.threads; };
    const auto sweep_slab = [&](long slab) {
        for (long first = reach; first < end; first += sweep.tile) {
            for (long i = slab_start(slab); i < slab_start(slab + 1); ++i) {
                for (long j = first; j < std::min(first + sweep.tile, end); ++j) {
                    const long at = i * sweep.plane_stride + j * sweep.row_stride + reach;
                    row(sweep.u + at, sweep.v + at, end - reach);
                }
            }
        }
    };
    std::vector<std::jthread> others;
    for (long slab = 1; slab < sweep.threads; ++slab) others.emplace_back(sweep_slab, slab);
    sweep_slab(0);
}

/// `point` takes the address of a point, and the strides of planes and rows.
template <class Point>
void for_points(const Sweep& sweep, long reach, Point point) {
    const long plane = sweep.plane_stride;
    const long row = sweep.row_stride;
    for_rows(sweep, reach, [=](const double* __restrict u, double* __restrict v, long count) {
#pragma omp simd
        for (long k = 0; k < count; ++k) v[k] = point(u + k, plane, row);
    });
}

/// Of the cube's points, counted from `First`. Clang would not unroll loops over all of them in time to vectorize.
template <int First, class Weight, int... Points>
[[gnu::always_inline]] inline double cube_sum(const double* u, long plane, long row, Weight weight,
                                              std::integer_sequence<int, Points...> /*points*/) {
    const auto term = [=](int a, int b, int c) { return weight(a, b, c) * u[a * plane + b * row + c]; };
    return (... + term((First + Points) / 25 - 2, Points / 5 % 5 - 2, Points % 5 - 2));
}

template <int First, int Count, class Weight>
[[gnu::flatten]] void cube_row(const Sweep& sweep, const double* __restrict u, double* __restrict v, long count,
                               Weight weight) {
    const long plane = sweep.plane_stride;
    const long row = sweep.row_stride;
#pragma omp simd
    for (long k = 0; k < count; ++k)
        v[k] = (First == 0 ? 0 : v[k]) +
               cube_sum<First>(u + k, plane, row, weight, std::make_integer_sequence<int, Count>());
    if constexpr (First + Count < 125) cube_row<First + Count, Count>(sweep, u, v, count, weight);
}

/// Form 1 passes over a row once for each plane of the cube, and so needs fewer registers.
template <class Weight>
void cube(const Sweep& sweep, Weight weight) {
    const auto row = sweep.form == 0 ? cube_row<0, 125, Weight> : cube_row<0, 25, Weight>;
    for_rows(sweep, 2, [&](const double* u, double* v, long count) { row(sweep, u, v, count, weight); });
}

/// Of the axes from `First` to `Last`.
template <int First, int Last>
[[gnu::always_inline]] inline double inflow(const double* u, long plane, long row, long apart, int field) {
    double total = 0;
#pragma GCC unroll 3
    for (int axis = First; axis <= Last; ++axis) {
        const long step = axis == 0 ? plane : axis == 1 ? row : 1;
#pragma GCC unroll 4
        for (int d = 1; d <= 4; ++d) {
            const auto behind = [=](int which) { return u[which * apart - d * step]; };
            const auto ahead = [=](int which) { return u[which * apart + d * step]; };
            total += first_derivative[d - 1] * (flux(behind, field, axis) - flux(ahead, field, axis));
        }
    }
    return total;
}

template <int FirstAxis, int LastAxis, int FirstField, int LastField>
[[gnu::flatten]] void hypterm_row(const Sweep& sweep, const double* __restrict u, double* __restrict v, long count) {
    const long plane = sweep.plane_stride;
    const long row = sweep.row_stride;
    const long apart = sweep.field_stride;
#pragma omp simd
    for (long k = 0; k < count; ++k) {
#pragma GCC unroll 5
        for (int field = FirstField; field <= LastField; ++field) {
            const double before = FirstAxis == 0 ? 0 : v[field * apart + k];
            v[field * apart + k] = before + inflow<FirstAxis, LastAxis>(u + k, plane, row, apart, field);
        }
    }
}

template <int Axis, int... Fields>
void hypterm_row_by_fields(const Sweep& sweep, const double* u, double* v, long count) {
    (hypterm_row<Axis, Axis, Fields, Fields>(sweep, u, v, count), ...);
    if constexpr (Axis < 2) hypterm_row_by_fields<Axis + 1, Fields...>(sweep, u, v, count);
}

}  // namespace

extern "C" {

void advance(const Sweep& sweep) {
    for_points(sweep, 1, [](const double* u, long plane, long row) {
        return (1 - 6 * heat_rate) * u[0] + heat_rate * (u[-plane] + u[plane] + u[-row] + u[row] + u[-1] + u[1]);
    });
}

void laplacian(const Sweep& sweep) {
    for_points(sweep, 4, [](const double* u, long plane, long row) {
        double total = 3 * second_derivative[0] * u[0];
#pragma GCC unroll 4
        for (int d = 1; d <= 4; ++d)
            total += second_derivative[d] * (u[-d * plane] + u[d * plane] + u[-d * row] + u[d * row] + u[-d] + u[d]);
        return total;
    });
}

void blur(const Sweep& sweep) {
    cube(sweep, [weights = sweep.weights](int a, int b, int c) { return weights[a * a + b * b + c * c]; });
}

void filter(const Sweep& sweep) {
    cube(sweep, [weights = sweep.weights](int a, int b, int c) { return weights[25 * (a + 2) + 5 * (b + 2) + c + 2]; });
}

/// Form 0 passes over a row once, form 1 once for each axis, and form 2 once for each axis and field.
void hypterm(const Sweep& sweep) {
    for_rows(sweep, 4, [&](const double* u, double* v, long count) {
        if (sweep.form == 0) return hypterm_row<0, 2, 0, 4>(sweep, u, v, count);
        if (sweep.form == 2) return hypterm_row_by_fields<0, 0, 1, 2, 3, 4>(sweep, u, v, count);
        hypterm_row<0, 0, 0, 4>(sweep, u, v, count);
        hypterm_row<1, 1, 0, 4>(sweep, u, v, count);
        hypterm_row<2, 2, 0, 4>(sweep, u, v, count);
    });
}

/// The bound that memory sets. Both addresses and the count are whole cache lines.
void streaming_copy(const double* from, double* to, long count) {
    for (long at = 0; at < count; at += 8) {
        __builtin_prefetch(from + at + 256);
        _mm256_stream_pd(to + at, _mm256_load_pd(from + at));
        _mm256_stream_pd(to + at + 4, _mm256_load_pd(from + at + 4));
    }
    _mm_sfence();
}

}  // extern "C"
