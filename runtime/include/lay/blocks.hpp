// An array's memory as runs of bytes: one for each group, or for each plane of a group that has several.
#ifndef LAY_BLOCKS_HPP
#define LAY_BLOCKS_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lay/array.hpp"

namespace lay::detail {

/// What compiled code assumes of a group's memory. It may read `slack` bytes past the end.
struct GroupNeeds {
    std::int64_t alignment, slack;
};

inline bool is_view(const Array& array) {
    return array.allocation != nullptr && static_cast<const Allocation*>(array.allocation)->write_back != nullptr;
}

inline void write_back(const Array& from, const Array& view) {
    static_cast<const Allocation*>(view.allocation)->write_back(from, view);
}

/// An array with all that it takes to find its bytes.
struct Region {
    const Array& array;
    const std::int64_t* format;
    std::int64_t rank;

    std::int64_t count() const { return element_count(array, rank); }
    std::int64_t positions() const { return position_count(array, rank); }
    bool is_owned() const { return array.allocation != nullptr && !is_view(array); }

    /// Calls `visit(group, plane, start, bytes)` for the whole blocks that hold the elements.
    template <class Visit>
    void for_each_run(Visit&& visit) const {
        for (std::int64_t index = 0; index < format[0] && count() > 0; ++index) {
            const Group group(format, index);
            for (std::int64_t plane = 0; plane < group.planes; ++plane) {
                visit(index, plane, array.blocks[index] + plane * group.blocks(array.capacity) * group.block_bytes,
                      group.blocks(positions()) * group.block_bytes);
            }
        }
    }

    /// The positions before this index of the first axis, if the order has slabs or the index is at either end.
    std::int64_t positions_before(std::int64_t index) const {
        if (index == array.extents[0]) return positions();
        return positions() / array.extents[0] * index;
    }

    /// Such a part of the first axis, which must start a block of every group. It has `table` for its table of blocks.
    Array window(std::int64_t first, std::int64_t length, std::byte** table) const {
        Array part = array;
        const std::int64_t skipped = positions_before(first);
        for (std::int64_t index = 0; index < format[0] && array.capacity > 0; ++index) {
            const Group group(format, index);
            table[index] = array.blocks[index] + skipped / group.block_length * group.block_bytes;
        }
        part.extents[0] = length;
        part.geometry.gaps = positions_before(length) - element_count(part, rank);
        part.blocks = table;
        part.allocation = nullptr;
        return part;
    }
};

/// The least multiple of `length` at which every group starts a block.
constexpr std::int64_t granule(const std::int64_t* format, std::int64_t length = 1) {
    for (std::int64_t index = 0; index < format[0] && length < max_array_bytes; ++index) {
        const std::int64_t step = length;
        while (length % format[1 + 3 * index] != 0 && length < max_array_bytes) length += step;
    }
    return length;
}

/// How many pairs of runs, one from each, have a byte in common.
[[gnu::noinline]] inline std::int64_t overlaps(const Region& first, const Region& second) {
    const auto address = [](const std::byte* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    std::int64_t pairs = 0;
    first.for_each_run([&](std::int64_t, std::int64_t, const std::byte* a, std::int64_t a_bytes) {
        second.for_each_run([&](std::int64_t, std::int64_t, const std::byte* b, std::int64_t b_bytes) {
            pairs += address(a) < address(b + b_bytes) && address(b) < address(a + a_bytes) ? 1 : 0;
        });
    });
    return pairs;
}

inline bool share_memory(const Region& first, const Region& second) {
    return !(first.is_owned() && second.is_owned()) && overlaps(first, second) > 0;
}

/// How many equal elements it takes, wherever they start, to fill a block of every group.
constexpr std::int64_t pattern_length(const std::int64_t* format) {
    std::int64_t longest = 1;
    for (std::int64_t index = 0; index < format[0]; ++index) {
        if (format[1 + 3 * index] > longest) longest = format[1 + 3 * index];
    }
    return 2 * longest - 1;
}

/// Given a pattern's length of equal elements from `first` on, makes all later ones equal too.
[[gnu::noinline]] inline void repeat_pattern(const Region& region, std::int64_t first) {
    region.for_each_run([&](std::int64_t index, std::int64_t, std::byte* run, std::int64_t bytes) {
        const Group group(region.format, index);
        const std::int64_t start = group.blocks(first) * group.block_bytes;
        // The piece that is copied doubles, but stays small enough for the cache.
        for (std::int64_t piece = group.block_bytes, at = start + piece; at < bytes;) {
            std::memcpy(run + at, run + start, static_cast<std::size_t>(piece < bytes - at ? piece : bytes - at));
            at += piece;
            if (piece < page) piece *= 2;
        }
    });
}

}  // namespace lay::detail

#endif
