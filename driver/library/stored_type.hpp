#pragma once

#include "ir/module.hpp"

namespace layc::driver {

/// An array type with its layout, and all that those refer to. It outlives the module that it is from.
struct StoredType {
    /// Of a module whose layouts are chosen.
    StoredType(const ir::Module& module, int array_type);

    /// Gives a module the type, beside any others of the same names, and returns its index there.
    int add_to(ir::Module& module) const;

    ir::ArrayType type;
    std::vector<ir::Record> records;
    /// Those that the layout names.
    std::vector<std::shared_ptr<const ir::Function>> fragments;
};

/// Whether they have one rank, and elements with the same scalars under the same names. Limits may differ.
bool have_one_element(const StoredType& first, const StoredType& second);

/// Whether the memory of an array of either type is, just as it is, that of an array of the other.
bool lie_alike(const StoredType& first, const StoredType& second);

}  // namespace layc::driver
