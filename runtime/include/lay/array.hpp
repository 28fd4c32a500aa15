// The memory of an array. This knows sizes only: where a leaf lies is in the generated code.
#ifndef LAY_ARRAY_HPP
#define LAY_ARRAY_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "lay/geometry.hpp"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

// For what is called once for each array or kernel call. Every host file compiles it, so small counts for more than
// fast.
#ifdef __clang__
#define LAY_OUT_OF_LINE [[gnu::noinline, clang::minsize]]
#else
#define LAY_OUT_OF_LINE [[gnu::noinline]]
#endif

namespace lay {

/// Generated code reads members by their offsets. All zeros is an empty array. Where elements hold lists, the
/// descriptors of their arenas follow the array's own.
struct Array {
    /// Those past the rank are zero, but in an arena.
    std::int64_t extents[4] = {};
    /// In positions: those of elements, and any gaps that the order leaves.
    std::int64_t capacity = 0;
    /// The start of each group's memory; null while there is none.
    std::byte** blocks = nullptr;
    /// A detail::Allocation; null for memory that is borrowed for one call.
    void* allocation = nullptr;
    /// All zeros will do for dense row-major memory.
    detail::Geometry geometry;
};

/// Memory that the host cannot touch. An array in it has its descriptor and its table of blocks on the host, and must
/// not outlive this. Requests take effect in order, but perhaps later.
class DeviceMemory {
public:
    /// Zeroed and aligned to at least 64 bytes, or null.
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void deallocate(void* memory) = 0;
    /// Either side may be on the host. That side has been read or written when `wait` returns.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void wait() = 0;

protected:
    ~DeviceMemory() = default;
};

namespace detail {

/// Where memory comes from: the C library, unless `resource` or `device` is set. Memory from `allocate` is zeroed, or
/// null.
struct Source {
    void* resource = nullptr;
    void* (*allocate)(void* resource, std::size_t bytes) = nullptr;
    void (*deallocate)(void* resource, void* memory, std::size_t bytes) = nullptr;
    DeviceMemory* device = nullptr;
};

/// Copies all elements to a view from an array of the same type and extents.
using WriteBack = void (*)(const Array& from, const Array& view);

/// The start of what an array owns. Memory that replaces it comes from the same source.
struct Allocation {
    Source source;
    std::size_t bytes;
    void* on_device = nullptr;
    /// Only for a view, which owns no more than its table of blocks.
    WriteBack write_back = nullptr;
};

inline Source source_of(const Array& array) {
    return array.allocation != nullptr ? static_cast<const Allocation*>(array.allocation)->source : Source{};
}

/// A format is a table of numbers: the group count, for each group these three, and then an Order.
struct Group {
    std::int64_t block_length, block_bytes, planes;

    Group(const std::int64_t* format, std::int64_t group)
        : block_length(format[1 + 3 * group]), block_bytes(format[2 + 3 * group]), planes(format[3 + 3 * group]) {}

    std::int64_t blocks(std::int64_t elements) const { return (elements + block_length - 1) / block_length; }
};

inline constexpr std::int64_t cache_line = 64;
/// Reads of bit fields may reach this far past their group.
inline constexpr std::int64_t group_slack = 8;
inline constexpr std::int64_t page = 4096;
inline constexpr std::int64_t huge_page = 2 << 20;

inline std::int64_t element_count(const Array& array, std::int64_t rank) {
    std::int64_t elements = array.extents[0];
    for (std::int64_t axis = 1; axis < rank; ++axis) elements *= array.extents[axis];
    return elements;
}

inline std::int64_t position_count(const Array& array, std::int64_t rank) {
    return element_count(array, rank) + array.geometry.gaps;
}

/// The bytes from one group to the next, or -1 if too many. Large groups are staggered by an odd number of cache
/// lines, so that the streams of one loop fall into different cache sets.
inline std::int64_t group_span(const Group& group, std::int64_t capacity) {
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(group.blocks(capacity), group.block_bytes * group.planes, &bytes)) return -1;
    if (bytes > max_array_bytes) return -1;
    if (bytes == 0) return 0;
    return bytes < 4 * page ? round_up(bytes + group_slack, cache_line) : round_up(bytes, page) + 9 * cache_line;
}

/// Whether two arrays of one format have each element at the same position.
inline bool have_one_shape(const Array& first, const Array& second) {
    return std::memcmp(first.extents, second.extents, sizeof first.extents) == 0 &&
           first.geometry.gaps == second.geometry.gaps;
}

inline std::byte* align(void* pointer, std::int64_t alignment) {
    const auto address = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(pointer));
    return static_cast<std::byte*>(pointer) + (round_up(address, alignment) - address);
}

/// Where in its first page a large array starts. A load waits for a recent store at the same place in another page, and
/// that can make a stencil eight times slower.
inline std::int64_t next_stagger() {
    static unsigned count = 0;
    return static_cast<std::int64_t>(__atomic_fetch_add(&count, 1U, __ATOMIC_RELAXED)) * 23 * cache_line % page;
}

