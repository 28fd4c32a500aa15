#include <algorithm>

#include "formats/batches.hpp"
#include "formats/cells.hpp"
#include "formats/table/lone_commas.hpp"
#include "formats/table/other_formats.hpp"
#include "formats/table/table.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

/// Whether the `.` or `,` at `mark` could group thousands, as in `12.345`.
bool may_group_thousands(std::string_view number, std::size_t mark) {
    const std::size_t first = number.find_first_not_of("+-");
    return mark > first && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4 &&
           std::ranges::all_of(number.substr(mark + 1), is_digit);
}

/// A number that has a decimal mark.
struct Sighting {
    std::string text;
    std::int64_t line = 0;
    bool may_group = false;
};

/// Reads in two passes, first to count the rows and then to parse them, so that it holds only a batch and a chunk.
class TableReader {
public:
    TableReader(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress)
        : file_(file), schema_(schema), receiver_(receiver), progress_(progress), plan_(plan_table(file, schema)) {}

    void read() {
        constexpr double counting_share = 0.1;
        std::size_t count = 0;
        std::uint64_t bytes = 0;
        for_each_row(0, counting_share, [&](const Row& row) {
            ++count;
            bytes += row.text.size() + 1;
            // A wide first row over many short ones would ask for far more memory than the file can fill.
            if (bytes < count * plan_.width) split_checked(row);
        });
        Extents extents{static_cast<std::int64_t>(count)};
        if (schema_.rank == 2) extents.push_back(static_cast<std::int64_t>(plan_.width));
        const Batches batches = plan_batches(schema_, extents);
        capacity_ = static_cast<std::size_t>(batches.capacity);
        memory_ = receiver_.start(batches);

        std::size_t index = 0;
        const Error changed(file_.path(), "the file changed while it was read");
        for_each_row(counting_share, 1, [&](const Row& row) {
            if (index++ == count) throw changed;
            store_row(row);
        });
        if (index != count) throw changed;
        hand_over();
    }

private:
    template <class Visit>
    void for_each_row(double from, double to, const Visit& visit) {
        const bool empty_row_has_values = std::ranges::all_of(schema_.columns, is_optional);
        RowReader reader(file_, plan_.dialect, plan_.first_row);
        std::uint64_t reported = 0;
        while (const std::optional<Row> row = reader.next()) {
            // This is how pandas and Python's csv module tell a missing value in a lone column from a blank line.
            const bool is_lone_gap = row->kind == Row::Kind::Empty && plan_.width == 1 && trimmed(row->text) == "\"\"";
            if (row->kind == Row::Kind::Filled || is_lone_gap) {
                visit(*row);
            } else if (row->kind == Row::Kind::Empty && empty_row_has_values) {
                throw Error(file_.path(), row->start.line,
                            "a row of empty cells could be a blank line or an element of defaults; "
                            "delete it, or fill in a cell");
            }
            if (progress_ && row->start.offset >= reported + chunk_size) {
                reported = row->start.offset;
                const double part = static_cast<double>(reported) / static_cast<double>(file_.size());
                progress_(from + (to - from) * std::min(part, 1.0));
            }
        }
    }

    void split_checked(const Row& row) {
        line_ = row.start.line;
        split(row.text, plan_.dialect, cells_);
        const bool too_few = cells_.size() < plan_.width;
        if (!too_few && filled_width(cells_) <= plan_.full_width) return;
        check_brackets_close();
        std::string message = "this row has " + counted(too_few ? cells_.size() : filled_width(cells_), "cell") +
                              ", but the " + (plan_.names.empty() ? "first row" : "header") + " on line " +
                              std::to_string(plan_.model_line) + " has " + std::to_string(plan_.width);
        if (too_few && !plan_.names.empty()) {
            message += ": nothing is under " + shown(plan_.names[cells_.size()]);
        } else if (!too_few && cells_[plan_.full_width].starts_with('#')) {
            message += "; a comment needs a line of its own";
        } else if (!too_few && plan_.dialect.separator == Separator::Comma) {
            message += "; a comma splits a number or unquoted text in two";
        } else if (cells_.size() == plan_.width + 1 && row.start.offset == plan_.first_row.offset) {
            message += "; if each row starts with a label, as R and pandas print them, name that column in the header";
        }
        throw Error(file_.path(), line_, message);
    }

