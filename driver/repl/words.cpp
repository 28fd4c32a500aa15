#include "driver/repl/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "driver/library/errors.hpp"

namespace layc::driver::repl {
namespace {

constexpr std::string_view separators = " \t\r\n=";

/// Takes it off the text.
std::string quoted_word(std::string_view& text) {
    std::string word;
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == text[0]) return text.remove_prefix(at + 1), word;
        const bool is_escape =
            text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == text[0] || text[at + 1] == '\\');
        word += text[at += is_escape ? 1 : 0];
    }
    throw UsageError(fmt::format("the quote {} is not closed", text[0]));
}

std::string plain_word(std::string_view& text) {
    std::size_t end = 0;
    for (bool is_in_brackets = false; end < text.size(); ++end) {
        if (!is_in_brackets && separators.find(text[end]) != std::string_view::npos) break;
        is_in_brackets = text[end] == '[' || (is_in_brackets && text[end] != ']');
    }
    std::string word(text.substr(0, end));
    text.remove_prefix(end);
    word.erase(word.find_last_not_of(",:;") + 1);
    const char* home = std::getenv("HOME");
    return word.starts_with("~/") && home != nullptr ? home + word.substr(1) : word;
}

}  // namespace

CommandWords::CommandWords(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
        if (text.empty() || text.starts_with("//")) return;
        const bool is_quoted = text[0] == '"' || text[0] == '\'';
        Word word{is_quoted ? quoted_word(text) : plain_word(text), is_quoted};
        if (is_quoted || !word.text.empty()) words_.push_back(std::move(word));
    }
}

bool CommandWords::Word::names(std::string_view option) const {
    return !is_quoted && (text == option || (text.starts_with("--") && text.substr(2) == option));
}

std::string CommandWords::take(std::size_t at) {
    std::string text = std::move(words_[at].text);
    words_.erase(words_.begin() + static_cast<std::ptrdiff_t>(at));
    return text;
}

std::vector<std::string> CommandWords::take_all() {
    std::vector<std::string> texts;
    while (!empty()) texts.push_back(take());
    return texts;
}

bool CommandWords::take_flag(std::initializer_list<std::string_view> names) {
    return std::erase_if(words_, [&](const Word& word) {
               return std::ranges::any_of(names, [&](std::string_view name) { return word.names(name); });
           }) > 0;
}

std::optional<std::vector<std::string>> CommandWords::take_option(std::string_view name, std::size_t count) {
    const std::size_t at =
        std::ranges::find_if(words_, [&](const Word& word) { return word.names(name); }) - words_.begin();
    if (at == size()) return std::nullopt;
    if (at + count >= size()) throw UsageError(fmt::format("'{}' lacks its value", name));
    take(at);
    std::vector<std::string> values;
    while (values.size() < count) values.push_back(take(at));
    return values;
}

}  // namespace layc::driver::repl
