// Where the lines of a session come from.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace layc::driver::repl {

struct Line {
    enum class Kind {
        Text,
        /// Ctrl-C: the input so far is to be forgotten.
        Cancelled,
        End,
    };

    Kind kind = Kind::End;
    /// Without its line break.
    std::string text;
};

class LineSource {
public:
    virtual ~LineSource() = default;

    virtual Line read(bool is_continuation) = 0;
    /// The line that `read` will give next, if that can be known without waiting for somebody.
    virtual const std::string* peek() { return nullptr; }
    /// A whole input, before it runs.
    virtual void remember(const std::string& /*input*/) {}
};

/// Stdin as it comes, with no prompts.
std::unique_ptr<LineSource> piped_lines();

/// The word that ends the text, by its length, and what it could become.
struct Completions {
    std::size_t length = 0;
    std::vector<std::string> words;
};

/// Stdin with prompts, editing, history and completion.
std::unique_ptr<LineSource> edited_lines(std::function<Completions(const std::string& before_cursor)> complete);

}  // namespace layc::driver::repl
