#include "migrate/text/outline.hpp"

#include <algorithm>
#include <cctype>

namespace layc::migrate {
namespace {

bool is_name_character(char character) {
    const auto code = static_cast<unsigned char>(character);
    return std::isalnum(code) != 0 || code == '_' || code == '$' || code >= 0x80;
}

std::size_t splice_size(std::string_view text) {
    return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

/// Of the blank, spliced line or comment at the start, if there is one. A line's ending is none of them.
std::size_t blank_size(std::string_view text) {
    if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
    if (text.starts_with("//")) {
        std::size_t size = 2;
        while (size < text.size() && text[size] != '\n')
            size += std::max<std::size_t>(splice_size(text.substr(size)), 1);
        return size;
    }
    if (text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0])) != 0) return 1;
    return text.starts_with("\xEF\xBB\xBF") ? 3 : splice_size(text);
}

std::size_t token_size(std::string_view text) {
    std::size_t size = 1;
    if (is_name_character(text[0])) {
        const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
        while (size < text.size() && (is_name_character(text[size]) || (is_number && text[size] == '.'))) ++size;
        return size;
    }
    if (text[0] == '"' || text[0] == '\'') {
        // Prose in a dead branch has lone quotes, so one ends with its line.
        while (size < text.size() && text[size] != text[0] && text[size] != '\n') {
            size += text[size] == '\\' ? std::max<std::size_t>(splice_size(text.substr(size)), 2) : 1;
        }
        return size < text.size() && text[size] == text[0] ? size + 1 : std::min(size, text.size());
    }
    for (const std::string_view mark :
         {"...", "->", "##", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "+=", "-=", "*=", "/="}) {
        if (text[0] == mark[0] && text.starts_with(mark)) return mark.size();
    }
    return 1;
}

void read_tokens(Outline& outline, std::string_view text) {
    bool starts_line = true;
    int directive = -1;
    for (Offset at = 0; at < text.size();) {
        if (text[at] == '\n') {
            ++at;
            if (directive >= 0) outline.directives.back().end = at;
            directive = -1;
            starts_line = true;
        } else if (const std::size_t blank = blank_size(text.substr(at))) {
            at += blank;
        } else {
            const std::string_view word = text.substr(at, token_size(text.substr(at)));
            if (starts_line && word == "#") {
                directive = static_cast<int>(outline.directives.size());
                outline.directives.push_back({"", outline.size(), 0, at, static_cast<Offset>(text.size())});
            }
            outline.tokens.push_back({word, at, directive});
            if (directive >= 0) {
                Directive& open = outline.directives.back();
                open.last = outline.size();
                if (open.last == open.first + 2) open.word = word;
            }
            starts_line = false;
            at += word.size();
        }
    }
}

Macro read_macro(const Outline& outline, int index) {
    const Directive& directive = outline.directives[index];
    const Token& name = outline.tokens[directive.first + 2];
    Macro macro{.name = name.text, .directive = index, .body = directive.first + 3};
    macro.takes_arguments = macro.body < directive.last && outline.word(macro.body) == "(" &&
                            outline.tokens[macro.body].begin == name.end();
    for (bool is_open = macro.takes_arguments; is_open && macro.body < directive.last; ++macro.body) {
        const Token& token = outline.tokens[macro.body];
        if (token.is_name()) macro.parameters.push_back(token.text);
        if (token.text == "...") {
            macro.is_variadic = true;
            if (!outline.tokens[macro.body - 1].is_name()) macro.parameters.emplace_back("__VA_ARGS__");
        }
        is_open = token.text != ")";
    }
    return macro;
}

}  // namespace

bool Token::is_name() const {
    return is_name_character(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

Outline::Outline(std::string_view text) {
    read_tokens(*this, text);
    int open = -1;
    for (int index = 0; index < static_cast<int>(directives.size()); ++index) {
        const Directive& directive = directives[index];
        const bool continues = directive.word.starts_with("el");
        int previous = -1;
        if (open >= 0 && (continues || directive.word == "endif")) {
            branches[open].end = directive.begin;
            previous = open;
            open = branches[open].parent;
        }
        if (directive.word.starts_with("if") || (continues && previous >= 0)) {
            branches.push_back({index, open, previous, directive.end, static_cast<Offset>(text.size())});
            open = static_cast<int>(branches.size()) - 1;
        }
        if (directive.word == "define" && directive.last > directive.first + 2)
            macros.push_back(read_macro(*this, index));
    }
}

int Outline::token_from(Offset offset) const {
    return static_cast<int>(std::ranges::lower_bound(tokens, offset, {}, &Token::begin) - tokens.begin());
}

int Outline::closer(int token) const {
    int depth = 0;
    for (int at = token; at < size(); ++at) {
        if (tokens[at].directive != tokens[token].directive) {
            if (tokens[token].directive >= 0) break;
            continue;
        }
        const std::string_view mark = tokens[at].text;
        if (mark == "(" || mark == "[" || mark == "{") ++depth;
        if ((mark == ")" || mark == "]" || mark == "}") && --depth == 0) return at;
    }
    return -1;
}

int Outline::branch_at(Offset offset) const {
    int branch =
        static_cast<int>(std::ranges::upper_bound(branches, offset, {}, &Branch::begin) - branches.begin()) - 1;
    while (branch >= 0 && offset >= branches[branch].end) branch = branches[branch].parent;
    return branch;
}

std::vector<int> Outline::path_to(Offset offset) const {
    std::vector<int> path;
    for (int branch = branch_at(offset); branch >= 0; branch = branches[branch].parent) path.push_back(branch);
    std::ranges::reverse(path);
    return path;
}

const Macro* Outline::macro_at(int token) const {
    if (token < 0 || token >= size()) return nullptr;
    const auto found = std::ranges::lower_bound(macros, tokens[token].directive, {}, &Macro::directive);
    return found != macros.end() && found->directive == tokens[token].directive ? &*found : nullptr;
}

int Outline::semicolon_after(int token) const {
    for (int at = token; at >= 0 && at < size(); ++at) {
        if (tokens[at].directive >= 0) continue;
        if (word(at) == ";") return at;
        if (word(at) == "(" || word(at) == "[" || word(at) == "{") at = closer(at);
        if (at < 0) break;
    }
    return -1;
}

int Outline::declaration_start(int token) const {
    while (token > 0 && tokens[token - 1].directive < 0 && tokens[token - 1].is_name()) --token;
    return token;
}

}  // namespace layc::migrate
