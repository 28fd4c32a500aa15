#include "ir/layout.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace layc::ir {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

bool is_hardware_width(int bits) { return bits >= byte_bits && std::has_single_bit(static_cast<unsigned>(bits)); }

std::vector<std::int64_t> row_major_strides(const std::vector<std::int64_t>& extents, std::int64_t innermost) {
    std::vector<std::int64_t> strides(extents.size());
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        strides[axis] = innermost;
        innermost *= extents[axis];
    }
    return strides;
}

/// Indices of stored leaves.
using Members = std::vector<std::size_t>;

/// The extern type whose words a stored leaf is, or null. Files and the interpreter have no records, and plain words.
const ExternalType* external_of(const std::vector<Record>& records, const Leaf& leaf) {
    if (!leaf.named_type || records.empty() || !records[*leaf.named_type].external) return nullptr;
    return &*records[*leaf.named_type].external;
}

/// Lays out a group as a C compiler does a struct that has only these members.
class StructBuilder {
public:
    StructBuilder(const std::vector<Record>& records, Layout& layout, const Members& members, bool is_packed)
        : records_(records), layout_(layout), is_packed_(is_packed) {
        for (const std::size_t member : members) {
            if (member >= layout.plan.cells.size()) continue;
            const Cell& cell = layout.plan.cells[member];
            cell.slot ? single_slots_.push_back(member) : void(whole_leaves_[cell.leaf] = member);
        }
    }

    /// Returns its size.
    std::int64_t build(const DataType& element) {
        Part whole;
        append(whole, part_for(element));
        for (const std::size_t member : single_slots_) append(whole, scalar_part(member));
        return whole.members.empty() ? byte_bits : round_up(whole.size, whole.alignment);
    }

private:
    struct Part {
        std::int64_t size = 0;
        std::int64_t alignment = 1;
        Members members;
        bool is_bit_field = false;
    };

    Part scalar_part(std::size_t member) const {
        const int bits = layout_.placements[member].bits;
        return {bits, is_packed_ ? 1 : bit_size(integer_of(bits, false)), {member}, !is_hardware_width(bits)};
    }

    void append(Part& whole, const Part& part) {
        const bool stays_in_unit = part.is_bit_field && whole.size % part.alignment + part.size <= part.alignment;
        if (!stays_in_unit) whole.size = round_up(whole.size, part.alignment);
        for (const std::size_t member : part.members) layout_.placements[member].offset += whole.size;
        whole.members.insert(whole.members.end(), part.members.begin(), part.members.end());
        whole.size += part.size;
        whole.alignment = std::max(whole.alignment, part.alignment);
    }

    Part list_part(const Record& record) {
        const ListLayout& list = layout_.lists[next_list_++];
        Part part;
        if (list.arena && whole_leaves_.contains(next_leaf_)) append(part, scalar_part(list.spill));
        append(part, part_for(record.fields[0].type));
        DataType items = record.fields[1].type;
        items.extents[0] = list.inline_slots;
        append(part, part_for(items));
        part.size = round_up(part.size, part.alignment);
        return part;
    }

    Part part_for(const DataType& type) {
        Part part;
        if (type.record && records_[*type.record].list_bound) {
            part = list_part(records_[*type.record]);
        } else if (type.record) {
            const std::vector<Field>& fields = records_[*type.record].fields;
            for (const Field& field : fields) append(part, part_for(field.type));
            // Host code holds references to extern values, so even `aos packed` aligns them.
            if (const auto& external = records_[*type.record].external; external && !part.members.empty())
                part.alignment = external->alignment * byte_bits;
            part.size = fields.empty() ? byte_bits : round_up(part.size, part.alignment);
        } else if (const auto found = whole_leaves_.find(next_leaf_++); found != whole_leaves_.end()) {
            part = scalar_part(found->second);
        }
        const auto strides = row_major_strides(type.extents, part.size);
        for (const std::size_t member : part.members) {
            std::vector<std::int64_t>& inner = layout_.placements[member].inner_strides;
            inner.insert(inner.begin(), strides.begin(), strides.end());
        }
        part.size *= product(type.extents);
        part.is_bit_field &= type.extents.empty();
        return part;
    }

    const std::vector<Record>& records_;
    Layout& layout_;
    bool is_packed_;
    std::map<int, std::size_t> whole_leaves_;
    Members single_slots_;
    int next_leaf_ = 0;
    std::size_t next_list_ = 0;
};

std::optional<Slots> slots_of(const Layout& layout, std::size_t member) {
    return member < layout.plan.cells.size() ? layout.plan.cells[member].slots : std::nullopt;
}

