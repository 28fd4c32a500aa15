#include "frontend/syntax/screening.hpp"

#include <fmt/core.h>

#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

/// The bytes of the first character, or 0 if it is malformed, overlong, a surrogate or beyond Unicode.
std::size_t character_size(std::string_view text) {
    const auto first = static_cast<unsigned char>(text[0]);
    if (first < 0x80) return first == 0 ? 0 : 1;
    const std::size_t size = first >= 0xf8 ? 0 : first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
    if (size == 0 || size > text.size()) return 0;
    std::uint32_t code = first & (0x7fU >> size);
    for (const char byte : text.substr(1, size - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3f);
    }
    constexpr std::uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    return code < smallest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : size;
}

bool ends_operand(const Token& token) {
    return token.kind == Token::Kind::Name || token.kind == Token::Kind::Number || token.is_any({")", "]"});
}

}  // namespace

bool screen_text(std::string_view text, std::uint32_t file, Diagnostics& diagnostics) {
    Location location{file, 1, 1};
    while (!text.empty()) {
        const std::size_t size = character_size(text);
        if (size == 0) {
            const auto byte = static_cast<unsigned char>(text[0]);
            diagnostics.error(location, fmt::format("this is not UTF-8 text: it has the byte 0x{:02x}", byte))
                .help("save the file as UTF-8, rather than as UTF-16 (\"Unicode\") or a code page");
            return false;
        }
        location =
            text[0] == '\n' ? Location{file, location.line + 1, 1} : Location{file, location.line, location.column + 1};
        text.remove_prefix(size);
    }
    return true;
}

bool screen_nesting(const Tokens& tokens, Diagnostics& diagnostics) {
    // The parser's depth where each open bracket stands, where the current operand begins, and now.
    struct Depth {
        int bracket = 0;
        int operand = 0;
        int now = 0;
    };
    std::vector<Depth> outer;
    std::vector<std::size_t> blocks;
    Depth depth;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (token.kind != Token::Kind::Symbol && token.kind != Token::Kind::Reserved) continue;
        const bool is_prefix =
            token.is_any({"!", "~"}) || (token.is("-") && (at == 0 || !ends_operand(tokens[at - 1])));
        if (token.is_any({"(", "[", "{"})) {
            outer.push_back(depth);
            if (token.is("{")) blocks.push_back(outer.size());
            depth = {depth.now + 1, depth.now + 1, depth.now + 1};
        } else if (token.is_any({")", "]", "}", ";"})) {
            // Brackets that a syntax error left open end with their statement.
            const std::size_t floor = blocks.empty() ? 0 : blocks.back();
            std::size_t keep = token.is_any({"}", ";"}) || outer.size() == floor ? floor : outer.size() - 1;
            if (token.is("}") && floor > 0) blocks.pop_back(), --keep;
            if (keep < outer.size()) depth = outer[keep];
            outer.resize(keep);
            if (token.is_any({"}", ";"})) depth.now = depth.operand = depth.bracket;
        } else if (is_prefix) {
            ++depth.now;
        } else if (token.is("?") || (token.is("<") && at > 0 && tokens[at - 1].is("list"))) {
            depth.now = ++depth.operand;
        } else if (token.is(",")) {
            depth.now = depth.operand = depth.bracket;
        } else if (!token.is(".")) {
            depth.now = depth.operand;
        }
        if (depth.now > limits::bracket_nesting) {
            diagnostics.error(token.location, fmt::format("this is nested too deeply: the limit is {} levels",
                                                          limits::bracket_nesting));
            return false;
        }
    }
    return true;
}

}  // namespace layc::frontend
