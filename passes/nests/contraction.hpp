// Recognises nests that compute every cell of a matrix from a row of one operand and a column of another:
//
//     for i, j { before(i, j); for k { totals = step(totals, x(i, k), y(k, j)); } after(i, j, totals); }
//
// The step is any arithmetic, so this covers products, covariances, distances and shortest paths alike.
#pragma once

#include "passes/nests/recompute.hpp"

namespace layc::passes {

struct Contraction {
    /// A value that the innermost loop carries, in a variable or in one place of an array.
    struct Total {
        ir::Value initial;
        ir::Value running;
        ir::Value next;
        /// Null for a variable.
        const ir::Op* store = nullptr;
    };

    const ir::Op* rows = nullptr;
    const ir::Op* columns = nullptr;
    const ir::Op* depth = nullptr;
    /// In a triangle, one bound of the columns is the row plus this.
    std::optional<std::int64_t> begin_offset;
    std::optional<std::int64_t> end_offset;
    Operations before;
    Operations after;
    std::vector<Total> totals;
    /// What a step takes that varies with the depth and the row, with the depth and the column, or with the cell alone.
    ir::Values row_operands;
    ir::Values column_operands;
    ir::Values cell_operands;
};

/// For a loop with independent iterations and one directly inside it. The rest of the outer body is not looked at, but
/// for the values that it gives, which must be the same if they are computed again at any time.
std::optional<Contraction> find_contraction(const ir::Function& function, const ir::Op& rows, ir::Op& columns);

/// Whether no write in `writers`, which is the nest or a part of it, changes what these Loads of the nest read.
bool are_stable(const ir::Function& function, const ir::Op& nest, const ir::Op& writers, const Operations& loads);

}  // namespace layc::passes
