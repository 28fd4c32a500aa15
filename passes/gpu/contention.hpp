#pragma once

#include "analysis/effects.hpp"
#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// The places in arrays that several iterations of a parallel loop may write. Their stores and accumulations become
/// atomic. Where an accumulated array turns out to be small, each block gathers its part in shared memory first.
class Contention {
public:
    /// Rewrites the loop, but for its stores to arrays that it pushed to.
    Contention(ir::Builder& host, ir::Op& loop, const ir::Values& indices, const std::set<ir::StorageId>& pushed);

    bool has_histograms() const { return !histograms_.empty(); }
    /// A multiple of 16.
    ir::Value shared_bytes() const { return shared_bytes_; }

    void start(ir::Builder& device, const Thread& thread) const;
    void finish(ir::Builder& device, const Thread& thread) const;

private:
    struct Histogram {
        ir::StorageId array;
        int leaf;
        ir::Opcode combine;
        ir::Scalar scalar;
        /// The array's, and then the leaf's.
        ir::Values extents;
        /// In shared memory; none if the array is too large.
        ir::Value bins;
        ir::Value offset;

        ir::Value address(ir::Builder& device, ir::Value bin) const;
    };

    void add_histogram(ir::Builder& host, const ir::Op& access, ir::Value trips);
    void make_atomic(const ir::Builder& host, ir::Region& region) const;
    void write_atomically(ir::Builder& device, const ir::Op& access) const;

    std::set<analysis::Place> contended_;
    std::vector<Histogram> histograms_;
    ir::Value shared_bytes_;
};

}  // namespace layc::passes::gpu
