#include "frontend/format/spacing.hpp"

#include <optional>

#include "frontend/loader.hpp"
#include "support/utf8.hpp"

namespace layc::frontend {
namespace {

class SpacingReader {
public:
    explicit SpacingReader(std::string_view text) : rest_(text) {
        // The lexer skips one more than the loader does.
        if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
    }

    Spacing read_to(const Token& token, bool follows_code) {
        Spacing spacing;
        std::optional<std::size_t> remark_column;
        for (;;) {
            const std::string_view blanks = take(rest_.find_first_not_of(" \t\r\n\f"));
            spacing.newlines = static_cast<int>(std::ranges::count(blanks, '\n'));
            follows_code = follows_code && spacing.newlines == 0;
            const bool is_line = rest_.starts_with("//");
            if (!is_line && !rest_.starts_with("/*")) break;

            const bool continues = is_line && spacing.newlines == 1 && remark_column == column_;
            remark_column = is_line && (follows_code || continues) ? std::optional(column_) : std::nullopt;
            const std::string_view text = take(is_line ? rest_.find('\n') : rest_.find("*/", 2) + 2);
            spacing.comments.push_back({text, spacing.newlines, continues});
        }
        take(token.text.size());
        return spacing;
    }

private:
    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        const std::size_t newline = taken.rfind('\n');
        column_ = newline == taken.npos ? column_ + character_count(taken) : character_count(taken.substr(newline + 1));
        return taken;
    }

    std::string_view rest_;
    std::size_t column_ = 0;
};

}  // namespace

bool Spacing::has_newline() const {
    return newlines > 0 || std::ranges::any_of(comments, [](const Comment& comment) { return comment.newlines > 0; });
}

bool Spacing::needs_lines() const {
    const auto spans_lines = [](const Comment& comment) { return comment.text.find('\n') != std::string_view::npos; };
    return !comments.empty() && (has_newline() || std::ranges::any_of(comments, spans_lines));
}

std::vector<Spacing> read_spacings(std::string_view text, const Tokens& tokens) {
    SpacingReader reader(text);
    std::vector<Spacing> spacings;
    for (const Token& token : tokens) spacings.push_back(reader.read_to(token, !spacings.empty()));
    return spacings;
}

}  // namespace layc::frontend
