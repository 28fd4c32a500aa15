// Which levels of a parallel nest the ranks share out, and what that makes of each access.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/effects.hpp"
#include "passes/distribute/index_forms.hpp"
#include "passes/distribute/requests.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes::distribute {

/// An iteration runs on the rank that owns index `scale * i + anchor` of the arrays' axes.
struct SplitLevel {
    ir::Op* loop = nullptr;
    std::int64_t scale = 1;
    Sum anchor;
};

/// An access to the rank's own elements or its ghosts.
struct NearAccess {
    ir::Op* op = nullptr;
    /// For each split level.
    std::vector<IndexForm> forms;
};

struct ArrayUse {
    /// For each split level.
    std::vector<int> axes;
    std::vector<NearAccess> accesses;
    /// LeafFlags by tracked leaf.
    std::map<int, std::int64_t> leaves;
};

struct NestPlan {
    /// Without uses there is one, whose iterations are dealt out evenly.
    std::vector<SplitLevel> levels;
    std::map<ir::StorageId, ArrayUse> uses;
    /// All other reads.
    std::map<ir::StorageId, std::vector<ir::Op*>> gathered;
    /// The leaves of arrays, and the variables, that all ranks accumulate into.
    std::map<analysis::Place, ir::Opcode> accumulated;
    /// The variables whose slots belong to iterations.
    std::set<ir::StorageId> owned_variables;
    std::set<ir::StorageId> appended;
    /// LoopFlags.
    std::int64_t flags = 0;
};

/// How far from the iteration's own element, if that is constant.
std::optional<std::int64_t> constant_reach(const IndexForm& form, const SplitLevel& level);

/// Reports writes that no rank can own, and warns of reads that make them gather. Unless it `trusts_claims`, reads
/// across a border are gathered too.
NestPlan plan_nest(const ir::Module& module, const ir::Function& function, const RankArrays& arrays, ir::Op& nest,
                   bool trusts_claims, Diagnostics& diagnostics);

}  // namespace layc::passes::distribute