    /// A list that is left open falls into several cells.
    void check_brackets_close() const {
        for (const ListField& list : schema_.lists) {
            for (std::size_t leaf = list.first_column; leaf < list.first_column + list.column_count; ++leaf) {
                const std::size_t cell = plan_.sources[leaf].value_or(cells_.size());
                if (cell < cells_.size() && cells_[cell].starts_with('[')) check_brackets(cell, schema_.columns[leaf]);
            }
        }
    }

    void check_brackets(std::size_t cell, const Column& column) const {
        const std::string_view problem = problem_with_brackets(cells_[cell]);
        if (!problem.empty()) throw cell_error(cell, column, shown(cells_[cell]).append(" ").append(problem));
    }

    void store_row(const Row& row) {
        split_checked(row);
        if (schema_.rank == 2) {
            const Column& column = schema_.columns.front();
            for (std::size_t cell = 0; cell < plan_.width; ++cell) {
                store(memory_.front(), lines_.size(), column.scalar, value_of(cell, column));
                end_element();
            }
            return;
        }
        for (std::size_t leaf = 0; leaf < schema_.columns.size(); ++leaf) {
            const Column& column = schema_.columns[leaf];
            if (column.is_list) continue;
            const std::optional<std::size_t> source = plan_.sources[leaf];
            store(memory_[leaf], lines_.size(), column.scalar,
                  source ? value_of(*source, column) : *column.default_value);
        }
        for (const ListField& list : schema_.lists) store_list(list);
        end_element();
    }

    Lists& lists_of(std::size_t leaf) const { return *static_cast<Lists*>(memory_[leaf]); }

    void store_list(const ListField& list) {
        const std::size_t end = list.first_column + list.column_count;
        const auto is_filled = [&](std::size_t leaf) {
            return plan_.sources[leaf] && !cells_[*plan_.sources[leaf]].empty();
        };
        std::optional<std::size_t> model;
        std::size_t length = 0;
        for (std::size_t leaf = list.first_column; leaf < end; ++leaf) {
            if (!is_filled(leaf)) continue;
            const std::size_t count = store_items(leaf, list.bound);
            if (model && count != length) throw unequal_lengths(leaf, count, *model, length);
            model = leaf;
            length = count;
        }
        for (std::size_t leaf = list.first_column; leaf < end; ++leaf) {
            Lists& lists = lists_of(leaf);
            if (length > 0 && !is_filled(leaf)) {
                const std::optional<Bits> value = schema_.columns[leaf].default_value;
                if (!value) throw unequal_lengths(leaf, 0, *model, length);
                lists.items.insert(lists.items.end(), length, *value);
            }
            lists.end_list();
        }
        held_items_ += length * list.column_count;
    }

    /// Returns how many.
    std::size_t store_items(std::size_t leaf, std::int64_t bound) {
        const Column& column = schema_.columns[leaf];
        const std::size_t cell = *plan_.sources[leaf];
        check_brackets(cell, column);
        ListCell list(cells_[cell]);
        const Commas commas = commas_in(list, leaf);
        const bool may_have_decimal_commas = has_semicolons() && commas != Commas::Separators;
        std::vector<Bits>& items = lists_of(leaf).items;
        std::size_t count = 0;
        while (const std::optional<std::string_view> item = list.next_item(commas)) {
            ++count;
            Fitted fitted = fit_text(may_have_decimal_commas ? with_decimal_point(*item) : *item, column);
            if (fitted.misfit != Misfit::None && bare_item(*item) != *item) fitted = fit_text(bare_item(*item), column);
            if (fitted.misfit != Misfit::None) throw item_error(cell, column, *item, count, fitted.misfit);
            if (may_have_decimal_commas) check_decimal_mark(*item, cell, column);
            items.push_back(fitted.bits);
        }
        if (count <= static_cast<std::size_t>(bound)) return count;
        throw cell_error(cell, column,
                         "this list has " + counted(count, "item") + ", but its bound is " + std::to_string(bound));
    }

