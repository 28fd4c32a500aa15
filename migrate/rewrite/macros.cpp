#include "migrate/rewrite/macros.hpp"

#include <algorithm>
#include <cctype>

namespace layc::migrate {
namespace {

/// Splits the arguments that open at a token, and gives the closing parenthesis or -1.
int split_arguments(const Outline& outline, int open, std::vector<std::pair<int, int>>& arguments) {
    if (outline.word(open) != "(") return -1;
    int depth = 0;
    int first = open + 1;
    for (int at = open; at < outline.size() && outline.tokens[at].directive == outline.tokens[open].directive; ++at) {
        depth += outline.word(at) == "(" ? 1 : outline.word(at) == ")" ? -1 : 0;
        if (depth == 0 || (depth == 1 && outline.word(at) == ","))
            arguments.emplace_back(std::exchange(first, at + 1), at);
        if (depth == 0) return at;
    }
    return -1;
}

std::string joined_tokens(const Outline& outline, int first, int last) {
    std::string text;
    for (int at = first; at < last; ++at) {
        if (at > first && outline.tokens[at].begin > outline.tokens[at - 1].end()) text += ' ';
        text += outline.word(at);
    }
    return text;
}

std::string as_string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\') literal += '\\';
        literal += character;
    }
    return literal + "\"";
}

bool would_merge(char left, char right) {
    constexpr std::string_view marks = "+-*/&|<>=!%^.";
    return marks.find(left) != std::string_view::npos && marks.find(right) != std::string_view::npos;
}

}  // namespace

MacroTable::MacroTable(const Files& files, const Program& program) : files_(files) {
    for (const auto& [file, coverage] : program.coverage) {
        for (const Macro& macro : files[file].outline.macros)
            definitions_.emplace(macro.name, Definition{&files[file].outline, &macro});
    }
    for (const Symbol& symbol : program.symbols) {
        if (symbol.kind != Symbol::Kind::Field && symbol.function == none && definitions_.contains(symbol.name))
            replaceable_.insert(symbol.name);
    }
}

int MacroTable::Definition::parameter(int token) const {
    const auto found = std::ranges::find(macro->parameters, outline->word(token));
    return found == macro->parameters.end() || token >= end() ? -1
                                                              : static_cast<int>(found - macro->parameters.begin());
}

std::vector<std::string_view> MacroTable::Definition::words() const {
    std::vector<std::string_view> all;
    for (int at = outline->directives[macro->directive].first + 3; at < end(); ++at) all.push_back(outline->word(at));
    return all;
}

std::vector<MacroTable::Definition> MacroTable::definitions(std::string_view name) const {
    std::vector<Definition> all;
    for (auto [entry, last] = definitions_.equal_range(name); entry != last; ++entry) all.push_back(entry->second);
    return all;
}

std::string_view MacroTable::name_at(Position name) const {
    return files_[name.file].outline.word(files_[name.file].outline.token_from(name.offset));
}

bool MacroTable::has_word(std::string_view name, const std::set<std::string_view>& words,
                          std::set<std::string_view>& seen) const {
    if (!seen.insert(name).second) return false;
    return std::ranges::any_of(definitions(name), [&](const Definition& definition) {
        return std::ranges::any_of(definition.words(), [&](std::string_view word) {
            return words.contains(word) || has_word(word, words, seen);
        });
    });
}

bool MacroTable::is_assertion(Position name) const {
    std::set<std::string_view> seen;
    return has_word(name_at(name), {"abort", "exit", "assert", "MPI_Abort", "stderr"}, seen);
}

