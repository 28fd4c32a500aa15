// Makes an array of memory that the user owns, once it is known to be all that compiled code assumes.
#ifndef LAY_PLACING_HPP
#define LAY_PLACING_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <type_traits>

#include "lay/blocks.hpp"
#include "lay/error.hpp"

namespace lay {

/// One of the user's blocks of memory: a std::vector, a span or a C array, or `{pointer, bytes}`.
template <class Byte>
struct Block {
    std::span<Byte> bytes;
    /// 1 where the memory has no type.
    std::int64_t item_size = 1;

    Block(std::conditional_t<std::is_const_v<Byte>, const void*, void*> start, std::size_t size)
        : bytes(static_cast<Byte*>(start), size) {}

    template <class Range>
        requires std::ranges::contiguous_range<Range> && std::ranges::borrowed_range<Range>
    Block(Range&& range) : Block(std::data(range), std::size(range) * sizeof(*std::data(range))) {
        item_size = sizeof(*std::data(range));
    }

    template <class Writable>
        requires std::is_same_v<const Writable, Byte>
    Block(const Block<Writable>& writable) : bytes(writable.bytes), item_size(writable.item_size) {}
};

namespace detail {

/// An array that owns just its table of blocks, which is left to fill.
inline Array borrow(const std::int64_t* format, WriteBack write_back) {
    const std::size_t bytes = sizeof(Allocation) + static_cast<std::size_t>(format[0]) * sizeof(std::byte*);
    auto* allocation = static_cast<Allocation*>(std::calloc(bytes, 1));
    check_memory(allocation != nullptr);
    *allocation = {{}, bytes, nullptr, write_back};
    return {{}, 0, reinterpret_cast<std::byte**>(allocation + 1), allocation, {}};
}

/// An array with just its extents and geometry. The numbers are as `measure` takes them.
inline Array shape_of_view(const std::int64_t* format, const std::int64_t* numbers, std::int64_t rank) {
    Array shape;
    for (std::int64_t axis = 0; axis < rank; ++axis) shape.extents[axis] = numbers[axis];
    bool fits = measure(shape.geometry, Order(format), numbers, rank);
    for (std::int64_t group = 0; group < format[0]; ++group)
        fits = fits && group_span({format, group}, position_count(shape, rank)) >= 0;
    if (!fits) fail("error: the extents of a view are too large");
    return shape;
}

inline void check_block(const std::byte* start, std::size_t size, std::int64_t number, GroupNeeds needs,
                        std::int64_t bytes) {
    if (size < static_cast<std::size_t>(bytes)) {
        fail("error: block %i of a view has %i bytes, but needs %i", number, static_cast<std::int64_t>(size), bytes);
    }
    if (reinterpret_cast<std::uintptr_t>(start) % static_cast<std::uintptr_t>(needs.alignment) != 0) {
        fail("error: block %i of a view must be aligned to %i bytes", number, needs.alignment);
    }
}

/// Points the array, which has its extents, at one of the blocks for each run.
template <class Given>
LAY_OUT_OF_LINE void place_in_blocks(Array& array, const std::int64_t* format, const GroupNeeds* needs,
                                     std::int64_t rank, const Given* blocks) {
    const Region region{array, format, rank};
    if (region.count() == 0) return;
    const auto block_at = [&](std::int64_t number) { return Block<const std::byte>(blocks[number]); };
    const auto address_of = [&](std::int64_t number) {
        return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(block_at(number).bytes.data()));
    };
    // The distance between planes follows from the capacity.
    std::int64_t capacity = max_array_bytes;
    for (std::int64_t index = 0, number = 0; index < format[0]; number += Group(format, index++).planes) {
        const Group group(format, index);
        array.blocks[index] = const_cast<std::byte*>(block_at(number).bytes.data());
        if (group.planes == 1) continue;
        const std::int64_t apart = (address_of(number + 1) - address_of(number)) / group.block_bytes;
        if (apart < group.blocks(capacity)) capacity = apart > 0 ? apart * group.block_length : 0;
    }
    array.capacity = capacity > region.positions() && capacity < max_array_bytes ? capacity : region.positions();

    std::int64_t number = 0;
    region.for_each_run([&](std::int64_t index, std::int64_t plane, const std::byte* start, std::int64_t bytes) {
        const Group group(format, index);
        const Block<const std::byte> block = block_at(number);
        if (block.item_size > 1 && group.block_length == 1 && block.item_size != group.block_bytes) {
            fail("error: block %i of a view has items of %i bytes, but needs those of %i", number, block.item_size,
                 group.block_bytes);
        }
        check_block(block.bytes.data(), block.bytes.size(), number, needs[index],
                    bytes + (plane + 1 == group.planes ? needs[index].slack : 0));
        if (block.bytes.data() != start) {
            fail(
                "error: block %i of a view is out of place: the slots of fixed arrays must follow each other, all "
                "the same number of elements apart",
                number);
        }
        ++number;
    });
}

/// Kernels trust the table to give each brick a place of its own.
inline void check_brick_table(const Array& array, const std::int64_t* format, std::int64_t rank) {
    const std::int64_t size = Order(format).padding();
    const std::int64_t count = position_count(array, rank) / size;
    if (count == 0) return;
    const auto* table = reinterpret_cast<const std::int64_t*>(array.blocks[format[0] - 1]);
    auto* is_taken = static_cast<bool*>(std::calloc(static_cast<std::size_t>(count), sizeof(bool)));
    check_memory(is_taken != nullptr);
    std::int64_t brick = 0;
    for (; brick < count; ++brick) {
        const std::int64_t places = table[brick] / size;
        if (table[brick] % size != 0 || places < -brick || places >= count - brick || is_taken[brick + places]) break;
        is_taken[brick + places] = true;
    }
    std::free(is_taken);
    if (brick < count) fail("error: the table of a view gives brick %i no place of its own; zeros always do", brick);
}

/// Gives the bytes that the groups take one after another, each from a multiple of 64. Fills the table if there is one.
inline std::int64_t place_in_buffer(const std::int64_t* format, const GroupNeeds* needs, std::int64_t count,
                                    std::byte* buffer = nullptr, std::byte** table = nullptr) {
    std::int64_t bytes = 0;
    for (std::int64_t index = 0; index < format[0] && count > 0; ++index) {
        const Group group(format, index);
        bytes = round_up(bytes, cache_line);
        if (table != nullptr) table[index] = buffer + bytes;
        bytes += group.blocks(count) * group.block_bytes * group.planes + needs[index].slack;
    }
    return bytes;
}

}  // namespace detail
}  // namespace lay

#endif
