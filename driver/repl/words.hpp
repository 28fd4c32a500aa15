#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace layc::driver::repl {

/// What follows a command. Blanks and `=` separate words, except in quotes or square brackets, so `bins=9`,
/// `--bins 9` and `--bins=9` are one option. A `,`, `:` or `;` at the end of a word is dropped, and so is a comment.
class CommandWords {
public:
    explicit CommandWords(std::string_view text);

    bool empty() const { return words_.empty(); }
    std::size_t size() const { return words_.size(); }
    const std::string& operator[](std::size_t at) const { return words_[at].text; }

    // Each of these removes what it finds. A word in quotes is never a flag or an option's name.

    std::string take(std::size_t at = 0);
    std::vector<std::string> take_all();
    bool take_flag(std::initializer_list<std::string_view> names);
    /// The `count` words after the name. Throws UsageError if they are missing.
    std::optional<std::vector<std::string>> take_option(std::string_view name, std::size_t count = 1);

private:
    struct Word {
        std::string text;
        bool is_quoted = false;

        bool names(std::string_view option) const;
    };

    std::vector<Word> words_;
};

}  // namespace layc::driver::repl