bool MacroTable::spells_argument(Position name, Position place) const {
    const Outline& outline = files_[name.file].outline;
    Arguments arguments;
    split_arguments(outline, outline.token_from(name.offset) + 1, arguments);
    const int token = outline.token_from(place.offset);
    const auto argument =
        std::ranges::find_if(arguments, [&](const auto& each) { return token >= each.first && token <= each.second; });
    if (argument == arguments.end()) return false;
    for (const Definition& definition : definitions(name_at(name))) {
        const int index = std::min<int>(argument - arguments.begin(), definition.macro->parameters.size() - 1);
        bool is_passed_on = false;
        for (int at = definition.macro->body; at < definition.end(); ++at) {
            std::set<std::string_view> seen;
            is_passed_on |= has_word(definition.outline->word(at), {"#"}, seen);
            if (definition.parameter(at) == index && (is_passed_on || definition.outline->word(at - 1) == "#"))
                return true;
        }
    }
    return false;
}

std::string MacroTable::substitute(const Definition& definition, FileId file, const Arguments& arguments) const {
    const Outline& body = *definition.outline;
    std::string text;
    for (int at = definition.macro->body; at < definition.end(); ++at) {
        const bool is_pasted = body.word(at - 1) == "##";
        const bool is_spaced = !text.empty() && body.tokens[at].begin > body.tokens[at - 1].end();
        if (body.word(at) == "##") continue;
        const bool is_quoted = body.word(at) == "#" && definition.parameter(at + 1) >= 0;
        const int parameter = definition.parameter(is_quoted ? ++at : at);
        std::string word(body.word(at));
        if (parameter >= 0)
            word = joined_tokens(files_[file].outline, arguments[parameter].first, arguments[parameter].second);
        if (is_quoted) word = as_string_literal(word);
        if (is_pasted && word.empty() && text.ends_with(',')) text.pop_back();
        if (word.empty()) continue;
        if (!is_pasted && (is_spaced || (!text.empty() && would_merge(text.back(), word[0])))) text += ' ';
        text += word;
    }
    return text;
}

std::optional<Edit> MacroTable::expansion(Position name) const {
    const std::vector<Definition> all = definitions(name_at(name));
    const auto differs = [&](const Definition& other) { return other.words() != all[0].words(); };
    if (all.empty() || std::ranges::any_of(all, differs)) return std::nullopt;
    if (replaceable_.contains(name_at(name))) return std::nullopt;
    const Definition& definition = all[0];
    const Macro& macro = *definition.macro;
    if (std::set<std::string_view> seen; has_word(macro.name, {macro.name, "__VA_OPT__"}, seen)) return std::nullopt;

    const Outline& outline = files_[name.file].outline;
    int last = outline.token_from(name.offset);
    Arguments arguments;
    if (macro.takes_arguments) {
        last = split_arguments(outline, last + 1, arguments);
        if (last < 0) return std::nullopt;
        if (macro.is_variadic && arguments.size() >= macro.parameters.size())
            arguments[macro.parameters.size() - 1].second = last;
        arguments.resize(macro.parameters.size(), {last, last});
    }
    // An inner macro would get the arguments as they are written, where it now gets them expanded.
    bool has_macro_argument = false;
    for (int at = outline.token_from(name.offset) + 1; at < last; ++at) {
        has_macro_argument |= definitions_.contains(outline.word(at)) || outline.word(at).starts_with("__");
    }
    for (const std::string_view word : definition.words()) {
        if (std::set<std::string_view> seen; has_macro_argument && has_word(word, {"#", "##"}, seen))
            return std::nullopt;
    }

    Edit edit{{name.file, name.offset, outline.tokens[last].end()}, substitute(definition, name.file, arguments)};
    const std::string& text = files_[name.file].text;
    if (edit.text.empty() || (name.offset > 0 && would_merge(text[name.offset - 1], edit.text[0])))
        edit.text.insert(0, " ");
    for (int at = outline.token_from(name.offset); at < last; ++at) {
        const std::string_view trivia =
            files_.text({name.file, outline.tokens[at].end(), outline.tokens[at + 1].begin});
        if (trivia.find_first_of("/\n") != std::string_view::npos) edit.text += trivia;
    }
    return edit;
}

}  // namespace layc::migrate
