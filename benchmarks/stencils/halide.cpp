// The stencils in Halide. A schedule is compiled when it is first asked for; its tile and threads may vary after that.
#include <Halide.h>

#include <array>
#include <map>
#include <vector>

#include "sweep.hpp"

namespace {

using Halide::Expr;
using Halide::Func;

class Stencil {
public:
    using Definition = void (Stencil::*)();

    Stencil(const Sweep& sweep, Definition define, int reach, int fields) : shape_(sweep), reach_(reach) {
        for (int field = 0; field < fields; ++field) u_.emplace_back(Halide::Float(64), 3);
        (this->*define)();
        // Equal strides share their registers.
        for (auto& grid : u_) share_strides(grid);
        for (auto& grid : v_.output_buffers()) share_strides(grid);
        v_.compile_jit(target_);
    }

    void run(const Sweep& sweep) {
        for (std::size_t field = 0; field < u_.size(); ++field) u_[field].set(grid(sweep, sweep.u, field, 0));
        std::vector<Halide::Buffer<>> results;
        for (int field = 0; field < v_.outputs(); ++field) results.emplace_back(grid(sweep, sweep.v, field, reach_));
        weights_.set(Halide::Buffer<double>(const_cast<double*>(sweep.weights), 125));
        tile_.set(std::min(sweep.tile, sweep.side - 2 * reach_));
        slab_.set((sweep.planes - 2 * reach_ + sweep.threads - 1) / sweep.threads);
        v_.realize(Halide::Realization(results), target_);
    }

    void advance() {
        v_(k, j, i) = Expr(1 - 6 * heat_rate) * u_[0](k, j, i) + Expr(heat_rate) * neighbours(1);
        schedule();
    }

    void laplacian() {
        Expr total = Expr(3 * second_derivative[0]) * u_[0](k, j, i);
        for (int d = 1; d <= 4; ++d) total += Expr(second_derivative[d]) * neighbours(d);
        v_(k, j, i) = total;
        schedule();
    }

    void blur() { cube(offset.z * offset.z + offset.y * offset.y + offset.x * offset.x); }
    void filter() { cube(25 * (offset.z + 2) + 5 * (offset.y + 2) + offset.x + 2); }

    /// Form 0 inlines everything. Form 1 computes each flux once, and keeps it while the window slides past it.
    /// Form 2 does so too, and passes over a row once for each axis.
    void hypterm() {
        std::array<Func, 3> fluxes, inflows;
        std::vector<Expr> rates(conserved_count, Expr(0.0));
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<Expr> own, inflow(conserved_count, Expr(0.0));
            for (int field = 0; field < conserved_count; ++field)
                own.push_back(flux([&](int which) -> Expr { return u_[which](k, j, i); }, field, axis));
            fluxes[axis](k, j, i) = Halide::Tuple(own);
            const auto at = [&](int d) {
                return fluxes[axis](k + d * (axis == 2), j + d * (axis == 1), i + d * (axis == 0));
            };
            for (int field = 0; field < conserved_count; ++field) {
                for (int d = 1; d <= 4; ++d)
                    inflow[field] += Expr(first_derivative[d - 1]) * (at(-d)[field] - at(d)[field]);
            }
            inflows[axis](k, j, i) = Halide::Tuple(inflow);
            for (int field = 0; field < conserved_count; ++field) rates[field] += inflows[axis](k, j, i)[field];
        }
        v_(k, j, i) = Halide::Tuple(rates);
        schedule();
        if (shape_.form >= 1) {
            fluxes[0].store_at(v_, tile).compute_at(v_, i).fold_storage(i, 9).vectorize(k, lanes_);
            fluxes[1].store_at(v_, i).compute_at(v_, j).vectorize(k, lanes_);
            fluxes[2].compute_at(v_, j).vectorize(k, lanes_);
        }
        if (shape_.form == 2) {
            for (int axis = 0; axis < 2; ++axis) inflows[axis].compute_at(v_, j).vectorize(k, lanes_);
        }
    }

private:
    Expr neighbours(int d) const {
        const auto& u = u_[0];
        return u(k, j, i - d) + u(k, j, i + d) + u(k, j - d, i) + u(k, j + d, i) + u(k - d, j, i) + u(k + d, j, i);
    }

