#include "formats/npy/literal.hpp"

#include <charconv>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr int deepest_nesting = 200;

bool take(std::string_view& rest, std::string_view token) {
    while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
}

std::optional<Literal> take_literal(std::string_view& rest, int depth);

std::optional<Literal> take_string(std::string_view& rest, char quote) {
    Literal string{.kind = Literal::Kind::String};
    for (std::size_t at = 0; at < rest.size(); ++at) {
        if (rest[at] == quote) {
            rest.remove_prefix(at + 1);
            return string;
        }
        if (rest[at] == '\\' && at + 1 < rest.size() && (rest[at + 1] == quote || rest[at + 1] == '\\')) ++at;
        string.text += rest[at];
    }
    return std::nullopt;
}

std::optional<Literal> take_items(std::string_view& rest, Literal::Kind kind, std::string_view closing, int depth) {
    Literal group{.kind = kind};
    while (!take(rest, closing)) {
        for (int part = 0; part < (kind == Literal::Kind::Dictionary ? 2 : 1); ++part) {
            if (part == 1 && !take(rest, ":")) return std::nullopt;
            std::optional<Literal> item = take_literal(rest, depth + 1);
            if (!item) return std::nullopt;
            group.items.push_back(std::move(*item));
        }
        if (!take(rest, ",") && !rest.starts_with(closing)) return std::nullopt;
    }
    return group;
}

std::optional<Literal> take_literal(std::string_view& rest, int depth) {
    if (depth > deepest_nesting) return std::nullopt;
    if (take(rest, "(")) return take_items(rest, Literal::Kind::Sequence, ")", depth);
    if (take(rest, "[")) return take_items(rest, Literal::Kind::Sequence, "]", depth);
    if (take(rest, "{")) return take_items(rest, Literal::Kind::Dictionary, "}", depth);
    // Python 2 wrote u'name' and 3L.
    if (take(rest, "'") || take(rest, "u'")) return take_string(rest, '\'');
    if (take(rest, "\"") || take(rest, "u\"")) return take_string(rest, '"');
    for (const char* word : {"True", "False", "None"}) {
        if (take(rest, word)) return Literal{.kind = Literal::Kind::Word, .text = word};
    }
    Literal number{.kind = Literal::Kind::Integer};
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number.integer);
    if (error != std::errc{} || number.integer < 0) return std::nullopt;
    rest.remove_prefix(static_cast<std::size_t>(stop - rest.data()));
    take(rest, "L");
    return number;
}

}  // namespace

std::optional<Literal> parse_literal(std::string_view text) {
    std::optional<Literal> literal = take_literal(text, 0);
    if (!trimmed(text).empty()) return std::nullopt;
    return literal;
}

}  // namespace layc::formats
