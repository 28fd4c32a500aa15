#pragma once

#include "ir/builder.hpp"
#include "passes/cleanup/stage.hpp"

namespace layc::passes {

/// A simpler value that equals the operation's result bit for bit, built just before it; or Value::None.
/// Puts a commutative operation's constant second either way.
ir::Value fold(ir::Builder& builder, ir::Op& op, Stage stage);

}  // namespace layc::passes