/// Makes each slot of each member a run of `block_length` codes or extern values, or a whole member one run of all its
/// slots. Returns the size of the block.
std::int64_t place_runs(const std::vector<Record>& records, Layout& layout, Members members, std::int64_t block_length,
                        bool widest_first) {
    const auto alignment_of = [&](std::size_t member) {
        if (const auto* external = external_of(records, layout.stored[member]))
            return static_cast<int>(external->alignment) * byte_bits;
        const int bits = layout.placements[member].bits;
        return is_hardware_width(bits) ? bits : block_length > 1 ? byte_bits : 1;
    };
    if (widest_first) std::ranges::stable_sort(members, std::greater(), alignment_of);
    std::int64_t size = 0;
    int alignment = byte_bits;
    for (const std::size_t member : members) {
        Placement& placement = layout.placements[member];
        const ExternalType* external = external_of(records, layout.stored[member]);
        std::vector<std::int64_t> extents = layout.stored[member].extents;
        if (external != nullptr) extents.pop_back();
        placement.offset = round_up(size, alignment_of(member));
        const std::int64_t slot_bits = external != nullptr ? external->size * byte_bits : placement.bits;
        const bool is_whole = slots_of(layout, member) == Slots::Whole;
        placement.lane_stride = slot_bits * (is_whole ? product(extents) : 1);
        placement.inner_strides = row_major_strides(extents, slot_bits * (is_whole ? 1 : block_length));
        if (external != nullptr) placement.inner_strides.push_back(placement.bits);
        size = placement.offset + slot_bits * block_length * product(extents);
        alignment = std::max(alignment, alignment_of(member));
    }
    return std::max<std::int64_t>(round_up(size, alignment), byte_bits);
}

void add_group(Layout& layout, Group group, const Members& members) {
    const auto is_odd = [](std::int64_t bits) { return bits % byte_bits != 0; };
    for (const std::size_t member : members) {
        Placement& placement = layout.placements[member];
        placement.group = static_cast<int>(layout.groups.size());
        placement.is_bit_field =
            !is_hardware_width(placement.bits) || is_odd(placement.offset) || is_odd(group.block_bits);
        for (std::size_t axis = 0; axis < placement.inner_strides.size() && group.planes == 1; ++axis) {
            placement.is_bit_field |= layout.stored[member].extents[axis] > 1 && is_odd(placement.inner_strides[axis]);
        }
        if (!placement.is_bit_field) continue;
        group.has_bit_fields = true;
        Leaf& stored = layout.stored[member];
        stored.scalar = placement.bits > 32 ? Scalar::U64 : Scalar::U32;
        stored.limits.reset();
    }
    layout.groups.push_back(group);
}

void add_planes(Layout& layout, std::size_t member) {
    layout.placements[member].inner_strides = row_major_strides(layout.stored[member].extents, 1);
    add_group(layout, {1, layout.placements[member].bits, layout.stored[member].slot_count()}, {member});
}

/// Gives a member memory of its own.
void add_alone(const std::vector<Record>& records, Layout& layout, std::size_t member) {
    const Leaf& leaf = layout.stored[member];
    const bool is_whole = slots_of(layout, member) == Slots::Whole && leaf.slot_count() > 1;
    if (leaf.slot_count() == 0 || (!is_whole && external_of(records, leaf) == nullptr))
        return add_planes(layout, member);
    add_group(layout, {1, place_runs(records, layout, {member}, 1, false)}, {member});
}

/// Returns the indices of the keys.
Members add_stored_leaves(Layout& layout, const std::vector<Leaf>& leaves) {
    for (const Cell& cell : layout.plan.cells) {
        const Leaf& leaf = leaves[cell.leaf];
        const bool is_plain = cell.encoding->kind == Encoding::Kind::Plain;
        layout.stored.push_back({.path = leaf.path,
                                 .scalar = cell.encoding->code_for(leaf.scalar),
                                 .extents = cell.slot ? std::vector<std::int64_t>{} : leaf.extents,
                                 .limits = is_plain ? leaf.limits : std::nullopt,
                                 .named_type = is_plain ? leaf.named_type : std::nullopt,
                                 .list = leaf.list});
        if (leaf.is_item()) layout.stored.back().extents[leaf.list->axis] = *cell.inline_slots;
        layout.placements.push_back({.bits = cell.encoding->bits_for(leaf.scalar)});
    }
    Members keys;
    for (std::size_t index = 0; index < layout.plan.cells.size(); ++index) {
        const int bits = layout.plan.cells[index].key_bits;
        if (bits == 0) continue;
        keys.push_back(layout.stored.size());
        Leaf key{layout.stored[index].path + ".key", integer_of(bits, false), layout.stored[index].extents};
        key.list = layout.stored[index].list;
        if (key.list) key.list->distance += static_cast<int>(layout.stored.size() - index);
        layout.stored.push_back(std::move(key));
        layout.placements.push_back({.bits = bits});
    }
    return keys;
}

