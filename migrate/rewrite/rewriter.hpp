#pragma once

#include "migrate/analysis/staging.hpp"
#include "migrate/rewrite/editor.hpp"

namespace layc::migrate {

/// Turns the findings into edits, as far as the last step.
Editor::Result rewrite(const Context& context, const Lifetime& lifetime, const Flow& flow, const Uses& uses,
                       const Staging& staging);

}  // namespace layc::migrate
