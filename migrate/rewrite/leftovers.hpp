#pragma once

#include "migrate/rewrite/accesses.hpp"

namespace layc::migrate {

/// Deals with text that no parse understood: macros that nothing expands, pragmas, and branches that do not compile
/// here, as when their header is missing. It rewrites plain accesses token by token, and refuses anything else that
/// may concern the array. `made` are the edits of expressions.
void rewrite_leftovers(Workshop& workshop, const std::vector<Edit>& made);

/// Finds the function around a place, and what a name means there.
class Scopes {
public:
    explicit Scopes(const Context& context);

    SymbolId function_at(Position at) const;
    /// The variables that the name may mean.
    std::vector<SymbolId> meanings(std::string_view name, Position at) const;

private:
    const Context& context_;
    std::map<Position, NodeId> functions_;
    /// By function and name.
    std::multimap<std::pair<SymbolId, std::string_view>, SymbolId> variables_;
};

}  // namespace layc::migrate
