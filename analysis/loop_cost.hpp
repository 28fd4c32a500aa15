// Rough costs of running code, in units of one simple instruction.
#pragma once

#include "analysis/lane_shapes.hpp"
#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::analysis {

/// Whether a register of adjacent bit fields moves at once: it fills whole bytes, or fits a 32-bit word.
bool is_run_of_bits(int bits, int lanes);

/// The loop's trip count if it is constant, and otherwise a profile's mean or a guess.
double expected_trips(const ir::Function& function, const ir::Op& loop);

/// A guess at how often one of the operation's regions runs each time that the operation does.
double expected_runs(const ir::Function& function, const ir::Op& op, const ir::Region& region);

/// Of one operation on scalars, without its regions.
double scalar_cost(const ir::Function& function, const ir::Op& op);
/// Of one run of the region on scalars.
double scalar_cost(const ir::Function& function, const ir::Region& region);

struct VectorCost {
    /// Of one iteration's share of the work.
    double cost = 0;
    /// Accesses whose lanes are not side by side in memory.
    int scattered_accesses = 0;
    /// What an iteration on scalars loses to mispredicted branches that lanes do not have.
    double saved = 0;
};

/// Of the For's body when its iterations fill the machine's lanes.
VectorCost vector_cost(const ir::Module& module, const ir::Function& function, const ir::Op& loop,
                       const LaneShapes& shapes, const ir::Machine& machine);

}  // namespace layc::analysis
