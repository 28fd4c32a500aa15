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
    const auto end_cell = [&](std::size_t cell) {
        text += cell + 1 == width ? '\n' : separator;
        if (text.size() < chunk_size) return;
        write_bytes(stream, name, text);
        text.clear();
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
                const Bits bits = load(values[leaf], item, column.scalar);
                bits < column.cases.size() ? void(text += column.cases[bits]) : append_value(text, column.scalar, bits);
                end_cell(cell);
                if (++cell == width) cell = 0;
            }
        }
    });
    write_bytes(stream, name, text);
}

}  // namespace layc::formats
