#include "passes/nests/tile_contraction.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/nests/cells.hpp"
#include "passes/nests/strips.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr std::int64_t min_tiled_extent = 8;
constexpr int max_tile_rows = 6;
constexpr int strip_bytes = 256;
/// A thread takes this many tiles of one strip at a time, which pays for bringing the strip's panel into its cache.
constexpr std::int64_t tiles_per_task = 32;

/// The cells whose totals are in registers at once.
struct TileShape {
    int rows = 1;
    int lanes = 1;
    /// Of a strip, which the lanes cross in one or more turns.
    int columns = 1;
};

TileShape shape_for(const Function& function, const Contraction& contraction, const Machine& machine) {
    const auto registers_of = [&](Value value) { return byte_size(function.type(value).scalar) == 8 ? 2 : 1; };
    int per_row = 0;
    int per_step = 0;
    int widest = 1;
    for (const Contraction::Total& total : contraction.totals) {
        per_row += registers_of(total.running);
        widest = std::max(widest, registers_of(total.running));
    }
    for (const Value operand : contraction.column_operands) per_step += registers_of(operand);
    const int spare = machine.vector_registers() - 1 - static_cast<int>(contraction.row_operands.size());
    const auto rows_with = [&](int vectors) { return (spare - vectors * per_step) / (vectors * per_row); };
    int vectors = machine.lanes() > 1 ? 4 : 1;
    while (vectors > 1 && rows_with(vectors) < max_tile_rows - 1) vectors /= 2;
    return {std::clamp(rows_with(vectors), 1, max_tile_rows), vectors * machine.lanes(), strip_bytes / (4 * widest)};
}

class Tiler {
public:
    Tiler(Module& module, Builder& builder, const Contraction& contraction, TileShape shape)
        : module_(module),
          builder_(builder),
          contraction_(contraction),
          shape_(shape),
          recomputer_(*contraction.rows),
          is_parallel_(contraction.rows->parallel || contraction.columns->parallel),
          all_(all_cells(builder, contraction)),
          steps_(builder.sub(contraction.depth->operands[1], contraction.depth->operands[0])) {}

    void run() {
        const Value has_cells = builder_.both(builder_.less(all_.row_begin, all_.row_end),
                                              builder_.less(all_.column_begin, all_.column_end));
        builder_.when(has_cells, [&] {
            const Value groups = pieces_of(builder_, builder_.sub(all_.row_end, all_.row_begin), number(shape_.rows));
            const Value strips =
                pieces_of(builder_, builder_.sub(all_.column_end, all_.column_begin), number(shape_.columns));
            row_panels_ = allocate_panels(contraction_.row_operands, groups, shape_.rows);
            column_panels_ = allocate_panels(contraction_.column_operands, strips, shape_.columns);
            pack_rows();
            pack_columns();
            const Value tasks = pieces_of(builder_, groups, number(tiles_per_task));
            Op& loop = builder_.for_range(number(0), builder_.mul(strips, tasks), [&](Value task) {
                const Value strip = builder_.apply(Opcode::Div, {task, tasks});
                run_task(strip, builder_.mul(builder_.sub(task, builder_.mul(strip, tasks)), number(tiles_per_task)));
            });
            loop.parallel = is_parallel_;
            loop.synthetic = true;
            for (const auto* panels : {&row_panels_, &column_panels_}) {
                for (const StorageId panel : *panels) builder_.insert({.code = Opcode::Release, .storage = panel});
            }
        });
    }

private:
    using Storages = std::vector<StorageId>;

    Value number(std::int64_t value) { return builder_.index(value); }

    Value smaller(Value a, Value b) { return builder_.apply(Opcode::Min, {a, b}); }
    Value larger(Value a, Value b) { return builder_.apply(Opcode::Max, {a, b}); }

    Storages allocate_panels(const Values& operands, Value count, int width) {
        Storages panels;
        for (const Value operand : operands) {
            const int type = module_.unnamed_array_type({builder_.type(operand).scalar}, 1, {Arrangement::Kind::Aos});
            panels.push_back(
                builder_.function().new_storage({Storage::Kind::LocalArray, "panels", builder_.location, type}));
            const Value length = builder_.mul(builder_.mul(count, steps_), number(width));
            builder_.insert({.code = Opcode::Allocate, .operands = {length}, .storage = panels.back()});
        }
        return panels;
    }

    /// Where a panel's scalars for one step start.
    Value place_in_panel(Value panel, const ValueMap& map, int width) {
        const Value step = builder_.sub(map.at(index_of_loop(contraction_.depth)), contraction_.depth->operands[0]);
        return builder_.mul(builder_.add(builder_.mul(panel, steps_), step), number(width));
    }

