// The parts of a contraction that are the same whether a processor or a GPU tiles it.
#pragma once

#include "passes/nests/contraction.hpp"

namespace layc::passes {

/// A rectangle around cells.
struct Cells {
    ir::Value row_begin;
    ir::Value row_end;
    ir::Value column_begin;
    ir::Value column_end;
};

ir::Value shifted(ir::Builder& builder, ir::Value index, std::int64_t by);
inline ir::Value index_of_loop(const ir::Op* loop) { return loop->body().arguments[0]; }

/// The rows that have any cell, and the columns that any row has.
Cells all_cells(ir::Builder& builder, const Contraction& contraction);
/// Narrows the rows to those that have a cell in these columns.
void clip_rows(ir::Builder& builder, const Contraction& contraction, Cells& cells);
/// Narrows the columns to those that this row has.
void clip_columns(ir::Builder& builder, const Contraction& contraction, ir::Value row, Cells& cells);

/// Runs what comes before a cell's steps, for the row and column in the map. Gives the totals that it starts from, and
/// then its cell operands.
ir::Values start_cell(ir::Builder& builder, const Contraction& contraction, const Recomputer& recomputer,
                      ir::ValueMap& map);
/// The totals after one step, for the depth and the operands in the map.
ir::Values step_cell(ir::Builder& builder, const Contraction& contraction, const Recomputer& recomputer,
                     ir::ValueMap map, std::span<const ir::Value> totals);
void finish_cell(ir::Builder& builder, const Contraction& contraction, const Recomputer& recomputer, ir::ValueMap& map,
                 std::span<const ir::Value> totals);

}  // namespace layc::passes
