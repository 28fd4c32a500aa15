// What a function does with the arrays that only it can see.
#pragma once

#include <vector>

#include "ir/module.hpp"

namespace layc::analysis {

/// Local arrays of one type that swap with each other, and with no parameter.
struct LocalArrays {
    struct LeafFacts {
        bool is_read = false;
        /// Of an integer leaf without limits, where all that it may ever hold is less than its type allows. Zero is
        /// always included.
        std::optional<ir::Limits> range;
    };

    std::vector<ir::StorageId> storages;
    int array_type = 0;
    std::vector<LeafFacts> leaves;
};

/// Of checked logical IR.
std::vector<LocalArrays> find_local_arrays(const ir::Module& module, const ir::Function& function);

}  // namespace layc::analysis
