#include "driver/repl/display.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/repl/array_access.hpp"
#include "reports/markup.hpp"
#include "reports/table.hpp"

namespace layc::driver::repl {
namespace {

constexpr std::int64_t most_lines = 40;
constexpr std::int64_t most_rows = 12;
constexpr std::int64_t most_columns = 10;
constexpr std::int64_t most_items = 6;
constexpr std::int64_t shown_at_end = 3;
constexpr std::int64_t gap = -1;
constexpr const char* ellipsis = "...";

/// All numbers below the count, or the first and last few with a gap between them.
std::vector<std::int64_t> picks(std::int64_t count, std::int64_t most) {
    std::vector<std::int64_t> picked;
    for (std::int64_t at = 0; at < count; ++at) {
        if (count > most && at == most - shown_at_end - 1) {
            picked.push_back(gap);
            at = count - shown_at_end;
        }
        picked.push_back(at);
    }
    return picked;
}

/// The texts of those.
template <class Text>
std::vector<std::string> picked_texts(std::int64_t count, std::int64_t most, const Text& text) {
    std::vector<std::string> texts;
    for (const std::int64_t at : picks(count, most)) texts.push_back(at == gap ? ellipsis : text(at));
    return texts;
}

std::string scalar_text(const formats::Column& column, formats::Bits bits) {
    return bits < column.cases.size() ? column.cases[bits]
                                      : ir::to_string(static_cast<ir::Scalar>(column.scalar), bits);
}

std::string cell_text(const formats::ArrayView& view, const Rows& rows, std::size_t column) {
    const formats::Column& described = view.schema.columns[column];
    if (!described.is_list) return scalar_text(described, rows.value(column, 0));
    const std::span<const formats::Bits> items = rows.items(column, 0);
    const auto item_text = [&](std::int64_t at) { return scalar_text(described, items[at]); };
    return fmt::format("[{}]", fmt::join(picked_texts(std::ssize(items), most_items, item_text), " "));
}

std::string index_text(std::int64_t position, const formats::Extents& extents) {
    std::vector<std::int64_t> indices(extents.size());
    for (std::size_t axis = extents.size(); axis-- > 0; position /= extents[axis])
        indices[axis] = position % extents[axis];
    return fmt::format("[{}]", fmt::join(indices, ", "));
}

template <class Title, class Cells>
reports::Table short_table(const formats::Extents& row_extents, std::int64_t column_count, const Title& title,
                           const Cells& cell) {
    reports::Table table{{{"", true}}};
    for (std::string& text : picked_texts(column_count, most_columns, title))
        table.columns.push_back({std::move(text), true});
    for (const std::int64_t row : picks(ir::product(row_extents), most_rows)) {
        std::vector<std::string>& cells = table.rows.emplace_back();
        if (row != gap)
            cells = picked_texts(column_count, most_columns, [&](std::int64_t column) { return cell(row, column); });
        cells.insert(cells.begin(), row == gap ? ellipsis : index_text(row, row_extents));
    }
    return table;
}

std::string shape_text(const Variable& array) {
    return fmt::format("{}({})", array.type.name, fmt::join(array.array()->extents(), ", "));
}

/// On one line.
std::string layout_summary(const StoredType& stored) {
    const std::string text = ir::to_string(stored.type.layout.plan, stored.records, stored.type.element);
    const std::size_t groups = stored.type.layout.plan.groups.size();
    return text.find('\n') == std::string::npos ? text
           : text[0] != '{'                     ? text.substr(0, text.find('{')) + "{ ... }"
                                                : fmt::format("{} groups", groups);
}

}  // namespace

std::string value_text(const Value& value) {
    const auto line = [&](std::int64_t at) {
        const ir::Column& column = value.columns()[at];
        return (column.path.empty() ? "" : column.path + " = ") + value.text(column);
    };
    return fmt::format("{}\n", fmt::join(picked_texts(std::ssize(value.columns()), most_lines, line), "\n"));
}

std::string array_text(const Variable& array, const formats::ArrayView& view) {
    const std::string heading = fmt::format("{}: {}\n", array.name.text, shape_text(array));
    if (ir::product(view.extents) == 0) return heading;
    const std::vector<formats::Column>& columns = view.schema.columns;
    if (view.extents.size() > 1 && columns.size() == 1) {
        const std::int64_t width = view.extents.back();
        return heading + to_text(short_table(
                             {view.extents.begin(), view.extents.end() - 1}, width,
                             [](std::int64_t column) { return fmt::format("[{}]", column); },
                             [&](std::int64_t row, std::int64_t column) {
                                 return cell_text(view, {view, row * width + column, 1}, 0);
                             }));
    }
    return heading +
           to_text(short_table(
               view.extents, std::ssize(columns),
               [&](std::int64_t column) { return columns[column].path.empty() ? "value" : columns[column].path; },
               [&](std::int64_t row, std::int64_t column) { return cell_text(view, {view, row, 1}, column); }));
}

std::string variables_text(const Variables& variables, const Compiler& compiler) {
    std::string text;
    for (const auto& [name, variable] : variables) {
        text += fmt::format("{} {}", variable.is_mutable ? "var" : "let", name);
        if (const HostArray* array = variable.array()) {
            const StoredType& stored = *compiler.layout(variable.type.name);
            const double bytes =
                stored.type.layout.bytes_per_element() * static_cast<double>(ir::product(array->extents()));
            text += fmt::format(" = {}  // {}, {}{}\n", shape_text(variable), layout_summary(stored),
                                reports::bytes_text(bytes), stored.type.layout.arenas.empty() ? "" : " and its lists");
            continue;
        }
        const Value& value = std::get<Value>(variable.contents);
        const auto scalar = [&](std::int64_t at) { return value.text(value.columns()[at]); };
        text += fmt::format(": {} = {}\n", variable.type.to_string(),
                            fmt::join(picked_texts(std::ssize(value.columns()), most_columns, scalar), " "));
    }
    return text;
}

}  // namespace layc::driver::repl
