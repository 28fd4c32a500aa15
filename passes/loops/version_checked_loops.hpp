#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// Takes checks out of loops by testing, before the loop, that they will pass.
///
/// For checks that every iteration runs, the test picks a version of the loop without them. The checked version stays,
/// cold, to report the first failure. A check that only some iterations run may well be meant to fail the test, so it
/// stays in the fast version, behind a branch on its own test.
void version_checked_loops(const ir::Module& module, ir::Function& function);

/// Removes every check from a For that a test before it can stand for, and builds that test. It may fail though the
/// checks would pass, so the loop that then runs must be a good one too.
ir::Value remove_predictable_checks(ir::Builder& builder, ir::Op& loop);

}  // namespace layc::passes
