#pragma once

#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// Pushes in any loop, for which StagedPushes may not serve. A thread cannot make one grow, so a first launch counts
/// each iteration's pushes and the host makes room. In the second, where each block takes one run of iterations, a scan
/// of the counts tells each where its elements go.
class Pushes {
public:
    /// Inserts the first launch, on this grid, and makes the loop store where it pushed.
    Pushes(ir::Module& module, ir::Builder& host, ir::Op& loop, const Grid& grid, std::int64_t most_blocks);

    /// The second launch's work.
    void run_loop(ir::Builder& device, const Thread& thread) const;

private:
    struct Target {
        ir::StorageId array;
        /// For each iteration, and for each block.
        ir::StorageId counts;
        ir::StorageId totals;
        /// A thread's variable: the index of its next element.
        ir::StorageId cursor;
        ir::Value old_length;
    };

    void count(ir::Module& module, ir::Builder& host, const Grid& grid) const;
    void advance_cursors(const ir::Builder& host, ir::Region& region) const;
    void for_each_round(ir::Builder& device, const Thread& thread,
                        const std::function<void(ir::Value item, ir::Value exists)>& body) const;

    const ir::Op& loop_;
    std::vector<Target> targets_;
    /// The iterations of one block.
    ir::Value span_;
    bool only_pushes_ = true;
};

}  // namespace layc::passes::gpu
