#include "passes/gpu/matrix_tiles.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/nests.hpp"
#include "ir/array_operations.hpp"
#include "passes/gpu/launches.hpp"
#include "passes/nests/cells.hpp"
#include "passes/nests/strips.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

/// A block has this many threads along each side, and loads as many steps at a time.
constexpr std::int64_t side_threads = 16;
constexpr std::int64_t slot_bytes = 8;
/// Their tiles fit the 48 KiB that a block has on every GPU.
constexpr std::size_t max_tiled_operands = 4;
/// The code around the steps is repeated for each of a thread's cells.
constexpr int max_size_for_many_cells = 60;
constexpr int matrix_waves = 32;

class MatrixTiler {
public:
    MatrixTiler(Builder& builder, const Contraction& contraction)
        : builder_(builder),
          contraction_(contraction),
          recomputer_(*contraction.rows),
          operands_(joined(contraction.row_operands, contraction.column_operands)),
          all_(all_cells(builder, contraction)) {
        const bool is_light = contraction.totals.size() == 1 && contraction.cell_operands.empty() &&
                              analysis::effects_of(*contraction.columns).size <= max_size_for_many_cells;
        repeats_ = is_light ? 4 : 2;
    }

    void run(Module& module) {
        const Value side = builder_.index(side_cells());
        const Value down = pieces_of(builder_, count_between(builder_, all_.row_begin, all_.row_end), side);
        const Value across = pieces_of(builder_, count_between(builder_, all_.column_begin, all_.column_end), side);
        const Value tiles = builder_.mul(down, across);
        builder_.when(builder_.less(builder_.index(0), tiles), [&] {
            const Grid grid{tiles, side_threads * side_threads, builder_.index(std::ssize(operands_) * tile_bytes()),
                            matrix_waves};
            launch(module, builder_, grid, [&](const Thread& thread) {
                thread_y_ = thread.index;
                thread_x_ = split_off(builder_, thread_y_, builder_.index(side_threads));
                for_each_step(builder_, thread.block, tiles, thread.blocks, [&](Value tile) {
                    const Value column = builder_.mul(split_off(builder_, tile, across), side);
                    run_tile(builder_.add(all_.row_begin, builder_.mul(tile, side)),
                             builder_.add(all_.column_begin, column));
                });
            });
        });
    }

private:
    std::int64_t side_cells() const { return side_threads * repeats_; }
    /// One slot more than a line spreads a column of the tile over the banks.
    std::int64_t pitch() const { return side_cells() + 1; }
    std::int64_t tile_bytes() const { return side_threads * pitch() * slot_bytes; }

    Value slot_offset(std::size_t operand, Value step, Value line) {
        const Value slot = builder_.add(builder_.mul(step, builder_.index(pitch())), line);
        const Value bytes = builder_.mul(slot, builder_.index(byte_size(builder_.type(operands_[operand]).scalar)));
        return shifted(builder_, bytes, static_cast<std::int64_t>(operand) * tile_bytes());
    }

    void run_tile(Value first_row, Value first_column) {
        tile_ = {first_row, builder_.apply(Opcode::Min, {shifted(builder_, first_row, side_cells()), all_.row_end}),
                 first_column,
                 builder_.apply(Opcode::Min, {shifted(builder_, first_column, side_cells()), all_.column_end})};
        Cells used = tile_;
        clip_rows(builder_, contraction_, used);
        builder_.when(builder_.less(used.row_begin, used.row_end), [&] {
            const Values totals = take_all_steps(start_cells());
            for_each_cell([&](std::size_t cell, ValueMap& map, Value exists) {
                builder_.when(exists,
                              [&] { finish_cell(builder_, contraction_, recomputer_, map, totals_of(totals, cell)); });
            });
        });
    }

    std::span<const Value> totals_of(const Values& totals, std::size_t cell) const {
        return std::span(totals).subspan(cell * contraction_.totals.size(), contraction_.totals.size());
    }