    bool has_semicolons() const { return plan_.dialect.separator == Separator::Semicolon; }

    /// None, Separators or DecimalMarks.
    Commas commas_in(const ListCell& list, std::size_t leaf) {
        const Column& column = schema_.columns[leaf];
        const std::size_t cell = *plan_.sources[leaf];
        Commas commas = list.commas(is_float(column.scalar));
        if (commas == Commas::Lone) {
            if (!has_semicolons() && (list.has_brackets() || !is_float(column.scalar))) return Commas::Separators;
            if (lone_commas_.empty()) lone_commas_ = meanings_of_lone_commas(file_, schema_, plan_);
            commas = lone_commas_[leaf];
        }
        const char* problem = nullptr;
        if (commas == Commas::Lone) {
            problem = " could be two items, or one with a decimal comma; put a blank after the comma, or use a point";
        } else if (commas == Commas::Mixed) {
            problem =
                " separates its items in more than one way; use only blanks, only commas or only semicolons, "
                "and no thousands separators";
        } else if (commas == Commas::DecimalMarks && !has_semicolons()) {
            problem =
                " has commas within its items; thousands separators are not read, and decimal commas only in a "
                "file whose cells are separated by semicolons";
        }
        if (problem != nullptr) throw cell_error(cell, column, shown(cells_[cell]) + problem);
        return commas;
    }

    Error item_error(std::size_t cell, const Column& column, std::string_view item, std::size_t number,
                     Misfit misfit) const {
        const std::string place = "item " + std::to_string(number);
        if (item.empty()) return cell_error(cell, column, place + " is missing");
        if (item == "...") {
            return cell_error(cell, column,
                              "'...' stands for items that were left out when this list was printed; save a NumPy "
                              "array's tolist() instead");
        }
        if (item == cells_[cell]) return misfit_error(cell, column, misfit);
        return cell_error(cell, column, place + ", " + shown(item) + ", " + describe(misfit, column));
    }

    Error unequal_lengths(std::size_t leaf, std::size_t length, std::size_t model, std::size_t model_length) const {
        return cell_error(*plan_.sources[leaf], schema_.columns[leaf],
                          "this list has " + counted(length, "item") + ", but " + shown(schema_.columns[model].path) +
                              " has " + std::to_string(model_length) + "; the columns of one list need equal lengths");
    }

    void end_element() {
        lines_.push_back(line_);
        if (lines_.size() == capacity_ || held_items_ * sizeof(Bits) >= chunk_size) hand_over();
    }

    void hand_over() try {
        if (receiver_.lines != nullptr) *receiver_.lines = lines_;
        if (!lines_.empty()) receiver_.take(handed_over_, std::ssize(lines_));
        handed_over_ += std::ssize(lines_);
        lines_.clear();
        for (std::size_t leaf = 0; leaf < memory_.size(); ++leaf) {
            if (schema_.columns[leaf].is_list) lists_of(leaf).clear();
        }
        held_items_ = 0;
    } catch (const Refusal& refusal) {
        throw Error(file_.path(), lines_.at(static_cast<std::size_t>(refusal.item - handed_over_)), refusal.problem);
    }

    Bits value_of(std::size_t cell, const Column& column) {
        const std::string_view text = cells_[cell];
        if (text.empty()) {
            if (column.default_value) return *column.default_value;
            const std::string advice = is_float(column.scalar) ? ", such as '= nan'" : "";
            throw cell_error(cell, column, "the cell is empty, and no default is declared" + advice);
        }
        const bool decimal_commas = has_semicolons();
        const Fitted fitted = fit_text(decimal_commas ? with_decimal_point(text) : text, column);
        if (fitted.misfit != Misfit::None) throw misfit_error(cell, column, fitted.misfit);
        if (decimal_commas) check_decimal_mark(text, cell, column);
        return fitted.bits;
    }

    std::string_view with_decimal_point(std::string_view text) {
        if (text.find(',') == std::string_view::npos) return text;
        respelled_ = text;
        std::ranges::replace(respelled_, ',', '.');
        return respelled_;
    }

