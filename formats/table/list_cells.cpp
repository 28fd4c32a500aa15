#include "formats/table/list_cells.hpp"

#include <algorithm>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

/// What stands between the words of a list.
struct Gaps {
    bool blanks = false;
    bool semicolons = false;
    /// Before a blank.
    bool spaced_commas = false;
    std::size_t commas = 0;
    std::size_t commas_between_digits = 0;
    /// One of those could group thousands.
    bool grouping_commas = false;

    explicit Gaps(std::string_view items) {
        const auto is_mark = [](char c) { return c == ',' || c == ';'; };
        char before = ',';
        for (std::size_t at = 0; at < items.size(); ++at) {
            const char c = items[at];
            if (is_blank(c)) continue;
            blanks |= !is_mark(c) && !is_mark(before) && is_blank(items[at - 1]);
            semicolons |= c == ';';
            if (c == ',') add_comma(at > 0 && is_digit(items[at - 1]), items.substr(at + 1, 4));
            before = c;
        }
    }

    void add_comma(bool follows_a_digit, std::string_view after) {
        const auto digits = std::ranges::find_if_not(after, is_digit) - after.begin();
        ++commas;
        spaced_commas |= !after.empty() && is_blank(after.front());
        commas_between_digits += follows_a_digit && digits > 0 ? 1 : 0;
        grouping_commas |= follows_a_digit && digits == 3;
    }
};

}  // namespace

ListCell::ListCell(std::string_view text) : rest_(text), has_brackets_(text.starts_with('[')) {
    if (has_brackets_) rest_ = trimmed(text.substr(1, text.size() - (text.ends_with(']') ? 2 : 1)));
}

Commas ListCell::commas(bool are_floats) const {
    const auto has = [&](char c) { return rest_.find(c) != std::string_view::npos; };
    if (!has(',') && !has(';')) return Commas::None;
    const Gaps gaps(rest_);
    if (gaps.blanks && gaps.semicolons) return Commas::Mixed;
    if (gaps.commas == 0) return Commas::None;
    const bool all_between_digits = gaps.commas_between_digits == gaps.commas;
    if (gaps.blanks || gaps.semicolons) return all_between_digits ? Commas::DecimalMarks : Commas::Mixed;
    const bool may_be_decimal = are_floats && gaps.commas_between_digits > 0 && !has('.');
    if (gaps.spaced_commas && (may_be_decimal || gaps.grouping_commas)) return Commas::Mixed;
    return gaps.commas == 1 && all_between_digits && !has('.') ? Commas::Lone : Commas::Separators;
}

std::optional<std::string_view> ListCell::next_item(Commas commas) {
    if (rest_.empty()) return std::nullopt;
    const auto is_mark = [&](char c) { return c == ';' || (c == ',' && commas != Commas::DecimalMarks); };
    std::size_t end = 0;
    while (end < rest_.size() && !is_blank(rest_[end]) && !is_mark(rest_[end])) ++end;
    const std::string_view item = rest_.substr(0, end);
    rest_ = trimmed(rest_.substr(end));
    if (!rest_.empty() && is_mark(rest_.front())) rest_ = trimmed(rest_.substr(1));
    return item;
}

std::string_view problem_with_brackets(std::string_view cell) {
    constexpr std::size_t none = std::string_view::npos;
    const std::size_t closing = cell.find(']');
    if (!cell.starts_with('[')) return closing == none ? "" : "has a ']', but does not start with '['";
    if (closing == none) return "has a '[' that is never closed; quote a list that takes several lines";
    if (cell.find('[', 1) != none) {
        return "holds more than one list; a cell takes one, and each scalar of an item has a column of its own";
    }
    return closing + 1 == cell.size() ? "" : "goes on after its ']'";
}

std::string_view bare_item(std::string_view item) {
    const auto is_quote = [](char c) { return c == '\'' || c == '"'; };
    if (item.starts_with("np.") && item.ends_with('_')) return item.substr(3, item.size() - 4);
    if (const std::size_t opening = item.find('(');
        item.starts_with("np.") && item.ends_with(')') && opening != std::string_view::npos) {
        item = item.substr(opening + 1, item.size() - opening - 2);
    }
    while (item.size() > 2 && is_quote(item.front()) && item.back() == item.front())
        item = item.substr(1, item.size() - 2);
    return item;
}

}  // namespace layc::formats
