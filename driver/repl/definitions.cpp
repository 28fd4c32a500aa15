#include "driver/repl/definitions.hpp"

#include <algorithm>
#include <filesystem>

#include "driver/library/errors.hpp"
#include "frontend/limits.hpp"
#include "frontend/syntax/parser.hpp"

namespace layc::driver::repl {
namespace {

namespace ast = frontend::ast;

constexpr const char* typed_name = "<repl>";
constexpr std::uint32_t typed_file = 0;

template <class Element>
void move_to_end(std::vector<Element>& from, std::vector<Element>& to) {
    std::ranges::move(from, std::back_inserter(to));
}

void drop_layouts(std::vector<ast::Layout>& layouts, const std::string& array) {
    std::erase_if(layouts, [&](const ast::Layout& layout) { return layout.array.text == array; });
}

/// The text is the latest, and so ends the source but for a line break.
frontend::Stretch stretch_of(const TypedText& typed, const Item& item, const Sources& sources) {
    const std::size_t start = sources.text(typed_file).size() - 1 - typed.text.size();
    return {typed_file, start + item.begin, start + item.end};
}

/// Throws the errors that `read` reports.
template <class Read>
auto read_or_throw(const Sources& sources, const Read& read) {
    Diagnostics diagnostics;
    try {
        auto result = read(diagnostics);
        if (!diagnostics.has_errors()) return result;
    } catch (const frontend::LimitExceeded& limit) {
        diagnostics.error(limit.location, limit.message);
    }
    throw LocatedError(diagnostics.render(sources));
}

}  // namespace

Definitions::Definitions(const frontend::Request& request) {
    frontend::Request options = request;
    options.session = std::make_shared<frontend::Session>(frontend::Session{sources()});
    Sources extended;
    const auto read = [&](Diagnostics& diagnostics) { return frontend::load_program(options, extended, diagnostics); };
    merge(read_or_throw(extended, read), extended);
}

Sources Definitions::sources() const {
    std::string text;
    std::uint32_t next_line = 1;
    for (const auto& [line, typed] : typed_) {
        text += std::string(line - next_line, '\n') + typed + '\n';
        next_line = line + 1 + static_cast<std::uint32_t>(std::ranges::count(typed, '\n'));
    }
    Sources sources;
    sources.add(typed_name, std::move(text));
    for (const auto& [number, file] : files_) {
        while (sources.size() < number) sources.add({}, {});
        sources.add(file.name, file.text);
    }
    return sources;
}

void Definitions::drop_unused_text(std::vector<Location> used) {
    for (const ast::Declaration& declaration : program_.declarations) used.push_back(declaration.names[0].location);
    for (const ast::Layout& layout : program_.layouts) used.push_back(layout.array.location);
    std::map<std::uint32_t, std::string> kept;
    for (const Location& location : used) {
        if (location.file == typed_file) kept.insert(*std::prev(typed_.upper_bound(location.line)));
    }
    typed_ = std::move(kept);
}

std::set<std::string> Definitions::declare(const TypedText& typed, const std::vector<Item>& items) {
    Sources extended = sources();
    std::set<std::string> laid_out;
    const auto parse = [&](Diagnostics& diagnostics) {
        ast::File all;
        for (const Item& item : items) {
            ast::File one = frontend::parse_declarations(extended, stretch_of(typed, item, extended), diagnostics);
            for (const ast::Layout& layout : one.layouts) laid_out.insert(layout.array.text);
            move_to_end(one.imports, all.imports);
            move_to_end(one.declarations, all.declarations);
            move_to_end(one.layouts, all.layouts);
        }
        return frontend::load_imports(typed_name, std::move(all), extended, diagnostics);
    };
    merge(read_or_throw(extended, parse), extended);
    return laid_out;
}

void Definitions::load(const std::string& path) {
    Sources extended = sources();
    const auto read = [&](Diagnostics& diagnostics) {
        return frontend::load_program({.path = path}, extended, diagnostics);
    };
    merge(read_or_throw(extended, read), extended);
}

void Definitions::merge(frontend::Program added, const Sources& extended) {
    const std::uint32_t first_new = files_.empty() ? typed_file + 1 : files_.rbegin()->first + 1;
    for (const std::string& path : added.paths) {
        const auto older = std::ranges::find_if(files_, [&](const auto& entry) {
            std::error_code error;
            return entry.second.name == path || std::filesystem::equivalent(entry.second.name, path, error);
        });
        if (older != files_.end()) drop_file(older->first);
    }
    for (std::uint32_t file = first_new; file < extended.size(); ++file)
        files_[file] = {extended.name(file), extended.text(file)};

    for (const ast::Declaration& declaration : added.declarations) {
        for (const ast::Name& name : declaration.names) {
            if (name.location.file == typed_file && find(name.text) != nullptr) {
                std::erase_if(program_.definitions,
                              [&](const ast::Binding& given) { return given.name.text == name.text; });
            }
            drop_name(name.text);
        }
    }
    move_to_end(added.declarations, program_.declarations);
    std::erase_if(program_.layouts, [&](const ast::Layout& layout) {
        return !declares(layout.array.text, ast::Declaration::Kind::Array);
    });
    for (const ast::Layout& layout : added.layouts) {
        drop_layouts(program_.layouts, layout.array.text);
        if (layout.array.location.file == typed_file) drop_layouts(program_.replacement_layouts, layout.array.text);
    }
    move_to_end(added.layouts, program_.layouts);
    move_to_end(added.replacement_layouts, program_.replacement_layouts);
    move_to_end(added.definitions, program_.definitions);
}

void Definitions::drop_file(std::uint32_t file) {
    const auto is_from_file = [&](const ast::Layout& layout) { return layout.array.location.file == file; };
    std::erase_if(program_.declarations,
                  [&](const ast::Declaration& each) { return each.names[0].location.file == file; });
    std::erase_if(program_.layouts, is_from_file);
    std::erase_if(program_.replacement_layouts, is_from_file);
    files_.erase(file);
}

void Definitions::drop_name(const std::string& name) {
    for (ast::Declaration& declaration : program_.declarations)
        std::erase_if(declaration.names, [&](const ast::Name& each) { return each.text == name; });
    std::erase_if(program_.declarations, [](const ast::Declaration& declaration) { return declaration.names.empty(); });
}

bool Definitions::drop(const std::string& name) {
    if (find(name) == nullptr) return false;
    drop_name(name);
    drop_layouts(program_.layouts, name);
    return true;
}

std::vector<ast::Statement> Definitions::parse_statements(const TypedText& typed,
                                                          const std::vector<Item>& items) const {
    const Sources all = sources();
    return read_or_throw(all, [&](Diagnostics& diagnostics) {
        std::vector<ast::Statement> statements;
        for (const Item& item : items)
            statements.push_back(frontend::parse_statement(all, stretch_of(typed, item, all), diagnostics));
        return statements;
    });
}

frontend::Request Definitions::request(std::optional<frontend::Input> input, bool is_strict) const {
    auto session = std::make_shared<frontend::Session>(frontend::Session{sources(), program_, std::move(input)});
    using Kind = ast::Declaration::Kind;
    std::erase_if(session->program.definitions,
                  [&](const ast::Binding& given) { return !is_strict && !declares(given.name.text, Kind::Constant); });
    std::erase_if(session->program.replacement_layouts,
                  [&](const ast::Layout& given) { return !is_strict && !declares(given.array.text, Kind::Array); });
    return {.path = typed_name, .session = std::move(session)};
}

const ast::Declaration* Definitions::find(const std::string& name) const {
    const auto found = std::ranges::find_if(program_.declarations, [&](const ast::Declaration& declaration) {
        return std::ranges::count(declaration.names, name, &ast::Name::text) > 0;
    });
    return found == program_.declarations.end() ? nullptr : &*found;
}

bool Definitions::declares(const std::string& name, ast::Declaration::Kind kind) const {
    const ast::Declaration* declaration = find(name);
    return declaration != nullptr && declaration->kind == kind;
}

std::vector<std::string> Definitions::paths() const {
    std::vector<std::string> names;
    for (const auto& [number, file] : files_) names.push_back(file.name);
    return names;
}

}  // namespace layc::driver::repl
