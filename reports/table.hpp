#pragma once

#include <string>
#include <vector>

namespace layc::reports {

/// Cells of plain text, for a terminal or a page.
struct Table {
    struct Column {
        std::string title;
        bool is_number = false;
    };

    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;
};

/// Indented, with its columns lined up.
std::string to_text(const Table& table);

}  // namespace layc::reports
