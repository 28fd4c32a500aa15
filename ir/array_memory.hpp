// What a host container must know of an array type's memory. Where a leaf lies is left to its Accessor.
#pragma once

#include <string>
#include <vector>

#include "ir/module.hpp"

namespace layc::ir {

struct ArrayMemory {
    /// For the runtime's allocator.
    std::vector<Bits> format;
    /// As the source would spell it.
    std::string description;
    /// For each leaf, whether its every address is a multiple of its size.
    std::vector<bool> is_aligned;
};

ArrayMemory memory_of(const std::vector<Record>& records, const ArrayType& type);

}  // namespace layc::ir
