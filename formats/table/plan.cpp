#include "formats/table/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <tuple>
#include <unordered_set>

#include "formats/cells.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/loose_names.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::array separators = {Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Blanks};
/// The header is sought in this many rows, and this many comments above the first.
constexpr std::size_t sampled_rows = 200;

struct SampledRow {
    std::string text;
    Position start;
    Position end;
};

/// The top of a file, as it reads with one separator.
struct Sample {
    Dialect dialect;
    std::vector<SampledRow> rows;
    /// Those above the first row, without their marks.
    std::vector<SampledRow> comments;
    /// What cut the sample short. With another separator the file may still be sound.
    std::optional<Error> fault;

    Sample(const InputFile& file, Dialect tried) : dialect(tried) {
        RowReader reader(file, dialect);
        try {
            for (std::size_t held = 0; rows.size() < sampled_rows && held < chunk_size;) {
                const std::optional<Row> row = reader.next();
                if (!row) break;
                if (row->kind == Row::Kind::Filled) {
                    rows.push_back({std::string(row->text), row->start, reader.position()});
                    if (rows.size() > 1) held += row->text.size();
                } else if (row->kind == Row::Kind::Comment && rows.empty() && row->text.size() < chunk_size / 16) {
                    if (comments.size() == sampled_rows) comments.erase(comments.begin());
                    const std::size_t text = std::min(row->text.find_first_not_of("#% \t"), row->text.size());
                    comments.push_back({std::string(row->text.substr(text)), row->start, reader.position()});
                }
            }
        } catch (const Error& error) {
            fault = error;
        }
    }

    Cells cells(const SampledRow& row) const {
        Cells result;
        split(row.text, dialect, result);
        return result;
    }
};

/// A value, if only a mistyped or missing one, and so not a name or a word of a title.
bool looks_like_data(std::string_view cell) {
    if (is_value(cell) || means_missing(cell)) return true;
    const std::size_t first = cell.find_first_not_of("+-.,($<>~' ");
    return first != std::string_view::npos && is_digit(cell[first]);
}

bool is_value_or_empty(std::string_view cell, Separator separator) {
    std::string text(cell);
    if (separator == Separator::Semicolon) std::ranges::replace(text, ',', '.');
    return text.empty() || is_value(text);
}

/// A lone cell shows no separator. It counts as comma-separated, so that a later `1,5` is not taken for 1.5.
bool shows_separator(const Cells& cells, Separator separator) {
    return cells.size() > 1 || separator == Separator::Comma;
}

bool has_width(const Cells& cells, const TablePlan& plan) {
    return cells.size() >= plan.width && filled_width(cells) <= plan.full_width;
}

TablePlan plan_below(const Sample& sample, const SampledRow& header) {
    const Cells cells = sample.cells(header);
    const std::size_t width = filled_width(cells);
    return {.dialect = sample.dialect,
            .first_row = header.end,
            .names = {cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(width)},
            .width = width,
            .full_width = cells.size(),
            .model_line = header.start.line};
}

/// R quotes its names, which are V1 and so on by default, and pandas indents them. A title does neither.
bool looks_written_by_a_program(std::string_view line) {
    return line.starts_with('"') || line.starts_with("V1") || line.starts_with("  ");
}

/// Columns may be named by numbers, but those are whole, as years are, or else they rise or fall.
bool are_measurements(const std::vector<std::string>& names) {
    std::vector<double> numbers;
    for (const std::string& name : names) {
        if (!is_value(name)) return false;
        numbers.push_back(std::strtod(name.c_str(), nullptr));
    }
    const bool are_whole = std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
    return !are_whole && !std::ranges::is_sorted(numbers) && !std::ranges::is_sorted(numbers, std::greater());
}

/// A line that names some leaves.
struct Header {
    const Sample* sample = nullptr;
    TablePlan plan;
    Match match;
    bool above_a_row = false;
    bool width_agrees = false;

    /// A title may mention a leaf too, but rows of its shape do not follow it.
    auto merit() const { return std::tuple(match.complete, above_a_row, match.named, width_agrees); }
};

class Planner {
public:
    Planner(const InputFile& file, const Schema& schema) : file_(file), schema_(schema), matcher_(schema) {
        for (const Separator separator : separators)
            samples_.emplace_back(file, Dialect{separator, !schema.lists.empty()});
        for (const Column& column : schema.columns) cases_.insert(column.cases.begin(), column.cases.end());
    }