/// Completes what the plan says of lists.
void settle_lists(LayoutPlan& plan, const std::vector<Leaf>& leaves) {
    std::int64_t inline_slots = 0;
    for (auto cell = plan.cells.begin(); cell != plan.cells.end(); ++cell) {
        const Leaf& leaf = leaves[cell->leaf];
        if (leaf.is_length()) {
            inline_slots = std::min(cell[1].inline_slots.value_or(0), leaf.list->bound);
            *cell = {.leaf = cell->leaf, .group = cell[1].group, .encoding = Encoding{}};
        }
        if (leaf.list) cell->inline_slots = inline_slots;
    }
}

void add_lists(Layout& layout) {
    int arenas = 0;
    for (int length = 0; length < std::ssize(layout.plan.cells); ++length) {
        const Leaf leaf = layout.stored[length];
        if (!leaf.is_length()) continue;
        ListLayout& list = layout.lists.emplace_back(
            ListLayout{length, item_leaves(layout.stored, length), *layout.plan.cells[length].inline_slots});
        if (list.inline_slots == leaf.list->bound) continue;
        list.arena = arenas++;
        list.spill = static_cast<int>(layout.stored.size());
        layout.stored.push_back({leaf.path + ".spill", Scalar::U64, leaf.extents});
        layout.placements.push_back({.bits = word_bits});
    }
}

void add_groups(const std::vector<Record>& records, const DataType& element, Layout& layout, Arrangement arrangement,
                Members members) {
    using Kind = Arrangement::Kind;
    const auto stays = [&](std::size_t member) {
        return arrangement.kind == Kind::Aosoa ||
               (arrangement.kind != Kind::Soa && slots_of(layout, member) != Slots::Split);
    };
    const auto alone = std::ranges::stable_partition(members, stays);
    const Members together(members.begin(), alone.begin());
    if (!together.empty() || members.empty()) {
        const bool is_struct = arrangement.kind == Kind::Aos || arrangement.kind == Kind::AosPacked;
        const std::int64_t bits =
            is_struct
                ? StructBuilder(records, layout, together, arrangement.kind == Kind::AosPacked).build(element)
                : place_runs(records, layout, together, arrangement.block_length, arrangement.kind == Kind::AosSorted);
        add_group(layout, {arrangement.block_length, bits}, together);
    }
    for (const std::size_t member : alone) add_alone(records, layout, member);
}

Layout lay_out_leaves(const std::vector<Record>& records, const DataType& element, const std::vector<Leaf>& leaves,
                      const LayoutPlan& plan);

/// Items stay together in it if they are together in the element.
Layout lay_out_arena(const std::vector<Record>& records, const Layout& layout, const ListLayout& list) {
    std::vector<Leaf> leaves;
    for (const int item : list.items) {
        Leaf& leaf = leaves.emplace_back(layout.stored[item]);
        if (layout.placements[item].is_bit_field) leaf.scalar = integer_of(layout.placements[item].bits, false);
        leaf.extents.erase(leaf.extents.begin(), leaf.extents.begin() + leaf.list->axis + 1);
        leaf.list.reset();
    }
    const Arrangement::Kind kind = layout.plan.groups[*layout.plan.cells[list.length].group].kind;
    const bool is_apart = kind == Arrangement::Kind::Soa || kind == Arrangement::Kind::Aosoa;
    const Arrangement arrangement{is_apart ? Arrangement::Kind::Soa : Arrangement::Kind::AosSorted};
    return lay_out_leaves(records, {}, leaves, LayoutPlan::uniform(leaves.size(), arrangement));
}

Layout lay_out_leaves(const std::vector<Record>& records, const DataType& element, const std::vector<Leaf>& leaves,
                      const LayoutPlan& plan) {
    Layout layout{plan.completed(leaves.size())};
    settle_lists(layout.plan, leaves);
    const Members keys = add_stored_leaves(layout, leaves);
    add_lists(layout);
    std::vector<Members> by_group(layout.plan.groups.size());
    for (std::size_t cell = 0; cell < layout.plan.cells.size(); ++cell)
        by_group[*layout.plan.cells[cell].group].push_back(cell);
    for (const ListLayout& list : layout.lists) {
        if (list.arena) by_group[*layout.plan.cells[list.length].group].push_back(list.spill);
    }
    for (std::size_t group = 0; group < by_group.size(); ++group) {
        if (!by_group[group].empty() || leaves.empty())
            add_groups(records, element, layout, layout.plan.groups[group], by_group[group]);
    }
    for (const std::size_t key : keys) add_planes(layout, key);
    if (layout.order().is_bricked()) layout.groups.push_back({layout.order().brick_positions(), word_bits});
    for (const ListLayout& list : layout.lists) {
        if (list.arena) layout.arenas.push_back(lay_out_arena(records, layout, list));
    }
    return layout;
}