    Op& for_some(const Op* loop, Value begin, Value end, const ValueMap& map,
                 const std::function<void(ValueMap&)>& body) {
        Op& part = for_part_of(builder_, *loop, begin, end, map, body);
        part.synthetic = true;
        part.parallel = is_parallel_ && loop == contraction_.columns;
        return part;
    }

    void for_all_steps(const std::function<void(ValueMap&)>& body) {
        for_some(contraction_.depth, contraction_.depth->operands[0], contraction_.depth->operands[1], {}, body);
    }

    void pack(const Values& operands, const Storages& panels, Value at, ValueMap map) {
        for (std::size_t index = 0; index < operands.size(); ++index)
            builder_.store(panels[index], 0, {at}, recomputer_.emit(builder_, operands[index], map));
    }

    void pack_rows() {
        const auto pack_group = [&](Value group, Value first, Value last) {
            Values rows;
            // The last row stands in for those beyond it.
            for (int row = 0; row < shape_.rows; ++row)
                rows.push_back(smaller(shifted(builder_, first, row), shifted(builder_, last, -1)));
            for_all_steps([&](ValueMap& map) {
                const Value start = place_in_panel(group, map, shape_.rows);
                for (int row = 0; row < shape_.rows; ++row) {
                    map[index_of_loop(contraction_.rows)] = rows[row];
                    pack(contraction_.row_operands, row_panels_, shifted(builder_, start, row), map);
                }
            });
        };
        for_strips(builder_, all_.row_begin, all_.row_end, number(shape_.rows), pack_group).parallel = is_parallel_;
    }

    void pack_columns() {
        const auto pack_strip = [&](Value strip, Value first, Value last) {
            for_all_steps([&](ValueMap& step) {
                const Value start = builder_.sub(place_in_panel(strip, step, shape_.columns), first);
                for_some(contraction_.columns, first, last, step, [&](ValueMap& map) {
                    const Value at = builder_.add(start, map.at(index_of_loop(contraction_.columns)));
                    pack(contraction_.column_operands, column_panels_, at, map);
                }).trips = shape_.columns;
            });
        };
        for_strips(builder_, all_.column_begin, all_.column_end, number(shape_.columns), pack_strip).parallel =
            is_parallel_;
    }

    StorageId declare_tile(Value value) {
        const Type type = builder_.type(value);
        const StorageId tile = builder_.declare(type, {shape_.rows * shape_.columns}, "tile");
        for_each_slot(builder_, {shape_.rows * shape_.columns},
                      [&](const Values& at) { builder_.store(tile, 0, at, builder_.constant(type, 0)); });
        return tile;
    }

    void run_task(Value strip, Value first_group) {
        total_tiles_.clear();
        operand_tiles_.clear();
        for (const Contraction::Total& total : contraction_.totals) total_tiles_.push_back(declare_tile(total.running));
        for (const Value operand : contraction_.cell_operands) operand_tiles_.push_back(declare_tile(operand));

        Cells cells = all_;
        cells.column_begin = builder_.add(all_.column_begin, builder_.mul(strip, number(shape_.columns)));
        cells.column_end = smaller(shifted(builder_, cells.column_begin, shape_.columns), all_.column_end);
        clip_rows(builder_, contraction_, cells);
        const Value skipped =
            builder_.apply(Opcode::Div, {builder_.sub(cells.row_begin, all_.row_begin), number(shape_.rows)});
        const Value reached = pieces_of(builder_, builder_.sub(cells.row_end, all_.row_begin), number(shape_.rows));
        const Value last_group = smaller(shifted(builder_, first_group, tiles_per_task), reached);
        builder_
            .for_range(larger(first_group, skipped), last_group,
                       [&](Value group) {
                           Cells tile = cells;
                           tile.row_begin = builder_.add(all_.row_begin, builder_.mul(group, number(shape_.rows)));
                           tile.row_end = smaller(shifted(builder_, tile.row_begin, shape_.rows), all_.row_end);
                           start_cells(tile);
                           take_steps(strip, group);
                           finish_cells(tile);
                       })
            .synthetic = true;
    }

    void for_each_cell(const Cells& tile, const std::function<void(ValueMap&, Value slot)>& body) {
        for_some(contraction_.rows, tile.row_begin, tile.row_end, {}, [&](ValueMap& outer) {
            const Value row = outer.at(index_of_loop(contraction_.rows));
            const Value start = builder_.sub(builder_.mul(builder_.sub(row, tile.row_begin), number(shape_.columns)),
                                             tile.column_begin);
            Cells own = tile;
            clip_columns(builder_, contraction_, row, own);
            for_some(contraction_.columns, own.column_begin, own.column_end, outer, [&](ValueMap& map) {
                body(map, builder_.add(start, map.at(index_of_loop(contraction_.columns))));
            }).trips = shape_.columns;
        }).trips = shape_.rows;
    }

    bool starts_alike(const Contraction::Total& total) const {
        const auto slice = recomputer_.slice({total.initial}, {});
        return slice && slice->empty();
    }