    TablePlan plan() const {
        check_for_bars();
        if (schema_.rank == 2) return plan_without_header();
        const std::optional<Header> header = best_header();
        if (header && header->match.complete) return accept(*header);
        if (const std::optional<Header> commented = commented_header()) return accept(*commented);
        return header ? accept(*header) : plan_without_header();
    }

private:
    void check_for_bars() const {
        const std::vector<SampledRow>& rows = samples_.front().rows;
        if (rows.size() < 2 || rows.front().text.find_first_of("\t;,") != std::string::npos) return;
        const auto bars = std::ranges::count(rows.front().text, '|');
        if (bars == 0 || std::ranges::count(rows.back().text, '|') < bars) return;
        throw Error(file_.path(), rows.front().start.line, "'|' is not read as a separator; use commas or tabs");
    }

    /// A value of some leaf's kind, or nothing.
    bool is_sound(std::string_view cell, Separator separator) const {
        return is_value_or_empty(cell, separator) || cases_.contains(cell) || is_list(cell);
    }

    /// Within brackets the first item tells, so that a bad one further on is reported as such.
    bool is_list(std::string_view cell) const {
        if (schema_.lists.empty()) return false;
        ListCell list(cell);
        while (const std::optional<std::string_view> item = list.next_item(Commas::Separators)) {
            if (!is_value(bare_item(*item)) && !cases_.contains(bare_item(*item))) return false;
            if (list.has_brackets()) return true;
        }
        return !cell.empty();
    }

    bool reads_as_row(const Cells& cells, const TablePlan& plan) const {
        return has_width(cells, plan) && std::ranges::all_of(plan.sources, [&](std::optional<std::size_t> source) {
                   return !source || is_sound(cells[*source], plan.dialect.separator);
               });
    }

    std::optional<Header> as_header(const Sample& sample, const SampledRow& row, std::size_t next_row) const {
        const Cells cells = sample.cells(row);
        const auto names_a_leaf = [&](std::string_view cell) { return matcher_.names_a_leaf(cell); };
        if (!shows_separator(cells, sample.dialect.separator) || std::ranges::none_of(cells, names_a_leaf))
            return std::nullopt;
        Header header{&sample, plan_below(sample, row)};
        header.match = matcher_.match(header.plan.names);
        header.plan.sources = header.match.sources;
        if (next_row < sample.rows.size()) {
            const Cells next = sample.cells(sample.rows[next_row]);
            header.above_a_row = reads_as_row(next, header.plan);
            header.width_agrees = has_width(next, header.plan);
        }
        return header;
    }

    /// Ties go to the earlier line, then to the earlier separator.
    std::optional<Header> best_header() const {
        std::optional<Header> best;
        for (std::size_t index = 0; index < sampled_rows; ++index) {
            for (const Sample& sample : samples_) {
                if (index >= sample.rows.size()) continue;
                std::optional<Header> header = as_header(sample, sample.rows[index], index + 1);
                if (header && (!best || header->merit() > best->merit())) best = std::move(header);
            }
            if (best && best->match.complete && best->above_a_row) break;
        }
        return best;
    }

    /// numpy.savetxt, gnuplot and many simulation codes put their header in a comment.
    std::optional<Header> commented_header() const {
        std::optional<Header> best;
        for (const Sample& sample : samples_) {
            for (const SampledRow& comment : sample.comments) {
                std::optional<Header> header = as_header(sample, comment, 0);
                if (!header || !header->above_a_row) continue;
                // Prose such as `# x in metres` must not leave y and z to their defaults.
                const std::size_t named = header->match.named;
                const bool all_leaves = named == schema_.columns.size();
                const bool only_leaves = named >= header->plan.width;
                const bool in_order = problem_in_order(schema_, header->plan.width).empty();
                if (in_order ? !all_leaves && !only_leaves : !header->match.complete) continue;
                if (!best || header->plan.model_line > best->plan.model_line) best = std::move(header);
            }
        }
        return best;
    }

