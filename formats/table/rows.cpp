#include "formats/table/rows.hpp"

#include <algorithm>
#include <utility>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::size_t none = std::string_view::npos;
/// In chunks.
constexpr std::size_t longest_row = 32;
constexpr std::size_t longest_row_with_lists = 256;
constexpr std::size_t most_cells = 1'000'000;

bool separates(char c, Separator separator) {
    return separator == Separator::Blanks ? is_blank(c) : c == static_cast<char>(separator);
}

/// The first quote from `from` on that is not doubled.
std::size_t closing_quote(std::string_view text, std::size_t from) {
    std::size_t at = text.find('"', from);
    while (at != none && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
    return at;
}

/// Elsewhere a quote is plain text, as in `5" disk`.
bool starts_a_cell(std::string_view row, std::size_t at, Separator separator) {
    while (at > 0 && !separates(row[at - 1], separator) && is_blank(row[at - 1])) --at;
    return at == 0 || separates(row[at - 1], separator);
}

bool ends_a_cell(std::string_view row, std::size_t at, Separator separator) {
    for (++at; at < row.size() && !separates(row[at], separator); ++at) {
        if (!is_blank(row[at])) return false;
    }
    return true;
}

/// The bracket that closes the one at `at`, or else that one. The limit on depth keeps a row of open ones linear.
std::size_t past_brackets(std::string_view row, std::size_t at) {
    constexpr int deepest = 8;
    int depth = 0;
    for (std::size_t next = at; next < row.size() && depth <= deepest; ++next) {
        if (row[next] == '[') ++depth;
        if (row[next] == ']' && --depth == 0) return next;
    }
    return at;
}

/// Takes the cell that starts at `at`, and moves on to the separator after it.
std::string_view take_cell(std::string_view row, Dialect dialect, std::size_t& at) {
    const Separator separator = dialect.separator;
    const bool runs = separator == Separator::Blanks;
    while (at < row.size() && is_blank(row[at]) && (runs || !separates(row[at], separator))) ++at;
    const std::size_t start = at;
    const std::size_t closing = at < row.size() && row[at] == '"' ? closing_quote(row, at + 1) : none;
    if (closing != none) at = closing;
    for (; at < row.size() && !separates(row[at], separator); ++at) {
        if (dialect.has_lists && row[at] == '[') at = past_brackets(row, at);
    }
    const std::string_view cell = trimmed(row.substr(start, at - start));
    return closing != none && start + cell.size() == closing + 1 ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

bool has_too_many_cells(std::string_view row, Dialect dialect) {
    std::size_t cells = 0;
    for (std::size_t at = 0; at < row.size() && cells <= most_cells; ++at) {
        take_cell(row, dialect, at);
        cells += at < row.size() ? 1 : 0;
    }
    return cells > most_cells;
}

/// A spreadsheet's failed formula starts like a comment, but its row must not vanish.
bool starts_with_formula_error(std::string_view text) {
    constexpr std::string_view errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

Row::Kind kind_of(std::string_view line, Separator separator) {
    const std::string_view text = trimmed(line);
    if (text.empty()) return Row::Kind::Blank;
    if (text.front() == '%' || (text.front() == '#' && !starts_with_formula_error(text))) {
        // After a tab this is a later cell, and the row's first is empty.
        const std::string_view indent = line.substr(0, static_cast<std::size_t>(text.data() - line.data()));
        if (separator != Separator::Tab || indent.find('\t') == none) return Row::Kind::Comment;
    }
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text.substr(at, 2) == "\"\"") {
            ++at;
        } else if (!is_blank(text[at]) && !separates(text[at], separator)) {
            return Row::Kind::Filled;
        }
    }
    return Row::Kind::Empty;
}

}  // namespace

