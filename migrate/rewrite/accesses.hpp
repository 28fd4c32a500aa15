#pragma once

#include "migrate/analysis/uses.hpp"
#include "migrate/rewrite/columns.hpp"
#include "migrate/rewrite/glue.hpp"

namespace layc::migrate {

/// What the parts of the rewriting share.
struct Workshop {
    const Context& context;
    const Flow& flow;
    Owners owners;
    ColumnNames names;
    Editor editor;
    GlueNeeds needs;
    /// Edits that belong to no expression.
    std::vector<Edit> edits;
};

/// Rewrites the uses of members that have columns, and of whole elements.
void rewrite_accesses(Workshop& workshop, const Uses& uses);

}  // namespace layc::migrate
