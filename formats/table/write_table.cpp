#include "formats/batches.hpp"
#include "formats/column_matcher.hpp"
#include "formats/scalars.hpp"
#include "formats/table/table.hpp"

namespace layc::formats {

void write_table(std::FILE* stream, const std::string& name, const ArrayView& array, char separator) {
    check_table_schema(name, array.schema);
    const std::vector<Column>& columns = array.schema.columns;
    const bool grid = array.schema.rank == 2;

    const std::size_t width = grid ? static_cast<std::size_t>(array.extents[1]) : columns.size();

    std::string text;
    const auto end_with = [&](char mark) {
        text += mark;
        if (text.size() < chunk_size) return;
        write_bytes(stream, name, text);
        text.clear();
    };
    const auto end_cell = [&](std::size_t cell) { end_with(cell + 1 == width ? '\n' : separator); };
    const auto add_value = [&](const Column& column, Bits bits) {
        bits < column.cases.size() ? void(text += column.cases[bits]) : append_value(text, column.scalar, bits);
    };
    const auto add_list = [&](const Column& column, std::span<const Bits> items) {
        text += '[';
        for (std::size_t index = 0; index < items.size(); ++index) {
            if (index > 0) end_with(' ');
            add_value(column, items[index]);
        }
        text += ']';
    };
    // A path is made of identifiers, dots and indices, so it needs no quotes.
    for (std::size_t cell = 0; !grid && cell < width; ++cell) {
        text += label_of(columns[cell]);
        end_cell(cell);
    }
    std::size_t cell = 0;
    for_each_batch(array, [&](const std::vector<const void*>& values, std::size_t count) {
        for (std::size_t item = 0; item < count; ++item) {
            for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
                const Column& column = columns[leaf];
                column.is_list ? add_list(column, (*static_cast<const Lists*>(values[leaf]))[item])
                               : add_value(column, load(values[leaf], item, column.scalar));
                end_cell(cell);
                if (++cell == width) cell = 0;
            }
        }
    });
    write_bytes(stream, name, text);
}

}  // namespace layc::formats
