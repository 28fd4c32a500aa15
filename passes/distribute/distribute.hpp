#pragma once

#include "ir/distribution.hpp"
#include "ir/module.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes {

inline constexpr std::string_view distribution_pass = "distribute";

struct RankOptions {
    /// With 0 the runtime chooses.
    std::int64_t ghost_depth = 0;
    /// As the interpreter has its arrays, whatever their layouts.
    bool lies_as_columns = false;
    bool is_for_gpu = false;
    /// Also the named array types that no kernel uses.
    bool takes_all_types = false;
};

/// Gives row-major order to arrays with one of the user's, whose functions need not suit the extents of a rank's part.
void drop_user_orders(ir::Module& module);

/// Makes every kernel one that all MPI ranks run together. Call it between choose_layouts and settle_storage.
///
/// A kernel's arrays keep only their global extents. Each parallel nest asks the runtime for ordinary arrays that hold
/// this rank's part, and tells it which leaves it uses how far from its own element. The runtime knows what is stale,
/// and exchanges that. So no later pass and no back end knows of MPI.
ir::Distribution distribute_kernels(ir::Module& module, const RankOptions& options, Diagnostics& diagnostics);

}  // namespace layc::passes
