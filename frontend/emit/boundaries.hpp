// Reads outside the extents of an array with a `boundary`, as plain arithmetic on indices. Each is a choice by the
// comparisons `0 <= index` and `index < extent`, so it vanishes wherever a pass can settle those.
#pragma once

#include <unordered_map>

#include "frontend/emit/parts.hpp"
#include "frontend/workspace.hpp"

namespace layc::frontend {

class BoundaryReads {
public:
    explicit BoundaryReads(ir::Builder& builder) : builder_(builder) {}

    /// What a read at these indices, of any integer types, gets. `name` is for errors.
    Parts element(ir::StorageId array, const std::vector<Boundary>& boundaries, const ir::Values& indices,
                  const std::string& name);

    /// Where a parallel loop reads a leaf at the index at which it writes, that index has to be inside, and is checked
    /// instead of moved. The race checker then sees one index in both accesses.
    void keep_own_reads_inside(ir::Op& loop);

private:
    using Writes = std::vector<const ir::Op*>;

    struct Origin {
        ir::Value index;
        std::string name;
    };

    ir::Value moved_inside(Boundary boundary, ir::Value index, ir::Value extent);

    /// The index as the source has it, before a boundary moved it.
    ir::Value unmoved(ir::Value index) const;
    /// For reads in whose iteration a write at the same index is certain. `writes` are those around the region.
    void follow_certain_writes(ir::Region& region, const Writes& writes);
    /// For leaves of which every access has the loop's variable on one axis.
    void follow_loop_variable(ir::Op& loop);
    void check_instead(ir::Region& region, ir::Builder::Position read, std::size_t axis, Location location,
                       const std::string& reason);

    ir::Builder& builder_;
    /// Of each index that a boundary has moved.
    std::unordered_map<ir::Value, Origin> origins_;
};

}  // namespace layc::frontend