    void start_cells(const Cells& tile) {
        for_each_cell(tile, [&](ValueMap& map, Value slot) {
            const Values values = start_cell(builder_, contraction_, recomputer_, map);
            for (std::size_t index = 0; index < total_tiles_.size(); ++index) {
                if (!starts_alike(contraction_.totals[index]))
                    builder_.store(total_tiles_[index], 0, {slot}, values[index]);
            }
            for (std::size_t index = 0; index < operand_tiles_.size(); ++index)
                builder_.store(operand_tiles_[index], 0, {slot}, values[total_tiles_.size() + index]);
        });
    }

    void take_steps(Value strip, Value group) {
        const std::size_t count = total_tiles_.size();
        Op& lanes = builder_.for_range(number(0), number(shape_.columns), [&](Value lane) {
            Values slots;
            Values initial;
            for (int row = 0; row < shape_.rows; ++row) {
                slots.push_back(shifted(builder_, lane, std::int64_t{row} * shape_.columns));
                for (std::size_t index = 0; index < count; ++index) {
                    const Contraction::Total& total = contraction_.totals[index];
                    initial.push_back(starts_alike(total) ? total.initial
                                                          : builder_.load(total_tiles_[index], 0, {slots.back()}));
                }
            }
            const Values& bounds = contraction_.depth->operands;
            Op& steps = builder_.for_range(bounds[0], bounds[1], initial, [&](Value step, const Values& running) {
                return take_step({{index_of_loop(contraction_.depth), step}}, strip, group, slots, running);
            });
            steps.synthetic = true;
            steps.fast = contraction_.depth->fast;
            for (std::size_t index = 0; index < initial.size(); ++index)
                builder_.store(total_tiles_[index % count], 0, {slots[index / count]}, steps.results[index]);
        });
        lanes.lanes = shape_.lanes;
        lanes.synthetic = true;
    }

    /// `slots` has the lane's cell in each row, so the first is the lane.
    Values take_step(ValueMap shared, Value strip, Value group, const Values& slots, const Values& running) {
        const auto fetch = [&](ValueMap& map, const Values& operands, const Storages& storages, Value at) {
            for (std::size_t index = 0; index < operands.size(); ++index)
                map[operands[index]] = builder_.load(storages[index], 0, {at});
        };
        const Value column = builder_.add(place_in_panel(strip, shared, shape_.columns), slots[0]);
        fetch(shared, contraction_.column_operands, column_panels_, column);
        const Value first_row = place_in_panel(group, shared, shape_.rows);
        Values next;
        for (int row = 0; row < shape_.rows; ++row) {
            ValueMap map = shared;
            fetch(map, contraction_.row_operands, row_panels_, shifted(builder_, first_row, row));
            fetch(map, contraction_.cell_operands, operand_tiles_, slots[row]);
            const auto totals = std::span(running).subspan(next.size(), total_tiles_.size());
            next = joined(next, step_cell(builder_, contraction_, recomputer_, map, totals));
        }
        return next;
    }

    void finish_cells(const Cells& tile) {
        for_each_cell(tile, [&](ValueMap& map, Value slot) {
            Values totals;
            for (const StorageId storage : total_tiles_) totals.push_back(builder_.load(storage, 0, {slot}));
            finish_cell(builder_, contraction_, recomputer_, map, totals);
        });
    }

    Module& module_;
    Builder& builder_;
    const Contraction& contraction_;
    TileShape shape_;
    Recomputer recomputer_;
    bool is_parallel_;
    Cells all_;
    Value steps_;
    Storages row_panels_;
    Storages column_panels_;
    Storages total_tiles_;
    Storages operand_tiles_;
};

}  // namespace

std::string tile_contraction(Module& module, Builder& builder, const Contraction& contraction, const Machine& machine) {
    const TileShape shape = shape_for(builder.function(), contraction, machine);
    Tiler(module, builder, contraction, shape).run();
    return fmt::format("its operands are packed, and it runs in register tiles of {} by {}", shape.rows, shape.lanes);
}

Value is_worth_tiling(Builder& builder, const Contraction& contraction) {
    // Bounds this far from zero might wrap as they are shifted.
    constexpr std::int64_t far = std::int64_t{1} << 48;
    const auto is_long = [&](Value begin, Value end) {
        const Value is_near =
            builder.both(builder.less(builder.index(-far), begin), builder.less(end, builder.index(far)));
        return builder.both(is_near,
                            builder.less_equal(builder.index(min_tiled_extent), count_between(builder, begin, end)));
    };
    const Cells cells = all_cells(builder, contraction);
    return builder.both(
        builder.both(is_long(cells.row_begin, cells.row_end), is_long(cells.column_begin, cells.column_end)),
        is_long(contraction.depth->operands[0], contraction.depth->operands[1]));
}

}  // namespace layc::passes
