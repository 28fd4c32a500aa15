#pragma once

#include "migrate/analysis/subject.hpp"

namespace layc::migrate {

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
