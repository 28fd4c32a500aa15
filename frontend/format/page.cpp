#include "frontend/format/page.hpp"

#include <tuple>

#include "frontend/limits.hpp"
#include "support/utf8.hpp"

namespace layc::frontend {
namespace {

constexpr std::string_view line_blanks = " \t\r\f";
constexpr std::size_t blanks_before_remark = 2;

std::string_view without_last_blanks(std::string_view text) {
    return text.substr(0, text.find_last_not_of(line_blanks) + 1);
}

std::string_view without_first_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(line_blanks), text.size()));
}

}  // namespace

bool Page::is_full() const { return bytes_ > limits::file_bytes; }

void Page::start_line(std::size_t indent) {
    lines_.emplace_back();
    indent_ = indent;
}

void Page::write(std::string_view text) {
    if (text.empty() || is_full()) return;
    Line& line = lines_.back();
    const std::size_t blanks = is_line_empty() ? indent_ : 0;
    line.code.append(blanks, ' ').append(text);
    line.width += blanks + character_count(text);
    bytes_ += blanks + text.size();
}

void Page::write(const Comment& comment) {
    if (!comment.ends_line()) return write_block_comment(comment.text);
    const std::string_view text = without_last_blanks(comment.text);
    if (is_line_empty() && !comment.continues_remark) return write(text);
    lines_.back().remark = text;
}

/// Its lines stay as they are, except that a column of stars moves with the comment.
void Page::write_block_comment(std::string_view text) {
    std::vector<std::string_view> rows;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        rows.push_back(without_last_blanks(text.substr(start, end - start)));
        start = end + 1;
    }
    const auto has_star = [](std::string_view row) { return without_first_blanks(row).starts_with('*'); };
    const bool moves = is_line_empty() && std::all_of(rows.begin() + 1, rows.end(), has_star);
    const std::size_t indent = indent_;
    write(rows.front());
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
        start_line(moves ? indent + 1 : 0);
        write(moves ? without_first_blanks(*row) : *row);
    }
    indent_ = indent;
}

std::pair<std::size_t, std::size_t> Page::shared_column(std::size_t first) const {
    std::size_t column = 0;
    std::size_t end = first;
    for (; end < lines_.size() && !lines_[end].code.empty() && !lines_[end].remark.empty(); ++end) {
        const std::size_t least = lines_[end].width + blanks_before_remark;
        if (least + character_count(lines_[end].remark) <= width) column = std::max(column, least);
    }
    return {column, end};
}

std::optional<std::string> Page::text() const {
    if (is_full()) return std::nullopt;
    std::string text(prefix_);
    std::size_t shared = 0;
    std::size_t shared_end = 0;
    std::size_t column = 0;
    for (std::size_t index = 0; index < lines_.size(); ++index) {
        const Line& line = lines_[index];
        if (index > 0) text += line_end_;
        text += line.code;
        if (!line.remark.empty() && !line.code.empty()) {
            if (index >= shared_end) std::tie(shared, shared_end) = shared_column(index);
            column = std::max(line.width + blanks_before_remark,
                              shared + character_count(line.remark) <= width ? shared : 0);
        }
        if (!line.remark.empty()) text.append(column - line.width, ' ').append(line.remark);
        if (text.size() > limits::file_bytes) return std::nullopt;
    }
    return text;
}

}  // namespace layc::frontend