    bool gives_an_element(const Cells& cells, const TablePlan& plan) const {
        if (!reads_as_row(cells, plan)) return false;
        std::size_t filled = 0;
        for (std::size_t leaf = 0; leaf < plan.sources.size(); ++leaf) {
            if (plan.sources[leaf] && !cells[*plan.sources[leaf]].empty()) {
                ++filled;
            } else if (!is_optional(schema_.columns[leaf])) {
                return false;
            }
        }
        return filled > 0;
    }

    TablePlan accept(const Header& header) const {
        const TablePlan& plan = header.plan;
        if (are_measurements(plan.names))
            throw Error(file_.path(), plan.model_line,
                        "this line is data; --column takes a name from a header, not a position");
        if (!header.match.problem.empty()) throw Error(file_.path(), plan.model_line, header.match.problem);
        for (const SampledRow& row : header.sample->rows) {
            if (row.start.line >= plan.model_line) break;
            if (!gives_an_element(header.sample->cells(row), plan)) continue;
            throw Error(file_.path(), row.start.line,
                        "this line reads as data, but the header is below it, on line " +
                            std::to_string(plan.model_line) + "; if it is a title, start it with #");
        }
        return plan;
    }

    /// The first separator that cuts the row into values, or else the first that cuts it at all.
    const Sample& sample_for_row(std::size_t index) const {
        const Sample* cutting = nullptr;
        for (const Sample& sample : samples_) {
            if (index >= sample.rows.size()) continue;
            const Cells cells = sample.cells(sample.rows[index]);
            if (cells.size() < 2) continue;
            if (std::ranges::all_of(cells,
                                    [&](std::string_view cell) { return is_sound(cell, sample.dialect.separator); })) {
                return sample;
            }
            if (cutting == nullptr) cutting = &sample;
        }
        return cutting != nullptr ? *cutting
                                  : samples_[std::ranges::find(separators, Separator::Comma) - separators.begin()];
    }

    TablePlan plan_without_header() const {
        for (std::size_t index = 0;; ++index) {
            const Sample& sample = sample_for_row(index);
            if (index >= sample.rows.size()) throw lack_of_rows(sample);
            const Cells cells = sample.cells(sample.rows[index]);
            const auto filled = std::ssize(cells) - std::ranges::count(cells, std::string_view());
            const auto is_data = [&](std::string_view cell) {
                return looks_like_data(cell) || cases_.contains(cell) || is_list(cell);
            };
            if (2 * std::ranges::count_if(cells, is_data) >= filled) return plan_from_row(sample, index);
        }
    }

    Error lack_of_rows(const Sample& sample) const {
        if (sample.fault) return *sample.fault;
        if (sample.rows.empty()) return {file_.path(), "the file is empty: it has no header and no rows"};
        if (schema_.rank == 1) return unknown_header(sample_for_row(0), 0);
        return {file_.path(), sample.rows.front().start.line, "no row of numbers follows this text"};
    }

    Error unknown_header(const Sample& sample, std::size_t index) const {
        const TablePlan plan = plan_below(sample, sample.rows[index]);
        return {file_.path(), plan.model_line, matcher_.match(plan.names).problem};
    }

    /// Text that names no leaf is passed over where it cannot be a header that puts the columns in another order.
    void check_text_above(const Sample& sample, std::size_t first_row) const {
        const std::size_t width = filled_width(sample.cells(sample.rows[first_row]));
        const bool one_choice = width == 1 && holds_scalars(schema_) && !schema_.columns.front().source_name;
        // Above an enum's names, a word may as well be a mistyped one.
        if ((schema_.rank == 2 || one_choice) && cases_.empty()) return;
        std::optional<std::size_t> header;
        for (std::size_t index = 0; index < first_row; ++index) {
            const std::size_t words = filled_width(sample.cells(sample.rows[index]));
            if (words == width && schema_.rank == 2) {
                throw Error(file_.path(), sample.rows[index].start.line,
                            "these are not the enum's names; if this is a title, start it with #");
            }
            if (words == width) throw unknown_header(sample, index);
            if (words > 1) header = index;
        }
        if (!header) return;
        throw Error(file_.path(), sample.rows[*header].start.line,
                    "this line names no leaf, and its cells do not line up with the data on line " +
                        std::to_string(sample.rows[first_row].start.line) + "; if it is a title, start it with #");
    }