    /// A tile of sums stays in registers. Form 1 unrolls the cube's planes as well as its rows.
    void cube(const Expr& weight) {
        Func total;
        total(k, j, i) += weights_(weight) * u_[0](k + offset.x, j + offset.y, i + offset.z);
        v_(k, j, i) = total(k, j, i);
        schedule();
        total.compute_at(v_, k).vectorize(k, lanes_).unroll(k).unroll(j).unroll(i);
        auto update = total.update();
        update.reorder(k, j, i, offset.y, offset.x, offset.z).vectorize(k, lanes_).unroll(k).unroll(j).unroll(i);
        update.unroll(offset.y);
        if (shape_.form >= 1) update.unroll(offset.x);
    }

    /// Slabs for threads, tiles of whole rows that march through the planes, and a tile of vectors in registers.
    void schedule() {
        const Halide::Var slab, planes, rows, vectors;
        v_.split(i, slab, i, slab_).split(j, tile, j, tile_);
        v_.split(i, i, planes, int(shape_.unrolled_planes)).split(j, j, rows, int(shape_.unrolled_rows));
        v_.split(k, k, vectors, lanes_ * int(shape_.unrolled_vectors));
        v_.reorder(vectors, rows, planes, k, j, i, tile, slab).parallel(slab);
        v_.vectorize(vectors, lanes_).unroll(vectors).unroll(rows).unroll(planes);
    }

    void share_strides(Halide::OutputImageParam grid) const {
        if (grid.name() == u_[0].name()) return;
        for (const int axis : {1, 2}) grid.dim(axis).set_stride(u_[0].dim(axis).stride());
    }

    /// One field, without a margin on each side.
    static Halide::Buffer<double> grid(const Sweep& sweep, const double* values, long field, int margin) {
        const int side = int(sweep.side) - 2 * margin;
        const halide_dimension_t axes[] = {{margin, side, 1},
                                           {margin, side, int(sweep.row_stride)},
                                           {margin, int(sweep.planes) - 2 * margin, int(sweep.plane_stride)}};
        const long start = field * sweep.field_stride + margin * (sweep.plane_stride + sweep.row_stride + 1);
        return Halide::Buffer<double>(const_cast<double*>(values) + start, 3, axes);
    }

    const Halide::Var i, j, k, tile;
    const Halide::RDom offset{-2, 5, -2, 5, -2, 5};
    const Halide::Target target_ = Halide::get_jit_target_from_environment().with_feature(Halide::Target::NoAsserts);
    const int lanes_ = target_.natural_vector_size<double>();
    const Sweep shape_;
    const int reach_;
    std::vector<Halide::ImageParam> u_;
    Halide::ImageParam weights_{Halide::Float(64), 1};
    Halide::Param<int> tile_, slab_;
    Func v_;
};

template <Stencil::Definition Define>
void run(const Sweep& sweep, int reach, int fields = 1) {
    static std::map<std::array<long, 4>, Stencil> compiled;
    const std::array schedule{sweep.unrolled_planes, sweep.unrolled_rows, sweep.unrolled_vectors, sweep.form};
    compiled.try_emplace(schedule, sweep, Define, reach, fields).first->second.run(sweep);
}

}  // namespace

extern "C" {
void advance(const Sweep& sweep) { run<&Stencil::advance>(sweep, 1); }
void laplacian(const Sweep& sweep) { run<&Stencil::laplacian>(sweep, 4); }
void blur(const Sweep& sweep) { run<&Stencil::blur>(sweep, 2); }
void filter(const Sweep& sweep) { run<&Stencil::filter>(sweep, 2); }
void hypterm(const Sweep& sweep) { run<&Stencil::hypterm>(sweep, 4, field_count); }
}