    /// A thread's cells are a block's side of threads apart, so that neighbouring threads have neighbouring columns.
    void for_each_cell(const std::function<void(std::size_t cell, ValueMap&, Value exists)>& body) {
        for (std::int64_t cell = 0; cell < repeats_ * repeats_; ++cell) {
            const Value row =
                shifted(builder_, builder_.add(tile_.row_begin, thread_y_), cell / repeats_ * side_threads);
            const Value column =
                shifted(builder_, builder_.add(tile_.column_begin, thread_x_), cell % repeats_ * side_threads);
            Cells own = tile_;
            clip_columns(builder_, contraction_, row, own);
            const Value in_row =
                builder_.both(builder_.less_equal(own.column_begin, column), builder_.less(column, own.column_end));
            ValueMap map{{index_of_loop(contraction_.rows), row}, {index_of_loop(contraction_.columns), column}};
            body(cell, map, builder_.both(builder_.less(row, tile_.row_end), in_row));
        }
    }

    Values unless_missing(Value exists, const Values& like, const Builder::Fill& fill) {
        std::vector<Type> types;
        for (const Value value : like) types.push_back(builder_.type(value));
        const auto zeros = [&] {
            Values values;
            for (const Type type : types) values.push_back(builder_.constant(type, 0));
            return values;
        };
        return builder_.branch(exists, types, fill, zeros).results;
    }

    Values start_cells() {
        Values like;
        for (const Contraction::Total& total : contraction_.totals) like.push_back(total.running);
        like = joined(like, contraction_.cell_operands);
        Values totals;
        for_each_cell([&](std::size_t, ValueMap& map, Value exists) {
            const Values values =
                unless_missing(exists, like, [&] { return start_cell(builder_, contraction_, recomputer_, map); });
            const auto operands = values.begin() + std::ssize(contraction_.totals);
            totals.insert(totals.end(), values.begin(), operands);
            cell_operands_.emplace_back(operands, values.end());
        });
        return totals;
    }

    Values take_all_steps(const Values& initial) {
        const Values& bounds = contraction_.depth->operands;
        const Value size = builder_.index(side_threads);
        const auto take_batch = [&](Value batch, const Values& before) {
            const Value first = builder_.add(bounds[0], builder_.mul(batch, size));
            const Value count = builder_.apply(Opcode::Min, {builder_.sub(bounds[1], first), size});
            for (std::size_t operand = 0; operand < operands_.size(); ++operand) load_tile(operand, first, count);
            barrier(builder_);
            const Op& steps =
                builder_.for_range(builder_.index(0), count, before,
                                   [&](Value step, const Values& totals) { return take_step(first, step, totals); });
            barrier(builder_);
            return steps.results;
        };
        const Value batches = pieces_of(builder_, count_between(builder_, bounds[0], bounds[1]), size);
        return builder_.for_range(builder_.index(0), batches, initial, take_batch).results;
    }

    /// Whether the operand's steps lie side by side in memory.
    bool runs_along_depth(Value operand) const {
        const Function& function = builder_.function();
        const Values indices{index_of_loop(contraction_.rows), index_of_loop(contraction_.columns),
                             index_of_loop(contraction_.depth)};
        return std::ranges::any_of(loads_in(recomputer_.slice({operand}, indices).value()), [&](const Op* load) {
            const Storage& storage = function.storage(load->storage);
            if (!storage.is_array()) return false;
            const ArrayType& type = builder_.module().array_types[storage.array_type];
            const int axis = type.layout.order().slowest_first(type.rank).back();
            return type.rank > 1 && analysis::linear_sum(function, load->operands[axis]).terms.contains(indices[2]);
        });
    }

