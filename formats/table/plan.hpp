// Works out from a table's first rows how to read the rest: its separator, its header and where its data starts.
#pragma once

#include "formats/column_matcher.hpp"
#include "formats/table/rows.hpp"

namespace layc::formats {

struct TablePlan {
    Dialect dialect;
    Position first_row;
    /// Empty without a header.
    std::vector<std::string> names;
    /// A row has `width` cells or more, and those past `full_width` are empty. The two differ where the header ends
    /// with unnamed columns.
    std::size_t width = 0;
    std::size_t full_width = 0;
    /// The line that sets the width.
    std::int64_t model_line = 0;
    /// Unused at rank 2, where every cell is an element.
    Sources sources;
};

TablePlan plan_table(const InputFile& file, const Schema& schema);

}  // namespace layc::formats
