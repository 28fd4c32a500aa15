// Settles what `[1,5]` means, from how the rest of the file uses commas.
#pragma once

#include "formats/table/list_cells.hpp"
#include "formats/table/plan.hpp"

namespace layc::formats {

/// For each list column: Separators, DecimalMarks, or Lone if the file does not tell. It reads the whole file.
std::vector<Commas> meanings_of_lone_commas(const InputFile& file, const Schema& schema, const TablePlan& plan);

}  // namespace layc::formats
