#include "formats/table/lone_commas.hpp"

#include <algorithm>

#include "formats/cells.hpp"

namespace layc::formats {
namespace {

struct CommaHabits {
    bool separators = false;
    bool decimal_commas = false;
    bool decimal_points = false;

    void note_list(std::string_view cell, bool are_floats) {
        const Commas commas = ListCell(cell).commas(are_floats);
        separators |= commas == Commas::Separators;
        decimal_commas |= commas == Commas::DecimalMarks;
        decimal_points |= cell.find('.') != std::string_view::npos;
    }

    void note_number(std::string_view cell) {
        const std::size_t mark = cell.find_first_of(".,");
        if (mark == std::string_view::npos) return;
        bool& seen = cell[mark] == ',' ? decimal_commas : decimal_points;
        seen = seen || is_value(std::string(cell).replace(mark, 1, 1, '.'));
    }

    Commas meaning() const {
        if (decimal_commas == (separators || decimal_points)) return Commas::Lone;
        return decimal_commas ? Commas::DecimalMarks : Commas::Separators;
    }
};

}  // namespace

std::vector<Commas> meanings_of_lone_commas(const InputFile& file, const Schema& schema, const TablePlan& plan) {
    CommaHabits in_file;
    std::vector<CommaHabits> in_column(schema.columns.size());
    RowReader reader(file, plan.dialect, plan.first_row);
    Cells cells;
    while (const std::optional<Row> row = reader.next()) {
        if (row->kind != Row::Kind::Filled) continue;
        split(row->text, plan.dialect, cells);
        for (std::size_t leaf = 0; leaf < schema.columns.size(); ++leaf) {
            const Column& column = schema.columns[leaf];
            const std::size_t source = plan.sources[leaf].value_or(cells.size());
            if (source >= cells.size()) continue;
            if (column.is_list) {
                in_file.note_list(cells[source], is_float(column.scalar));
                in_column[leaf].note_list(cells[source], is_float(column.scalar));
            } else {
                in_file.note_number(cells[source]);
            }
        }
    }

    std::vector<Commas> meanings;
    for (std::size_t leaf = 0; leaf < schema.columns.size(); ++leaf) {
        const CommaHabits& own = in_column[leaf];
        if (own.separators || own.decimal_commas || own.decimal_points) {
            meanings.push_back(own.meaning());
        } else {
            meanings.push_back(is_float(schema.columns[leaf].scalar) ? in_file.meaning() : Commas::Separators);
        }
    }
    return meanings;
}

}  // namespace layc::formats