/// The fewest elements, a power of two, that fill cache lines and blocks in every group, as far as that pays.
std::int64_t cache_line_length(const Layout& layout) {
    constexpr std::int64_t cache_line_bits = 512;
    constexpr std::int64_t longest = 64;
    std::int64_t length = 1;
    for (const Group& group : layout.groups) {
        const std::int64_t blocks = cache_line_bits / std::gcd(cache_line_bits, group.block_bits);
        length = std::max(length, std::gcd(longest, blocks * group.block_length));
    }
    return length;
}

/// What the runtime's lay::detail::Order reads.
std::vector<Bits> order_numbers(const Layout& layout) {
    enum Code : Bits { dense, padded, self_padding, tiled, morton, user, bricks };
    constexpr int most_axes = 4;
    const Order& order = layout.order();
    if (order == Order::dense()) return {dense};
    const Code code = order.is_strided()                  ? (order.pad ? padded : self_padding)
                      : order.kind == Order::Kind::Morton ? morton
                      : order.kind == Order::Kind::User   ? user
                      : order.is_bricked()                ? bricks
                                                          : tiled;
    const std::int64_t padding =
        order.is_bricked() ? order.brick_positions() : order.pad.value_or(cache_line_length(layout));
    std::vector<Bits> numbers{code, static_cast<Bits>(padding)};
    for (int level = 0; level < most_axes; ++level)
        numbers.push_back(level < std::ssize(order.axes) ? order.axes[level] : level);
    for (int axis = 0; axis < most_axes && (code == tiled || code == bricks); ++axis) {
        const bool is_padded =
            axis < std::ssize(order.tile) && (code == bricks || order.tile[axis] <= Order::max_padded_tile);
        numbers.push_back(is_padded ? order.tile[axis] : 1);
    }
    return numbers;
}

}  // namespace

const Order& Layout::order() const {
    static const Order dense = Order::dense();
    return plan.order ? *plan.order : dense;
}

std::int64_t Group::blocks_per_unit() const {
    if (!has_bit_fields) return 1;
    return block_length == 1 ? word_bits : word_bits / std::gcd(word_bits, block_bits);
}

bool Layout::may_straddle_words(int stored_leaf) const {
    const Placement& placement = placements[stored_leaf];
    const Group& group = groups[placement.group];
    std::int64_t period = std::gcd(std::gcd(word_bits, group.block_bits), placement.lane_stride);
    if (group.planes == 1) {
        for (const std::int64_t stride : placement.inner_strides) period = std::gcd(period, stride);
    }
    return placement.is_bit_field && placement.offset % period + placement.bits > period;
}

double Layout::bytes_per_element() const {
    double bits = 0;
    for (const Group& group : groups) {
        bits += static_cast<double>(group.block_bits * group.planes) / static_cast<double>(group.block_length);
    }
    return bits / byte_bits;
}

bool Layout::is_plain() const {
    return lists.empty() && std::ranges::all_of(plan.cells, [](const Cell& cell) {
               return !cell.slot && cell.key_bits == 0 && cell.encoding->kind == Encoding::Kind::Plain;
           });
}

Layout lay_out(const std::vector<Record>& records, const Field& element, const LayoutPlan& plan) {
    return lay_out_leaves(records, element.type, leaves_of(records, element), plan);
}

Layout lay_out(const std::vector<Record>& records, const Field& element, Arrangement arrangement) {
    return lay_out(records, element, LayoutPlan{{arrangement}, {}});
}

Layout lay_out_columns(std::vector<Leaf> leaves) {
    for (Leaf& leaf : leaves) leaf.list.reset();
    return lay_out_leaves({}, {}, leaves, LayoutPlan::uniform(leaves.size(), {Arrangement::Kind::Soa}));
}

std::vector<Bits> format_table(const Layout& layout) {
    std::vector<Bits> table{layout.groups.size()};
    for (const Group& group : layout.groups) {
        const std::int64_t blocks = group.blocks_per_unit();
        for (const std::int64_t number :
             {group.block_length * blocks, group.block_bits * blocks / byte_bits, group.planes}) {
            table.push_back(number);
        }
    }
    for (const Bits number : order_numbers(layout)) table.push_back(number);
    return table;
}

}  // namespace layc::ir
