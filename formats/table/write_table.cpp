#include "formats/column_matcher.hpp"
#include "formats/scalars.hpp"
#include "formats/table/table.hpp"

namespace layc::formats {

void write_table(std::FILE* stream, const std::string& name, const ArrayView& array, char separator) {
    check_table_schema(name, array.schema);
    const std::vector<Column>& columns = array.schema.columns;
    const bool grid = array.schema.rank == 2;
    const auto rows = static_cast<std::size_t>(array.extents[0]);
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
    for (std::size_t row = 0; row < rows && width > 0; ++row) {
        for (std::size_t cell = 0; cell < width; ++cell) {
            const std::size_t leaf = grid ? 0 : cell;
            const Scalar scalar = columns[leaf].scalar;
            append_value(text, scalar, load(array.columns[leaf], grid ? row * width + cell : row, scalar));
            end_cell(cell);
        }
    }
    write_bytes(stream, name, text);
}

}  // namespace layc::formats
