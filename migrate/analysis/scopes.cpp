#include "migrate/analysis/scopes.hpp"

namespace layc::migrate {

Scopes::Scopes(const Context& context) : context_(context) {
    const Program& program = context.program;
    for (NodeId root = 0; root < program.size(); root = program[root].end) {
        if (program.is(root, Kind::Function)) functions_.emplace(program.at(root), root);
    }
    for (SymbolId id = 0; id < static_cast<SymbolId>(program.symbols.size()); ++id) {
        const Symbol& symbol = program.symbols[id];
        if (symbol.kind == Symbol::Kind::Field || symbol.kind == Symbol::Kind::Function) continue;
        variables_.emplace(std::pair(symbol.function, std::string_view(symbol.name)), id);
    }
}

SymbolId Scopes::function_at(Position at) const {
    const auto next = functions_.upper_bound(at);
    if (next == functions_.begin()) return none;
    const Node& function = context_.program[std::prev(next)->second];
    return function.span.contains(at) ? function.symbol : none;
}

std::vector<SymbolId> Scopes::meanings(std::string_view name, Position at) const {
    std::vector<SymbolId> found;
    for (const SymbolId function : {function_at(at), none}) {
        for (auto [entry, last] = variables_.equal_range({function, name}); entry != last; ++entry) {
            const Symbol& symbol = context_.program.symbols[entry->second];
            const Position declared = symbol.declarations.empty() ? Position{} : symbol.declarations.front().name;
            const bool is_of_other_file = symbol.is_static && declared.file != at.file && declared.is_known() &&
                                          context_.files[declared.file].is_main && context_.files[at.file].is_main;
            if (!is_of_other_file && (symbol.kind != Symbol::Kind::Local || symbol.scope.contains(at)))
                found.push_back(entry->second);
        }
        if (!found.empty()) break;
    }
    return found;
}

}  // namespace layc::migrate
