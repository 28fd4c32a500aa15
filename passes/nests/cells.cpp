#include "passes/nests/cells.hpp"

namespace layc::passes {

using namespace ir;

Value shifted(Builder& builder, Value index, std::int64_t by) { return builder.add(index, builder.index(by)); }

Cells all_cells(Builder& builder, const Contraction& contraction) {
    const Values& rows = contraction.rows->operands;
    Cells cells{rows[0], rows[1], contraction.columns->operands[0], contraction.columns->operands[1]};
    if (const auto offset = contraction.begin_offset) cells.column_begin = shifted(builder, rows[0], *offset);
    if (const auto offset = contraction.end_offset) cells.column_end = shifted(builder, rows[1], *offset - 1);
    clip_rows(builder, contraction, cells);
    return cells;
}

void clip_rows(Builder& builder, const Contraction& contraction, Cells& cells) {
    if (const auto offset = contraction.begin_offset)
        cells.row_end = builder.apply(Opcode::Min, {cells.row_end, shifted(builder, cells.column_end, -*offset)});
    if (const auto offset = contraction.end_offset)
        cells.row_begin =
            builder.apply(Opcode::Max, {cells.row_begin, shifted(builder, cells.column_begin, 1 - *offset)});
}

void clip_columns(Builder& builder, const Contraction& contraction, Value row, Cells& cells) {
    if (const auto offset = contraction.begin_offset)
        cells.column_begin = builder.apply(Opcode::Max, {cells.column_begin, shifted(builder, row, *offset)});
    if (const auto offset = contraction.end_offset)
        cells.column_end = builder.apply(Opcode::Min, {cells.column_end, shifted(builder, row, *offset)});
}

Values start_cell(Builder& builder, const Contraction& contraction, const Recomputer& recomputer, ValueMap& map) {
    recomputer.emit(builder, inputs_of(contraction.before), map);
    clone_all(builder, contraction.before, map);
    Values values;
    for (const Contraction::Total& total : contraction.totals)
        values.push_back(recomputer.emit(builder, total.initial, map));
    for (const Value operand : contraction.cell_operands) values.push_back(recomputer.emit(builder, operand, map));
    return values;
}

Values step_cell(Builder& builder, const Contraction& contraction, const Recomputer& recomputer, ValueMap map,
                 std::span<const Value> totals) {
    for (std::size_t index = 0; index < totals.size(); ++index) map[contraction.totals[index].running] = totals[index];
    Values next;
    for (const Contraction::Total& total : contraction.totals)
        next.push_back(recomputer.emit(builder, total.next, map));
    return next;
}

void finish_cell(Builder& builder, const Contraction& contraction, const Recomputer& recomputer, ValueMap& map,
                 std::span<const Value> totals) {
    // The totals in variables come first.
    const std::size_t variables = contraction.depth->results.size();
    for (std::size_t index = 0; index < variables; ++index) map[contraction.depth->results[index]] = totals[index];
    // Everything is computed again before the first store, which might change it.
    recomputer.emit(builder, inputs_of(contraction.after), map);
    std::vector<Op> stores;
    for (std::size_t index = variables; index < totals.size(); ++index) {
        Op& store = stores.emplace_back(*contraction.totals[index].store);
        store.operands.pop_back();
        for (Value& place : store.operands) place = recomputer.emit(builder, place, map);
        store.operands.push_back(totals[index]);
    }
    for (Op& store : stores) builder.insert(std::move(store));
    clone_all(builder, contraction.after, map);
}

}  // namespace layc::passes