/// Gives an array that has no memory zeroed room for at least this many elements.
LAY_OUT_OF_LINE inline bool acquire(Array& array, const std::int64_t* format, std::int64_t elements,
                                    const Source& source) {
    if (elements > max_array_bytes) return false;
    // An odd multiple of 16 keeps planes on cache lines, and out of each other's cache sets.
    const std::int64_t capacity = elements < 64 ? elements : round_up(elements, 16) | 16;
    std::int64_t bytes = 0;
    for (std::int64_t group = 0; group < format[0]; ++group) {
        const std::int64_t span = group_span({format, group}, capacity);
        if (span < 0 || (bytes += span) > max_array_bytes) return false;
    }
    const std::int64_t alignment = bytes >= 2 * huge_page ? huge_page : cache_line;
    const std::int64_t table_bytes = format[0] * static_cast<std::int64_t>(sizeof(std::byte*));
    const std::int64_t stagger = bytes >= 64 * page && source.device == nullptr ? next_stagger() : 0;
    const std::int64_t host_bytes = source.device != nullptr ? 0 : alignment + stagger + bytes;
    const std::size_t total = sizeof(Allocation) + static_cast<std::size_t>(table_bytes + host_bytes);
    auto* allocation = static_cast<Allocation*>(source.resource != nullptr ? source.allocate(source.resource, total)
                                                                           : std::calloc(total, 1));
    if (allocation == nullptr) return false;
    *allocation = {source, total};
    if (source.device != nullptr && bytes > 0) {
        allocation->on_device = source.device->allocate(static_cast<std::size_t>(bytes));
        if (allocation->on_device == nullptr) return std::free(allocation), false;
    }
    array.blocks = reinterpret_cast<std::byte**>(allocation + 1);

    std::byte* next = source.device != nullptr ? static_cast<std::byte*>(allocation->on_device)
                                               : align(array.blocks + format[0], alignment);
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page && source.device == nullptr)
        madvise(next, static_cast<std::size_t>(stagger + bytes), MADV_HUGEPAGE);
#endif
    next += stagger;
    array.capacity = capacity;
    array.allocation = allocation;
    for (std::int64_t group = 0; group < format[0]; ++group) {
        array.blocks[group] = next;
        next += group_span({format, group}, capacity);
    }
    return true;
}

/// Copies the first positions to another array of the same format that has room for them. Either may be on a device.
inline void copy_memory(const Array& from, Array& to, const std::int64_t* format, std::int64_t elements) {
    DeviceMemory* const device = source_of(to).device != nullptr ? source_of(to).device : source_of(from).device;
    for (std::int64_t index = 0; index < format[0] && elements > 0; ++index) {
        const Group group(format, index);
        for (std::int64_t plane = 0; plane < group.planes; ++plane) {
            std::byte* const target = to.blocks[index] + plane * group.blocks(to.capacity) * group.block_bytes;
            const std::byte* const origin =
                from.blocks[index] + plane * group.blocks(from.capacity) * group.block_bytes;
            const auto bytes = static_cast<std::size_t>(group.blocks(elements) * group.block_bytes);
            device != nullptr ? device->copy(target, origin, bytes) : void(std::memcpy(target, origin, bytes));
        }
    }
    if (device != nullptr && source_of(to).device != source_of(from).device) device->wait();
}

LAY_OUT_OF_LINE inline void release(Array& array) {
    if (const Source source = source_of(array); source.resource != nullptr) {
        source.deallocate(source.resource, array.allocation, static_cast<Allocation*>(array.allocation)->bytes);
    } else {
        void* const on_device =
            source.device != nullptr ? static_cast<Allocation*>(array.allocation)->on_device : nullptr;
        if (on_device != nullptr) source.device->deallocate(on_device);
        std::free(array.allocation);
    }
    array = {};
}

inline Source next_source(const Array& array, DeviceMemory* device) {
    return device != nullptr ? Source{nullptr, nullptr, nullptr, device} : source_of(array);
}

/// Replaces the contents with zeros, in the extents and geometry of `like`. These four leave the array as it was if
/// they fail, and given a device take new memory from that.
inline bool allocate_like(Array& array, const std::int64_t* format, const Array& like, std::int64_t rank,
                          DeviceMemory* device = nullptr) {
    Array fresh = like;
    if (!acquire(fresh, format, position_count(like, rank), next_source(array, device))) return false;
    release(array);
    array = fresh;
    return true;
}

/// A user's order has its size after the extents.
inline bool allocate(Array& array, const std::int64_t* format, const std::int64_t* extents, std::int64_t rank,
                     DeviceMemory* device = nullptr) {
    Array shape;
    for (std::int64_t axis = 0; axis < rank; ++axis) shape.extents[axis] = extents[axis];
    const bool fits = rank == 1 ? extents[0] >= 0 : measure(shape.geometry, Order(format), extents, rank);
    return fits && allocate_like(array, format, shape, rank, device);
}

LAY_OUT_OF_LINE inline bool reserve(Array& array, const std::int64_t* format, std::int64_t elements,
                                    DeviceMemory* device = nullptr) {
    if (elements <= array.capacity) return true;
    Array larger;
    if (!acquire(larger, format, elements, next_source(array, device))) return false;
    std::memcpy(larger.extents, array.extents, sizeof array.extents);
    copy_memory(array, larger, format, array.extents[0]);
    release(array);
    array = larger;
    return true;
}

/// At rank 1. New elements are unspecified.
inline bool resize(Array& array, const std::int64_t* format, std::int64_t length, DeviceMemory* device = nullptr) {
    if (length < 0) return false;
    if (length > array.capacity &&
        !reserve(array, format, length > 2 * array.capacity ? length : 2 * array.capacity, device)) {
        return false;
    }
    array.extents[0] = length;
    return true;
}

}  // namespace detail
}  // namespace lay

#endif