void split(std::string_view row, Dialect dialect, Cells& cells) {
    const Separator separator = dialect.separator;
    cells.clear();
    if (separator == Separator::Blanks) row = trimmed(row);
    if (separator == Separator::Blanks || dialect.has_lists || row.find('"') != none) {
        for (std::size_t at = 0; at <= row.size(); ++at) cells.push_back(take_cell(row, dialect, at));
        return;
    }
    // Most rows have no quotes, and then one plain scan is the quickest.
    const auto add = [&](const char* first, const char* last) {
        const std::string_view cell = trimmed({first, last});
        cells.emplace_back(cell.data(), cell.size());
    };
    const char* start = row.data();
    for (const char& c : row) {
        if (c == static_cast<char>(separator)) add(std::exchange(start, &c + 1), &c);
    }
    add(start, row.data() + row.size());
}

std::size_t filled_width(const Cells& cells) {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
}

RowReader::RowReader(const InputFile& file, Dialect dialect, Position start)
    : file_(file), dialect_(dialect), position_(start) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::string head = file.read(0, chunk_size);
    if (start.offset == 0 && head.starts_with(byte_order_mark)) position_.offset = byte_order_mark.size();
    const std::size_t first_break = head.find_first_of("\r\n");
    const std::size_t after_returns = head.find_first_not_of('\r', first_break);
    if (first_break != none && (after_returns == none || head[after_returns] != '\n')) line_break_ = '\r';
}

bool RowReader::read_more() {
    buffer_.erase(0, consumed_);
    consumed_ = 0;
    const std::size_t held = buffer_.size();
    const std::size_t longest = dialect_.has_lists ? longest_row_with_lists : longest_row;
    if (held > longest * chunk_size) {
        throw Error(file_.path(), position_.line,
                    "this row is longer than " + std::to_string(longest) + " MiB, the limit; is a quote left open?");
    }
    const std::size_t wanted = std::min<std::uint64_t>(chunk_size, file_.size());
    buffer_.resize(held + wanted);
    buffer_.resize(held + file_.read(position_.offset + held, buffer_.data() + held, wanted));
    return buffer_.size() > held;
}

std::size_t RowReader::end_of_line(std::size_t from) {
    do {
        if (const std::size_t end = unread().find(line_break_, from); end != none) return end;
        from = unread().size();
    } while (read_more());
    return unread().size();
}

/// Extends a row, whose first line ends at `end`, until every quoted cell is closed.
std::size_t RowReader::end_of_quoted_row(std::size_t end) {
    const auto row = [&] { return unread().substr(0, end); };
    for (std::size_t at = row().find('"'); at != none; at = row().find('"', at + 1)) {
        if (!starts_a_cell(row(), at, dialect_.separator)) continue;
        at = closing_quote(row(), at + 1);
        if (at != none) continue;
        while (at == none && end < unread().size()) {
            const std::size_t next_line = end + 1;
            end = end_of_line(next_line);
            at = closing_quote(row(), next_line);
        }
        // A stray quote must not swallow the rows up to the next quoted cell.
        if (at == none || !ends_a_cell(row(), at, dialect_.separator)) {
            throw Error(file_.path(), position_.line, "a quote in this row is never closed");
        }
    }
    return end;
}

std::optional<Row> RowReader::next() {
    const std::size_t first_end = end_of_line(0);
    if (unread().empty()) return std::nullopt;
    const Row::Kind kind = kind_of(unread().substr(0, first_end), dialect_.separator);
    const std::size_t end = kind == Row::Kind::Filled ? end_of_quoted_row(first_end) : first_end;
    const Row row{unread().substr(0, end), position_, kind};
    if (end > most_cells && has_too_many_cells(row.text, dialect_)) {
        throw Error(file_.path(), position_.line, "this row has over a million cells, the limit; use a .npy file");
    }

    const std::size_t length = std::min(end + 1, unread().size());
    consumed_ += length;
    position_.offset += length;
    position_.line += 1 + std::ranges::count(row.text.substr(first_end), line_break_);
    return row;
}

}  // namespace layc::formats
