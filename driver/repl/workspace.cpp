#include "driver/repl/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/commands/log.hpp"
#include "driver/library/errors.hpp"
#include "driver/repl/interrupts.hpp"

namespace layc::driver::repl {

void Workspace::take(const TypedText& typed) {
    compiler_.definitions.add_text(typed);
    const std::vector<Item> items = split_items(typed.text);
    for (auto first = items.begin(); first != items.end();) {
        const auto middle = std::find_if_not(first, items.end(), std::mem_fn(&Item::is_declaration));
        const auto last = std::find_if(middle, items.end(), std::mem_fn(&Item::is_declaration));
        take_group(typed, {first, middle}, {middle, last});
        first = last;
    }
}

void Workspace::take_group(const TypedText& typed, const std::vector<Item>& declarations,
                           const std::vector<Item>& statements) {
    std::list<Statement> checked;
    if (declarations.empty()) {
        checked = check(compiler_, typed, statements, Compiler::Purpose::Run);
    } else {
        Compiler next = compiler_;
        for (const std::string& type : next.definitions.declare(typed, declarations)) next.forget_layout(type);
        std::vector<Migration> migrations = settle(next);
        // They see the variables by the names of their types, and so as they are about to be.
        checked = check(next, typed, statements, Compiler::Purpose::Run);
        adopt(std::move(next), std::move(migrations));
    }
    for (Statement& statement : checked) statement.run(compiler_, variables_);
}

std::list<Statement> Workspace::check(const Compiler& compiler, const TypedText& typed, const std::vector<Item>& items,
                                      Compiler::Purpose purpose) const {
    std::map<std::string, Declared> known;
    for (const auto& [name, variable] : variables_) known.emplace(name, static_cast<const Declared&>(variable));
    const std::vector<frontend::ast::Statement> written = compiler.definitions.parse_statements(typed, items);
    std::list<Statement> checked;
    for (std::size_t at = 0; at < items.size(); ++at)
        checked.emplace_back(compiler, known, written[at], items[at].names, purpose);
    return checked;
}

std::list<Statement> Workspace::check_statements(const TypedText& typed, std::size_t begin, Compiler::Purpose purpose) {
    compiler_.definitions.add_text(typed);
    const std::vector<Item> items = split_items(typed.text, begin);
    if (items.empty() || std::ranges::any_of(items, &Item::is_declaration))
        throw UsageError("this command takes a statement, such as a call of a kernel");
    return check(compiler_, typed, items, purpose);
}

void Workspace::load(const std::vector<std::string>& paths, bool is_strict) {
    Compiler next = compiler_;
    for (const std::string& path : paths) next.definitions.load(path);
    std::vector<Migration> migrations = settle(next, is_strict);
    adopt(std::move(next), std::move(migrations));
}

void Workspace::drop(const std::vector<std::string>& names) {
    Compiler next = compiler_;
    bool drops_declarations = false;
    for (const std::string& name : names) {
        if (variables_.contains(name)) continue;
        if (!next.definitions.drop(name))
            throw UsageError(fmt::format("there is no variable or declaration '{}'", name));
        drops_declarations = true;
    }
    Variables dropped;
    for (const std::string& name : names) dropped.insert(variables_.extract(name));
    if (!drops_declarations) return;
    try {
        std::vector<Migration> migrations = settle(next);
        adopt(std::move(next), std::move(migrations));
    } catch (...) {
        variables_.merge(dropped);
        throw;
    }
}

std::vector<Migration> Workspace::settle(Compiler& next, bool is_strict) const {
    std::set<std::string> types;
    for (const auto& [name, variable] : variables_) types.insert(variable.type.name);
    const ir::Module module = next.settle(types, is_strict);
    return plan_migrations(variables_, compiler_, next, module);
}

void Workspace::adopt(Compiler next, std::vector<Migration> migrations) {
    stop_if_interrupted();
    for (Migration& migration : migrations) {
        variables_.at(migration.variable).contents = std::move(migration.contents);
        if (!migration.note.empty()) write_to_stderr(fmt::format("note: {}\n", migration.note));
    }
    for (const auto& [name, variable] : variables_) {
        if (next.definitions.find(name) == nullptr || compiler_.definitions.find(name) != nullptr) continue;
        write_to_stderr(
            fmt::format("note: in statements the variable '{0}' hides this declaration, until ':drop {0}'\n", name));
    }
    compiler_ = std::move(next);
}

frontend::ast::Name Workspace::name_at(const TypedText& typed, const std::string& name) {
    compiler_.definitions.add_text(typed);
    return {name, {.line = typed.line, .column = 1}};
}

void Workspace::drop_unused_text() {
    std::vector<Location> used;
    for (const auto& [name, variable] : variables_) used.push_back(variable.name.location);
    compiler_.definitions.drop_unused_text(std::move(used));
}

Variable& Workspace::array(const std::string& name) {
    std::vector<std::string> arrays;
    for (auto& [known, variable] : variables_) {
        if (variable.array() == nullptr) continue;
        if (known == name) return variable;
        arrays.push_back(known);
    }
    throw UsageError(fmt::format("there is no array '{}'; {}", name, known_names_hint(name, arrays, "arrays")));
}

}  // namespace layc::driver::repl
