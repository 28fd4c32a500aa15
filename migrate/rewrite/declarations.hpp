#pragma once

#include "migrate/rewrite/glue.hpp"

namespace layc::migrate {

/// The edits that put the generated type and functions in place, declare the columns beside the array, and give
/// them to an array of fixed size. What an earlier migration did is not done again.
std::vector<Edit> declare_columns(const Context& context, const GlueNeeds& needs);

/// Where a statement can go before, or after, the one that declares a local.
Edit before_declaration(const Context& context, SymbolId local, const std::string& line);
Edit after_declaration(const Context& context, const Declaration& declaration, const std::string& line);

}  // namespace layc::migrate
