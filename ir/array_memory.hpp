// What a host container must know of an array type's memory. Where a leaf lies is left to its Accessors.
#pragma once

#include <string>
#include <vector>

#include "ir/module.hpp"

namespace layc::ir {

struct LeafMemory {
    /// Whether it lies at an address, as declared, under every layout that the compiler could choose.
    bool is_real = true;
    /// Whether that address is always a multiple of its size.
    bool is_aligned = true;
    /// Whether a store can fail although the value is within the leaf's limits.
    bool may_refuse = false;
    /// Whether a load gives just what was stored.
    bool is_exact = true;
    /// Whether it is an integer that is stored in some other number of bits.
    bool is_narrowed = false;
};

/// What compiled code assumes of a group's memory.
struct GroupMemory {
    std::int64_t alignment = 1;
    /// The bytes past its end that may be read.
    std::int64_t slack = 0;
};

struct ArrayMemory {
    /// For the runtime's allocator.
    std::vector<Bits> format;
    /// As the source would spell it.
    std::string description;
    std::vector<LeafMemory> leaves;
    std::vector<GroupMemory> groups;
    /// Of all groups together.
    std::int64_t planes = 0;
    /// Whether zero bytes are elements that hold their defaults.
    bool is_zero = true;
    /// Whether each position holds the element's struct, and lines may be dense and row-major.
    bool views_structs = false;
    /// Whether it is always a C array of the element's struct.
    bool is_plain = false;
};

ArrayMemory memory_of(const std::vector<Record>& records, const ArrayType& type);

/// ArrayMemory::is_zero, also for a reduced local array, which has fewer leaves than its element.
bool starts_as_zeros(const ArrayType& type);

/// The C++ type that the leaf holds the words of, or null.
const ExternalType* external_type(const std::vector<Record>& records, const Leaf& leaf);

/// Adds a type for the user's C array of this one's element, in which any scalar may have any value.
int add_struct_array_type(Module& module, int array_type);

}  // namespace layc::ir
