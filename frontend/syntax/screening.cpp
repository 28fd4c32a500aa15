#include "frontend/syntax/screening.hpp"

#include <fmt/core.h>

#include "frontend/limits.hpp"
#include "support/utf8.hpp"

namespace layc::frontend {
namespace {

bool ends_operand(const Token& token) {
    return token.kind == Token::Kind::Name || token.kind == Token::Kind::Number || token.is_any({")", "]"});
}

}  // namespace

bool screen_text(std::string_view text, std::uint32_t file, Diagnostics& diagnostics) {
    Location location{file, 1, 1};
    while (!text.empty()) {
        const std::size_t size = first_character(text).size;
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
