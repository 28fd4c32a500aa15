#include "ir/array_memory.hpp"

#include <algorithm>

#include "ir/storage_limits.hpp"

namespace layc::ir {
namespace {

bool is_always_aligned(const Layout& layout, std::size_t stored) {
    const Placement& placement = layout.placements[stored];
    const Group& group = layout.groups[placement.group];
    std::int64_t steps = group.block_bits | placement.offset | placement.lane_stride;
    const auto& extents = layout.stored[stored].extents;
    for (std::size_t axis = 0; axis < extents.size() && group.planes == 1; ++axis) {
        if (extents[axis] > 1) steps |= placement.inner_strides[axis];
    }
    return steps % bit_size(layout.stored[stored].scalar) == 0;
}

bool lies_as_structs(const std::vector<Record>& records, const ArrayType& type) {
    const Order& order = type.layout.order();
    if (!order.is_row_major() || order.pad.value_or(0) != 0) return false;
    const Layout structs = lay_out(records, type.element, LayoutPlan{{Arrangement{}}, {}, order});
    return type.layout.is_plain() && format_table(type.layout) == format_table(structs) &&
           std::ranges::equal(type.layout.placements, structs.placements, [](const Placement& a, const Placement& b) {
               return a.offset == b.offset && a.inner_strides == b.inner_strides;
           });
}

std::vector<GroupMemory> group_needs(const std::vector<Record>& records, const Layout& layout) {
    constexpr std::int64_t word = word_bits / byte_bits;
    std::vector<GroupMemory> groups(layout.groups.size());
    if (layout.order().is_bricked()) groups.back().alignment = word;
    for (std::size_t stored = 0; stored < layout.stored.size(); ++stored) {
        const Leaf& leaf = layout.stored[stored];
        GroupMemory& group = groups[layout.placements[stored].group];
        std::int64_t alignment = is_always_aligned(layout, stored) ? byte_size(leaf.scalar) : 1;
        if (layout.placements[stored].is_bit_field) alignment = group.slack = word;
        if (const ExternalType* external = external_type(records, leaf)) alignment = external->alignment;
        group.alignment = std::max(group.alignment, alignment);
    }
    return groups;
}

}  // namespace

ArrayMemory memory_of(const std::vector<Record>& records, const ArrayType& type) {
    using Kind = Encoding::Kind;
    const Layout& layout = type.layout;
    ArrayMemory memory{.format = format_table(layout),
                       .description = to_string(layout.plan, records, type.element),
                       .leaves = std::vector<LeafMemory>(type.leaves.size()),
                       .groups = group_needs(records, layout),
                       .views_structs = lies_as_structs(records, type)};
    memory.is_plain = memory.views_structs && layout.order() == Order::dense();
    for (const Group& group : layout.groups) memory.planes += group.planes;
    for (const Layout& arena : layout.arenas) {
        for (const Group& group : arena.groups) memory.planes += group.planes;
    }
    for (std::size_t index = 0; index < layout.plan.cells.size(); ++index) {
        const Cell& cell = layout.plan.cells[index];
        const Encoding& encoding = *cell.encoding;
        const Leaf& leaf = type.leaves[cell.leaf];
        LeafMemory& facts = memory.leaves[cell.leaf];
        facts.is_real &= !leaf.limits && !leaf.tolerance && leaf.scalar != Scalar::Bool &&
                         encoding.kind == Kind::Plain && cell.key_bits == 0 && !layout.placements[index].is_bit_field;
        facts.is_aligned &= is_always_aligned(layout, index);
        facts.may_refuse |= leaf.tolerance || encoding.kind == Kind::Codec || storage_limits(leaf, encoding);
        facts.is_exact &= encoding.kind == Kind::Plain || encoding.kind == Kind::Integer;
        facts.is_narrowed |= encoding.kind == Kind::Integer && is_integer(leaf.scalar);
    }
    memory.is_zero = starts_as_zeros(type);
    return memory;
}

bool starts_as_zeros(const ArrayType& type) {
    return std::ranges::all_of(type.layout.plan.cells, [&](const Cell& cell) {
        const Encoding& encoding = *cell.encoding;
        const Leaf& leaf = type.leaves[cell.leaf];
        return leaf.list ||
               (encoding.kind != Encoding::Kind::Codec && encoding.low == 0 && encoding.offset == 0 &&
                cell.key_bits == 0 && std::ranges::all_of(leaf.defaults, [](Bits bits) { return bits == 0; }));
    });
}

const ExternalType* external_type(const std::vector<Record>& records, const Leaf& leaf) {
    return leaf.named_type && records[*leaf.named_type].external ? &*records[*leaf.named_type].external : nullptr;
}

int add_struct_array_type(Module& module, int array_type) {
    const ArrayType& type = module.array_types[array_type];
    Layout layout = lay_out(module.records, type.element, Arrangement{});
    for (Leaf& leaf : layout.stored) leaf = {leaf.path, leaf.scalar, leaf.extents};
    module.array_types.push_back({.rank = type.rank, .leaves = layout.stored, .layout = layout, .is_twin = true});
    return static_cast<int>(module.array_types.size() - 1);
}

}  // namespace layc::ir
