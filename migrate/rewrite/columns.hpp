#pragma once

#include "migrate/analysis/owners.hpp"
#include "migrate/rewrite/editor.hpp"

namespace layc::migrate {

/// Spells the struct of arrays that belongs to a pointer, and notes what each place needs for that.
class ColumnNames {
public:
    explicit ColumnNames(const Context& context) : context_(context), program_(context.program) {}

    struct Name {
        /// As `&P_SoA`, and as `P_SoA.`
        std::string address;
        std::string prefix;
    };

    /// The part that a site must have to spell the owner, or none.
    NodeId needed_part(const Owner& owner) const {
        return owner.is_at_hand && owner.member != none ? owner.member + 1 : none;
    }
    /// Nothing if a macro is in the way.
    std::optional<Name> at(NodeId node, const Site& site, const Owner& owner);

    /// Parameters whose columns have been asked for since the last call.
    std::vector<SymbolId> take_new_parameters() { return std::exchange(new_parameters_, {}); }
    /// The variables that the rewritten text names, in a statement.
    std::set<std::string> variables_in(NodeId statement) const;

private:
    std::optional<std::string> holder_text(NodeId node, const Site& site, const Owner& owner);

    const Context& context_;
    const Program& program_;
    Symbols parameters_;
    std::vector<SymbolId> new_parameters_;
    std::multimap<NodeId, std::string> variables_;
};

}  // namespace layc::migrate
