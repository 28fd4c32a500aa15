// `let b = bodies[j]` reads only the leaves that are then used, so that is where a profile counts them.
#pragma once

#include <set>
#include <vector>

#include "ir/builder.hpp"

namespace layc::passes {

struct Move {
    ir::Builder::Position op;
    ir::Region* from = nullptr;
    /// What followed it there.
    ir::Builder::Position next;
    ir::Region* to = nullptr;
};

/// The results of the loads that copy a record out of an array. Call it before unused ones are dropped.
std::set<ir::Value> find_copied_leaves(const ir::Function& function);

/// Moves each of those loads past exits and into branches, up to its first use, unless the leaf may change.
std::vector<Move> defer_copies(ir::Function& function, const std::set<ir::Value>& copied);

void undo_moves(const std::vector<Move>& moves);

}  // namespace layc::passes
