#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace layc::passes {

/// Drops the checks and comparisons that ranges decide, and simplifies integer arithmetic that cannot wrap or be
/// negative. An index computed in a narrow type becomes i64 arithmetic, in which the vectorizer can see its stride.
void use_ranges(const ir::Module& module, ir::Function& function);

/// The integer as an i64, computed in i64 as far back as `is_exact` says that its operations do not wrap.
ir::Value widen_index(ir::Builder& builder, ir::Value value, const std::function<bool(const ir::Op&)>& is_exact,
                      int depth = 0);

}  // namespace layc::passes
