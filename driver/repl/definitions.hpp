#pragma once

#include <map>
#include <set>

#include "driver/repl/items.hpp"
#include "frontend/session.hpp"

namespace layc::driver::repl {

/// What was typed at once: one line, or as many as it took to end a statement.
struct TypedText {
    /// Of its start, among all the lines of the session.
    std::uint32_t line = 0;
    std::string text;
};

/// The declarations in force, parsed, with just the text that messages about them may quote. A later declaration
/// replaces an earlier one of the same name. Faults are thrown as LocatedError, and spoil the object, so change a copy.
class Definitions {
public:
    /// With the request's `-D`, `--layout` and `--layouts`, each of which waits until its name is declared.
    explicit Definitions(const frontend::Request& request);

    /// Before any of its items is parsed.
    void add_text(const TypedText& typed) { typed_[typed.line] = typed.text; }
    /// Keeps the text of declarations, and of these places.
    void drop_unused_text(std::vector<Location> used);

    /// Returns the array types that they give a `layout`.
    std::set<std::string> declare(const TypedText& typed, const std::vector<Item>& items);
    /// Replaces all that came from this file before, and from those that it imports.
    void load(const std::string& path);
    /// False if there is no such declaration.
    bool drop(const std::string& name);

    std::vector<frontend::ast::Statement> parse_statements(const TypedText& typed,
                                                           const std::vector<Item>& items) const;
    /// Unless it `is_strict`, options for names that are not declared are left out.
    frontend::Request request(std::optional<frontend::Input> input, bool is_strict = false) const;

    const frontend::ast::Declaration* find(const std::string& name) const;
    const std::vector<frontend::ast::Declaration>& declarations() const { return program_.declarations; }
    /// The files that they came from.
    std::vector<std::string> paths() const;

private:
    struct File {
        std::string name;
        std::string text;
    };

    Sources sources() const;
    void merge(frontend::Program added, const Sources& extended);
    void drop_file(std::uint32_t file);
    void drop_name(const std::string& name);
    bool declares(const std::string& name, frontend::ast::Declaration::Kind kind) const;

    /// By line. Together they are source 0.
    std::map<std::uint32_t, std::string> typed_;
    /// The other sources, by Location::file. One that has been replaced is gone, but keeps its number.
    std::map<std::uint32_t, File> files_;
    frontend::Program program_;
};

}  // namespace layc::driver::repl
