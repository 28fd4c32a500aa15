#pragma once

#include "ir/machine.hpp"
#include "passes/nests/contraction.hpp"

namespace layc::passes {

/// Builds the contraction so that it runs at the speed of arithmetic, whatever the order of its arrays.
///
/// Both operands are first copied into panels in the order in which they will be read. Then a few rows of a strip of
/// columns take all their steps together, with their totals in registers and the strip's panel in the cache. Each cell
/// takes its own steps in the order written, so no bit changes. The depth must not be empty. Returns words for
/// `explain`.
std::string tile_contraction(ir::Module& module, ir::Builder& builder, const Contraction& contraction,
                             const ir::Machine& machine);

/// Builds the test that the matrices are large enough for that to pay, and for its padding to be small beside them.
ir::Value is_worth_tiling(ir::Builder& builder, const Contraction& contraction);

}  // namespace layc::passes