    /// Beside `2,5`, the cell `1.234` may well mean 1234.
    void check_decimal_mark(std::string_view text, std::size_t cell, const Column& column) {
        const std::size_t mark = text.find_first_of(".,");
        if (mark == std::string_view::npos) return;
        if (text[mark] == '.' && !is_float(column.scalar) && may_group_thousands(text, mark)) {
            throw cell_error(cell, column,
                             shown(text) + " may have a thousands separator; write a whole number as plain digits");
        }
        Sighting& same = text[mark] == ',' ? comma_ : point_;
        Sighting& other = text[mark] == ',' ? point_ : comma_;
        const bool groups = may_group_thousands(text, mark);
        if (groups && !same.may_group && other.text.empty()) find_mark_in_row(text[mark] == ',' ? '.' : ',', other);
        if (same.text.empty() || (groups && !same.may_group)) same = {std::string(text), line_, groups};
        if (other.text.empty() || (!groups && !other.may_group)) return;
        throw cell_error(cell, column,
                         shown(text) + " and " + shown(other.text) + " on line " + std::to_string(other.line) +
                             " have different decimal marks, so one may be a thousands separator; "
                             "use one mark, and no thousands separators");
    }

    /// An ignored column shows the file's decimal mark too, so the first doubtful number's row is searched.
    void find_mark_in_row(char mark, Sighting& sighting) {
        for (const std::string_view text : cells_) {
            if (text.find(mark) == std::string_view::npos || !is_value(with_decimal_point(text))) continue;
            sighting = {std::string(text), line_};
        }
    }

    Error misfit_error(std::size_t cell, const Column& column, Misfit misfit) const {
        const std::string_view text = cells_[cell];
        std::string problem = shown(text) + " " + describe(misfit, column);
        const bool is_grouped = text.find_first_not_of("0123456789+-.,' ") == std::string_view::npos &&
                                text.find_first_of(",' ") != std::string_view::npos;
        if (!plan_.names.empty() && text == plan_.names[cell]) {
            problem += "; the header is repeated here";
        } else if (misfit == Misfit::NotANumber && means_missing(text)) {
            problem += "; leave a missing value empty, and declare a default";
        } else if (misfit == Misfit::NotANumber && is_grouped) {
            problem += "; thousands separators are not read, and decimal commas only between semicolons";
        }
        return cell_error(cell, column, problem);
    }

    Error cell_error(std::size_t cell, const Column& column, const std::string& problem) const {
        std::string name = plan_.names.empty() ? std::to_string(cell + 1) : shown(plan_.names[cell]);
        const bool same_name = !plan_.names.empty() && plan_.names[cell] == column.path;
        if (!same_name && !column.path.empty()) name += " (" + column.path + ")";
        return {file_.path(), line_, "column " + name + ": " + problem};
    }

    const InputFile& file_;
    const Schema& schema_;
    const Receiver& receiver_;
    const Progress& progress_;
    TablePlan plan_;
    std::vector<void*> memory_;
    std::size_t capacity_ = 0;
    /// The line of each element in the batch, and how many came before.
    std::vector<std::int64_t> lines_;
    std::int64_t handed_over_ = 0;
    std::size_t held_items_ = 0;
    /// By column, once one has been met.
    std::vector<Commas> lone_commas_;
    Cells cells_;
    std::int64_t line_ = 0;
    std::string respelled_;
    Sighting comma_;
    Sighting point_;
};

}  // namespace

void check_table_schema(const std::string& path, const Schema& schema) {
    if (schema.rank == 1 || (schema.rank == 2 && holds_scalars(schema))) return;
    throw Error(path, "a table holds a rank-1 array, or a rank-2 array of scalars; use a .npy file for this rank-" +
                          std::to_string(schema.rank) + " array" + (schema.rank == 2 ? " of records" : ""));
}

void read_table(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress) {
    check_is_text(file);
    check_table_schema(file.path(), schema);
    TableReader(file, schema, receiver, progress).read();
}

}  // namespace layc::formats
