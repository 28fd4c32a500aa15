// A layout as numbers: where every code lies, to the bit.
#pragma once

#include <vector>

#include "ir/layout_plan.hpp"

namespace layc::ir {

inline constexpr int byte_bits = 8;
inline constexpr int word_bits = 64;

/// Codes that share memory: `planes` runs, one after another, each of enough blocks for the array's capacity.
struct Group {
    std::int64_t block_length = 1;
    std::int64_t block_bits = 0;
    /// More than one only for a fixed array under `soa`, where each slot is a plane.
    std::int64_t planes = 1;
    /// Such a group is read and written in aligned 64-bit words.
    bool has_bit_fields = false;

    /// Memory comes in units of this many blocks, which with bit fields hold whole words and whole vectors.
    std::int64_t blocks_per_unit() const;
};

/// Where a stored leaf is in its group. For the element at position p, in bits:
///
///     p / block_length * block_bits + offset + p % block_length * lane_stride + sum(inner[k] * inner_strides[k])
///
/// In a group with planes, inner strides count planes instead.
struct Placement {
    int group = 0;
    std::int64_t offset = 0;
    std::int64_t lane_stride = 0;
    std::vector<std::int64_t> inner_strides;
    int bits = 0;
    /// It has no address, being of an odd width or not on a byte's boundary.
    bool is_bit_field = false;
};

/// Where a list is. The numbers are those of stored leaves.
struct ListLayout {
    int length = 0;
    /// Their slot extent is `inline_slots`.
    std::vector<int> items;
    std::int64_t inline_slots = 0;
    /// Unless all slots are inline: the index of its arena, and a u64 that tells where in that the other slots are.
    std::optional<int> arena;
    int spill = 0;
};

struct Layout {
    /// Complete.
    LayoutPlan plan;
    /// With bricks the last is their table, which has no leaves. For each brick in row-major order it holds an i64: how
    /// many positions later than that the brick lies in memory. So fresh memory, being zero, is a valid table.
    std::vector<Group> groups;
    /// What memory holds: the code of each cell, the key of each sliced one, and the spill word of each list with an
    /// arena. A bit field is a u32 or u64.
    std::vector<Leaf> stored;
    /// One for each stored leaf.
    std::vector<Placement> placements;
    std::vector<ListLayout> lists;
    /// Arrays of rank 1, whose stored leaves are a list's `items` without its slot, and never bit fields. An array's
    /// descriptor is followed by one for each of its arenas.
    std::vector<Layout> arenas;

    /// Dense row-major if the plan has none.
    const Order& order() const;
    /// With the padding inside elements and blocks, and without arenas.
    double bytes_per_element() const;
    /// Whether the stored leaves are just the declared ones.
    bool is_plain() const;
    bool may_straddle_words(int stored_leaf) const;
};

Layout lay_out(const std::vector<Record>& records, const Field& element, const LayoutPlan& plan);
Layout lay_out(const std::vector<Record>& records, const Field& element, Arrangement arrangement);
/// A plane for each slot of each leaf, as files and the interpreter have them.
Layout lay_out_columns(std::vector<Leaf> leaves);

/// The layout as the runtime's allocator wants it: the group count, each group's three numbers, and the order.
std::vector<Bits> format_table(const Layout& layout);

}  // namespace layc::ir
