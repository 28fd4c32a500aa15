#include "driver/repl/items.hpp"

#include <algorithm>
#include <cctype>

namespace layc::driver::repl {
namespace {

constexpr std::string_view open_comment = "/*";

using Pieces = std::vector<std::string_view>;

bool is_any(std::string_view piece, std::initializer_list<std::string_view> spellings) {
    return std::ranges::count(spellings, piece) > 0;
}

std::size_t end_of_string(std::string_view text, std::size_t at) {
    while (++at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 1 : 0;
    return std::min(at + 1, text.size());
}

/// Words, strings and single other bytes. A comment is left out, unless it has no end.
Pieces pieces_of(std::string_view text) {
    Pieces pieces;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        const std::string_view rest = text.substr(at);
        end = at + 1;
        if (rest.starts_with("//")) {
            end = std::min(text.find('\n', at), text.size());
        } else if (rest.starts_with(open_comment)) {
            const std::size_t close = text.find("*/", at + 2);
            if (close == std::string_view::npos) pieces.push_back(rest);
            end = close == std::string_view::npos ? text.size() : close + 2;
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            if (rest[0] == '"') end = end_of_string(text, at);
            while (is_name_character(rest[0]) && end < text.size() && is_name_character(text[end])) ++end;
            pieces.push_back(text.substr(at, end - at));
        }
    }
    return pieces;
}

bool starts_declaration(std::string_view first, std::string_view second) {
    if (first == "fast") return second == "kernel" || second == "fn";
    if (first == "enum") return !second.empty() && is_name_character(second[0]);
    return is_any(first, {"const", "record", "extern", "array", "layout", "fn", "kernel", "import"});
}

/// The last item of a text, and the ones before it.
struct Outline {
    std::vector<Pieces> items;
    /// Of the last item.
    std::string open_brackets;
    bool is_ended = true;

    explicit Outline(std::string_view text) {
        for (const std::string_view piece : pieces_of(text)) {
            if (is_ended && !(piece == "else" && !items.empty() && items.back().back() == "}")) items.emplace_back();
            items.back().push_back(piece);
            follow_brackets(piece);
            is_ended = open_brackets.empty() && (piece == ";" || piece == "}");
        }
    }

    /// A forgotten `)` must not swallow the lines after it, so what cannot stand in parentheses closes them.
    void follow_brackets(std::string_view piece) {
        const bool is_open_string = piece[0] == '"' && (piece.size() == 1 || piece.back() != '"');
        if (is_any(piece, {";", "{", "}"}) || is_open_string) open_brackets.erase(open_brackets.rfind('{') + 1);
        if (is_any(piece, {"(", "[", "{"})) open_brackets += piece;
        if (open_brackets.empty()) return;
        if (open_brackets.back() == '{' ? piece == "}" : is_any(piece, {")", "]"})) open_brackets.pop_back();
    }
};

bool lacks_body(const Pieces& item) {
    const bool is_declaration = starts_declaration(item[0], item.size() > 1 ? item[1] : "");
    return is_any(item[0], {"if", "while", "for", "parallel", "fn", "kernel", "record"}) ||
           (is_declaration && is_any(item[0], {"fast", "enum"}));
}

}  // namespace

bool is_name_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::vector<Item> split_items(std::string_view text, std::size_t begin) {
    std::vector<Item> items;
    for (const Pieces& pieces : Outline(text.substr(begin)).items) {
        if (pieces[0] == ";") continue;
        Item& item = items.emplace_back();
        item.begin = pieces.front().data() - text.data();
        item.end = pieces.back().data() + pieces.back().size() - text.data();
        item.is_declaration = starts_declaration(pieces[0], pieces.size() > 1 ? pieces[1] : "");
        for (const std::string_view piece : pieces) {
            if (is_name_character(piece[0])) item.names.emplace(piece);
        }
    }
    return items;
}

bool needs_more(std::string_view text) {
    const Outline outline(text);
    if (outline.is_ended) return false;
    const Pieces& last = outline.items.back();
    const bool lacks_operand = last.back().size() == 1 && last.back().find_first_of("+-*/%&|^<>=?:,.") == 0;
    return !outline.open_brackets.empty() || last.back().starts_with(open_comment) || lacks_operand || lacks_body(last);
}

bool may_go_on(std::string_view text) {
    const Outline outline(text);
    if (outline.items.empty()) return false;
    return !outline.is_ended || (outline.items.back().front() == "if" && outline.items.back().back() == "}");
}

bool goes_on_in(std::string_view text, std::string_view next_line) {
    const Pieces next = pieces_of(next_line);
    if (next.empty() || next[0].starts_with(open_comment)) return false;
    const Outline outline(text);
    if (outline.is_ended) return next[0] == "else";
    if (next[0] == "{") return outline.items.back().front() == "layout";
    // At the margin these start a negative number and a command.
    if (is_any(next[0], {"-", ":"}))
        return next[0].data() != next_line.data() && (next[0] == "-" || text.find('?') != text.npos);
    return next[0].find_first_of("+*/%&|^<>=?.") == 0;
}

}  // namespace layc::driver::repl