    /// At rank 2 every cell is an element, so a column of labels under an empty corner would pass for data.
    void check_for_labels(const Sample& sample, std::size_t first_row) const {
        const std::size_t width = filled_width(sample.cells(sample.rows[first_row]));
        const SampledRow& top = sample.rows[first_row > 0 ? first_row - 1 : 0];
        const Cells names = sample.cells(top);
        const bool is_corner_a_gap = first_row == 0 && schema_.columns.front().default_value;
        if (width < 2 || filled_width(names) != width || !names.front().empty() || is_corner_a_gap) return;
        throw Error(file_.path(), top.start.line,
                    "the first cell is empty, as it is above a column of row labels; save the values alone, in pandas "
                    "with index=False and header=False");
    }

    /// R and pandas also write no corner at all, and then the labels count the rows.
    void check_for_row_numbers(const Sample& sample, std::size_t first_row) const {
        if (first_row == 0) return;
        const SampledRow& top = sample.rows[first_row - 1];
        const Cells first = sample.cells(sample.rows[first_row]);
        if (!looks_written_by_a_program(top.text) || filled_width(sample.cells(top)) + 1 != filled_width(first)) return;
        std::size_t label = first.front() == "0" ? 0 : 1;
        for (const SampledRow& row : std::span(sample.rows).subspan(first_row)) {
            if (sample.cells(row).front() != std::to_string(label++)) return;
        }
        throw Error(file_.path(), top.start.line,
                    "this line has no name for the first column, which counts the rows as row labels do; save the "
                    "values alone, or if this is a title, start it with #");
    }

    /// The nearest line above the data with a word for each column, most of them leaves, unless reading in order
    /// comes to the same.
    std::optional<TablePlan> plan_by_loose_header(const Sample& sample, std::size_t first_row) const {
        std::vector<SampledRow> above = sample.comments;
        above.insert(above.end(), sample.rows.begin(), sample.rows.begin() + static_cast<std::ptrdiff_t>(first_row));
        const std::size_t width = filled_width(sample.cells(sample.rows[first_row]));
        for (auto line = above.rbegin(); line != above.rend(); ++line) {
            std::vector<std::string> names = loose_names(line->text);
            if (names.size() != width) continue;
            const Match match = matcher_.match(names);
            if (2 * match.named + (match.complete ? 1 : 0) <= width) continue;
            bool is_in_order = problem_in_order(schema_, width).empty();
            for (std::size_t leaf = 0; leaf < match.sources.size(); ++leaf)
                is_in_order &= match.sources[leaf].value_or(leaf) == leaf;
            if (is_in_order) return std::nullopt;
            if (!match.problem.empty()) throw Error(file_.path(), line->start.line, match.problem);
            return TablePlan{.dialect = sample.dialect,
                             .first_row = sample.rows[first_row].start,
                             .names = std::move(names),
                             .width = width,
                             .full_width = width,
                             .model_line = line->start.line,
                             .sources = match.sources};
        }
        return std::nullopt;
    }

    TablePlan plan_from_row(const Sample& sample, std::size_t index) const {
        if (schema_.rank == 2) {
            check_for_labels(sample, index);
            check_for_row_numbers(sample, index);
        } else if (std::optional<TablePlan> plan = plan_by_loose_header(sample, index)) {
            return *std::move(plan);
        }
        check_text_above(sample, index);
        const SampledRow& row = sample.rows[index];
        const Cells cells = sample.cells(row);
        // Empty cells at the end stand for defaults as far as there are leaves; the rest are stray separators.
        std::size_t width = filled_width(cells);
        while (schema_.rank == 1 && width < std::min(cells.size(), schema_.columns.size())) ++width;
        if (const std::string problem = problem_in_order(schema_, schema_.rank == 1 ? width : 1); !problem.empty()) {
            throw Error(file_.path(), row.start.line,
                        "no header names the " + counted(width, "column") + " here, and " + problem);
        }
        return {.dialect = sample.dialect,
                .first_row = row.start,
                .width = width,
                .full_width = width,
                .model_line = row.start.line,
                .sources = sources_in_order(schema_, width)};
    }

    const InputFile& file_;
    const Schema& schema_;
    ColumnMatcher matcher_;
    std::vector<Sample> samples_;
    /// The names of all enums.
    std::unordered_set<std::string_view> cases_;
};

}  // namespace

TablePlan plan_table(const InputFile& file, const Schema& schema) { return Planner(file, schema).plan(); }

}  // namespace layc::formats
