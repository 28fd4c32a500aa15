// What functions of the C library, POSIX and MPI do with the pointers that they are given.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace layc::migrate {

struct BufferRule {
    enum class Size : std::uint8_t {
        /// None: only the pointer's value matters.
        Nothing,
        /// One object of the type pointed to.
        Object,
        /// Up to a zero byte.
        Text,
        /// The product of `factors`, and of the size of MPI's `datatype` if there is one.
        Counted,
        Unknown,
    };

    Size size = Size::Unknown;
    bool writes = false;
    /// Indices of arguments.
    std::vector<int> factors;
    int datatype = -1;
    /// Whether the call's value points into the buffer.
    bool is_returned = false;
    /// The argument that gets an MPI request, if the write is complete only once that has been waited for.
    int request = -1;
};

struct AllocatorRule {
    std::vector<int> factors;
    /// The arguments that are the block to resize, and the place for the new one.
    int old_block = -1;
    int result_place = -1;
};

std::optional<BufferRule> buffer_rule(std::string_view function, int argument);
std::optional<AllocatorRule> allocator_rule(std::string_view function);
bool is_library_deallocator(std::string_view function);
/// The size of one of MPI's own datatypes, or 0.
int datatype_size(std::string_view name);

}  // namespace layc::migrate
