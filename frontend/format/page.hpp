// Lines of formatted text, with the comments at their ends in columns.
#pragma once

#include <optional>

#include "frontend/format/spacing.hpp"

namespace layc::frontend {

class Page {
public:
    static constexpr std::size_t width = 120;

    /// The prefix comes before the first line.
    Page(std::string_view prefix, std::string_view line_end) : prefix_(prefix), line_end_(line_end) {}

    std::size_t line() const { return lines_.size(); }
    std::size_t column() const { return is_line_empty() ? indent_ : lines_.back().width; }
    /// The one that the last `start_line` was given.
    std::size_t indent() const { return indent_; }
    bool is_line_empty() const { return lines_.back().code.empty(); }
    /// Past the limit on a source file, so that there is no point in going on.
    bool is_full() const;

    void start_line(std::size_t indent);
    void write(std::string_view text);
    void write(const Comment& comment);

    /// Nothing if it is too large for a source file.
    std::optional<std::string> text() const;

private:
    struct Line {
        std::string code;
        std::size_t width = 0;
        /// A `//` comment after the code, or one that goes on from the line above.
        std::string_view remark;
    };

    void write_block_comment(std::string_view text);
    /// Where the remarks of the lines from `first` on line up, and the first line that is not among them.
    std::pair<std::size_t, std::size_t> shared_column(std::size_t first) const;

    std::string_view prefix_;
    std::string_view line_end_;
    std::vector<Line> lines_ = std::vector<Line>(1);
    std::size_t indent_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace layc::frontend
