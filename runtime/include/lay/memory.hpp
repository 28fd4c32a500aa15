#ifndef LAY_MEMORY_HPP
#define LAY_MEMORY_HPP

#include <cstddef>
#include <cstring>

#include "lay/array.hpp"

namespace lay {

/// Where an array gets its memory: the heap, or a pointer to a std::pmr::memory_resource that outlives the memory.
struct Memory {
    detail::Source source;

    Memory() = default;
    explicit Memory(const detail::Source& from) : source(from) {}

    // A template, because <memory_resource> takes as long to compile as all the rest of a generated header.
    template <class Resource>
        requires requires(Resource* resource) { resource->deallocate(resource->allocate(1, 1), 1, 1); }
    Memory(Resource* resource) : source{resource, allocate<Resource>, deallocate<Resource>} {}

private:
    /// Nothing may unwind through a kernel.
    template <class Resource>
    static void* allocate(void* resource, std::size_t bytes) noexcept {
        try {
            return std::memset(static_cast<Resource*>(resource)->allocate(bytes, alignof(std::max_align_t)), 0, bytes);
        } catch (...) {
            return nullptr;
        }
    }

    template <class Resource>
    static void deallocate(void* resource, void* memory, std::size_t bytes) noexcept {
        static_cast<Resource*>(resource)->deallocate(memory, bytes, alignof(std::max_align_t));
    }
};

}  // namespace lay

#endif
