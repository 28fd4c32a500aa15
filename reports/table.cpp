#include "reports/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/utf8.hpp"

namespace layc::reports {

std::string to_text(const Table& table) {
    std::vector<std::vector<std::string>> lines(1);
    for (const Table::Column& column : table.columns) lines.front().push_back(column.title);
    lines.insert(lines.end(), table.rows.begin(), table.rows.end());

    std::vector<std::ptrdiff_t> widths(table.columns.size());
    for (const auto& line : lines) {
        for (std::size_t at = 0; at < line.size(); ++at)
            widths[at] = std::max(widths[at], std::ranges::count_if(line[at], starts_character));
    }
    std::string text;
    for (const auto& line : lines) {
        for (std::size_t at = 0; at < line.size(); ++at) {
            text +=
                fmt::format(fmt::runtime(table.columns[at].is_number ? "  {:>{}}" : "  {:<{}}"), line[at], widths[at]);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

}  // namespace layc::reports
