#include "ir/array_memory.hpp"

namespace layc::ir {

ArrayMemory memory_of(const std::vector<Record>& records, const ArrayType& type) {
    ArrayMemory memory{format_table(type.layout), to_string(type.layout.plan, records, type.element), {}};
    for (std::size_t leaf = 0; leaf < type.leaves.size(); ++leaf) {
        const Placement& placement = type.layout.placements.at(leaf);
        const Group& group = type.layout.groups[placement.group];
        std::int64_t steps = group.block_bits | placement.offset | placement.lane_stride;
        if (group.planes == 1) {
            const auto& extents = type.leaves[leaf].extents;
            for (std::size_t axis = 0; axis < extents.size(); ++axis) {
                if (extents[axis] > 1) steps |= placement.inner_strides[axis];
            }
        }
        memory.is_aligned.push_back(steps % bit_size(type.leaves[leaf].scalar) == 0);
    }
    return memory;
}

}  // namespace layc::ir
