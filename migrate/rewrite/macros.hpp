#pragma once

#include <optional>

#include "migrate/parse/program.hpp"

namespace layc::migrate {

/// The macros that the program's files define, in any branch. A position is that of the name in an invocation.
class MacroTable {
public:
    MacroTable(const Files& files, const Program& program);

    /// An edit that writes out one level of the invocation, on as many lines, if that means the same everywhere.
    std::optional<Edit> expansion(Position name) const;
    /// Whether `#` or `##` may be applied to the argument in which `place` lies.
    bool spells_argument(Position name, Position place) const;
    /// Whether it looks like a check, whose string only quotes the code when that fails.
    bool is_assertion(Position name) const;

private:
    struct Definition {
        const Outline* outline;
        const Macro* macro;

        int end() const { return outline->directives[macro->directive].last; }
        int parameter(int token) const;
        std::vector<std::string_view> words() const;
    };

    /// Each argument's first token, and one past its last.
    using Arguments = std::vector<std::pair<int, int>>;

    std::vector<Definition> definitions(std::string_view name) const;
    std::string_view name_at(Position name) const;
    /// Of the macro and all that its body names.
    bool has_word(std::string_view name, const std::set<std::string_view>& words,
                  std::set<std::string_view>& seen) const;
    std::string substitute(const Definition& definition, FileId file, const Arguments& arguments) const;

    const Files& files_;
    std::multimap<std::string_view, Definition> definitions_;
    /// Macros that are a function or variable in another configuration.
    std::set<std::string_view> replaceable_;
};

}  // namespace layc::migrate
