#include "ir/layout.hpp"

#include <algorithm>
#include <numeric>

namespace layc::ir {
namespace {

using Kind = Arrangement::Kind;

std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

std::vector<std::int64_t> row_major_strides(const std::vector<std::int64_t>& extents, std::int64_t innermost) {
    std::vector<std::int64_t> strides(extents.size());
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        strides[axis] = innermost;
        innermost *= extents[axis];
    }
    return strides;
}

struct Struct {
    std::int64_t size = 0;
    std::int64_t alignment = 1;
    std::vector<Placement> placements;
};

/// What a C compiler makes of the type.
Struct c_struct(const std::vector<Record>& records, const DataType& type, bool packed) {
    Struct whole;
    if (!type.record) whole = {byte_size(type.scalar), packed ? 1 : byte_size(type.scalar), {Placement{}}};
    if (type.record) {
        for (const Field& field : records[*type.record].fields) {
            Struct member = c_struct(records, field.type, packed);
            whole.size = round_up(whole.size, member.alignment);
            for (Placement& placement : member.placements) {
                placement.offset += whole.size;
                whole.placements.push_back(std::move(placement));
            }
            whole.size += member.size;
            whole.alignment = std::max(whole.alignment, member.alignment);
        }
        whole.size = round_up(std::max<std::int64_t>(whole.size, 1), whole.alignment);
    }
    const auto strides = row_major_strides(type.extents, whole.size);
    for (Placement& placement : whole.placements) {
        placement.inner_strides.insert(placement.inner_strides.begin(), strides.begin(), strides.end());
    }
    whole.size *= product(type.extents);
    return whole;
}

/// One group in which each slot of each leaf is a run of `block_length` scalars.
Struct blocks(const std::vector<Leaf>& leaves, std::int64_t block_length, bool widest_first) {
    std::vector<std::size_t> order(leaves.size());
    std::iota(order.begin(), order.end(), 0);
    if (widest_first) {
        std::stable_sort(order.begin(), order.end(),
                         [&](auto a, auto b) { return byte_size(leaves[a].scalar) > byte_size(leaves[b].scalar); });
    }
    Struct block{0, 1, std::vector<Placement>(leaves.size())};
    for (const std::size_t index : order) {
        const Leaf& leaf = leaves[index];
        const std::int64_t size = byte_size(leaf.scalar);
        block.size = round_up(block.size, size);
        block.placements[index] = {0, block.size, size, row_major_strides(leaf.extents, size * block_length)};
        block.size += size * block_length * leaf.slot_count();
        block.alignment = std::max(block.alignment, size);
    }
    block.size = round_up(block.size, block.alignment);
    return block;
}

}  // namespace

std::string to_string(const Arrangement& arrangement) {
    switch (arrangement.kind) {
        case Kind::Aos: return "aos";
        case Kind::AosPacked: return "aos packed";
        case Kind::AosSorted: return "aos sorted";
        case Kind::Soa: return "soa";
        case Kind::Aosoa: break;
    }
    return "aosoa(" + std::to_string(arrangement.block_length) + ")";
}

double Layout::bytes_per_element() const {
    double bytes = 0;
    for (const Group& group : groups) {
        bytes += static_cast<double>(group.block_bytes * group.planes) / static_cast<double>(group.block_length);
    }
    return bytes;
}

Layout lay_out(const std::vector<Record>& records, const Field& element, Arrangement arrangement) {
    const std::vector<Leaf> leaves = leaves_of(records, element);
    Layout layout{arrangement, {}, {}};
    if (arrangement.kind == Kind::Soa) {
        for (const Leaf& leaf : leaves) {
            const int group = static_cast<int>(layout.groups.size());
            layout.placements.push_back({group, 0, 0, row_major_strides(leaf.extents, 1)});
            layout.groups.push_back({1, byte_size(leaf.scalar), leaf.slot_count()});
        }
        return layout;
    }
    const std::int64_t block_length = arrangement.kind == Kind::Aosoa ? arrangement.block_length : 1;
    Struct block = arrangement.kind == Kind::Aos || arrangement.kind == Kind::AosPacked
                       ? c_struct(records, element.type, arrangement.kind == Kind::AosPacked)
                       : blocks(leaves, block_length, arrangement.kind == Kind::AosSorted);
    layout.groups.push_back({block_length, block.size, 1});
    layout.placements = std::move(block.placements);
    return layout;
}

std::vector<Bits> format_table(const Layout& layout) {
    std::vector<Bits> table{layout.groups.size()};
    for (const Group& group : layout.groups) {
        for (const std::int64_t number : {group.block_length, group.block_bytes, group.planes}) table.push_back(number);
    }
    return table;
}

}  // namespace layc::ir