    void load_tile(std::size_t operand, Value first_step, Value steps) {
        const bool is_of_rows = operand < contraction_.row_operands.size();
        const bool is_along = runs_along_depth(operands_[operand]);
        const Value step = is_along ? thread_x_ : thread_y_;
        for (std::int64_t repeat = 0; repeat < repeats_; ++repeat) {
            const Value line = shifted(builder_, is_along ? thread_y_ : thread_x_, repeat * side_threads);
            const Value index = builder_.add(is_of_rows ? tile_.row_begin : tile_.column_begin, line);
            const Value exists = builder_.both(builder_.less(step, steps),
                                               builder_.less(index, is_of_rows ? tile_.row_end : tile_.column_end));
            const Values loaded = unless_missing(exists, {operands_[operand]}, [&] {
                ValueMap map{{index_of_loop(is_of_rows ? contraction_.rows : contraction_.columns), index},
                             {index_of_loop(contraction_.depth), builder_.add(first_step, step)}};
                return Values{recomputer_.emit(builder_, operands_[operand], map)};
            });
            write_to(builder_, shared_memory(builder_, builder_.index(0)), slot_offset(operand, step, line), loaded[0]);
        }
    }

    Values take_step(Value first_step, Value step, const Values& totals) {
        std::vector<Values> read(operands_.size());
        for (std::size_t operand = 0; operand < operands_.size(); ++operand) {
            const Value own = operand < contraction_.row_operands.size() ? thread_y_ : thread_x_;
            for (std::int64_t repeat = 0; repeat < repeats_; ++repeat) {
                const Value offset = slot_offset(operand, step, shifted(builder_, own, repeat * side_threads));
                read[operand].push_back(read_from(builder_, shared_memory(builder_, builder_.index(0)), offset,
                                                  builder_.type(operands_[operand]).scalar));
            }
        }
        Values next;
        for (std::int64_t cell = 0; cell < repeats_ * repeats_; ++cell) {
            ValueMap map{{index_of_loop(contraction_.depth), builder_.add(first_step, step)}};
            for (std::size_t operand = 0; operand < operands_.size(); ++operand)
                map[operands_[operand]] =
                    read[operand][operand < contraction_.row_operands.size() ? cell / repeats_ : cell % repeats_];
            for (std::size_t operand = 0; operand < contraction_.cell_operands.size(); ++operand)
                map[contraction_.cell_operands[operand]] = cell_operands_[cell][operand];
            next = joined(next, step_cell(builder_, contraction_, recomputer_, map, totals_of(totals, cell)));
        }
        return next;
    }

    Builder& builder_;
    const Contraction& contraction_;
    Recomputer recomputer_;
    /// Those of the rows, then those of the columns.
    Values operands_;
    Cells all_;
    /// The cells of one thread along each side.
    std::int64_t repeats_ = 1;
    Value thread_x_ = Value::None;
    Value thread_y_ = Value::None;
    Cells tile_{};
    std::vector<Values> cell_operands_;
};

}  // namespace

std::optional<Contraction> find_tileable_contraction(const Function& function, Op& rows) {
    std::list<Op>& body = rows.body().ops;
    const auto columns = std::ranges::find_if_not(body, is_pure);
    if (!rows.parallel || !rows.synthetic || columns == body.end() || columns->code != Opcode::For ||
        std::next(columns)->code != Opcode::Yield)
        return std::nullopt;
    const analysis::Effects effects = analysis::effects_of(rows);
    const auto is_plain = [&](const Op* access) {
        return access->code == Opcode::Load ||
               (access->code == Opcode::Store && function.storage(access->storage).is_array());
    };
    if (effects.checks > 0 || !effects.declared.empty() || !std::ranges::all_of(analysis::accesses_in(rows), is_plain))
        return std::nullopt;
    auto found = find_contraction(function, rows, *columns);
    // A parallel loop may scatter, which would need atomic stores.
    if (!found || found->row_operands.size() + found->column_operands.size() > max_tiled_operands ||
        !analysis::touches_own_places(function, rows) || !analysis::touches_own_places(function, *columns))
        return std::nullopt;
    return found;
}

void launch_matrix_tiles(Module& module, Builder& host, const Contraction& contraction) {
    MatrixTiler(host, contraction).run(module);
}

}  // namespace layc::passes::gpu
