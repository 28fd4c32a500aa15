#pragma once

#include <set>

#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// The variables that a parallel loop accumulates into. Each thread has its own, each block reduces those in a tree,
/// and the host adds the blocks' results in order. With a grid that depends on the trip count alone, so do the bits.
///
/// Large integer variables are left to atomics, whose order does not show.
class Reductions {
public:
    /// Makes the loop use the threads' own variables.
    Reductions(ir::Function& function, ir::Op& loop, const ir::Values& indices);

    bool empty() const { return reductions_.empty(); }
    /// Whether the bits depend on which thread runs which iteration.
    bool has_floats() const { return has_floats_; }
    std::set<ir::StorageId> own_variables() const;
    /// Of one thread's variables, and of one block's results.
    std::int64_t bytes() const { return bytes_; }

    void prepare(ir::Module& module, ir::Builder& host, ir::Value blocks);
    void start(ir::Builder& device) const;
    void finish(ir::Builder& device, const Thread& thread) const;
    void merge(ir::Builder& host, ir::Value blocks, std::int64_t most_blocks) const;

private:
    struct Reduction {
        ir::StorageId variable;
        ir::StorageId own;
        ir::Opcode combine;
        /// In a block's results.
        std::int64_t offset;
    };

    ir::Value results_of(ir::Builder& builder, ir::Value results, ir::Value block, const Reduction& reduction) const;

    std::vector<Reduction> reductions_;
    std::int64_t bytes_ = 0;
    bool has_floats_ = false;
    ir::StorageId results_ = ir::StorageId::None;
};

}  // namespace layc::passes::gpu
