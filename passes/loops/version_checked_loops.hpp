#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Takes checks out of loops by testing, before the loop, that they will pass.
///
/// For checks that every iteration runs, the test picks a version of the loop without them. The checked version stays,
/// cold, to report the first failure. A check that only some iterations run may well be meant to fail the test, so it
/// stays in the fast version, behind a branch on its own test.
void version_checked_loops(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
