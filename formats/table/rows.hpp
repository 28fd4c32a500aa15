// Cuts a table into rows, and rows into cells, holding little more than one row at a time.
#pragma once

#include "formats/files.hpp"

namespace layc::formats {

/// Any run of spaces and tabs is `Blanks`.
enum class Separator : char { Tab = '\t', Semicolon = ';', Comma = ',', Blanks = ' ' };

struct Dialect {
    Separator separator = Separator::Comma;
    /// Brackets then hide the separators between them.
    bool has_lists = false;
};

using Cells = std::vector<std::string_view>;

/// Cells lose the blanks and quotes around them. A doubled quote inside stays doubled.
void split(std::string_view row, Dialect dialect, Cells& cells);
/// How many cells there are up to the last that is not empty.
std::size_t filled_width(const Cells& cells);

struct Position {
    std::uint64_t offset = 0;
    std::int64_t line = 1;
};

struct Row {
    /// `Empty` has separators or quotes and nothing else, as a spreadsheet saves a blank line.
    enum class Kind : std::uint8_t { Filled, Empty, Comment, Blank };

    /// More than one line where a quoted cell holds a line break.
    std::string_view text;
    Position start;
    Kind kind = Kind::Filled;
};

class RowReader {
public:
    RowReader(const InputFile& file, Dialect dialect, Position start = {});

    /// Nothing at the end of the file. The row's text lasts until the next call.
    std::optional<Row> next();
    /// Where the next row starts.
    Position position() const { return position_; }

private:
    std::string_view unread() const { return std::string_view(buffer_).substr(consumed_); }
    bool read_more();
    std::size_t end_of_line(std::size_t from);
    std::size_t end_of_quoted_row(std::size_t end);

    const InputFile& file_;
    Dialect dialect_;
    Position position_;
    char line_break_ = '\n';
    std::string buffer_;
    std::size_t consumed_ = 0;
};

}  // namespace layc::formats
