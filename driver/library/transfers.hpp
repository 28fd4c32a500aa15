// Small functions that make an array and move its values to and from plain columns. They are IR, lowered like any
// kernel, so that the driver knows no addresses but those of `soa`.
#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::driver {

/// The unnamed `soa` type with the same element and rank.
int staging_type(ir::Module& module, int array_type);

/// Whether the type's layout is that of its staging type, so that nothing has to be copied.
bool lies_as_columns(const ir::Module& module, int array_type);

// Each of these adds an Entry function for an array parameter, and returns its name.

/// (array, i64[rank] extents) gives the array those extents, and every element its defaults.
std::string add_creation(ir::Module& module, const ir::Kernel::Parameter& parameter);
/// (staging, array) makes the array a copy of the staging array.
std::string add_import(ir::Module& module, const ir::Kernel::Parameter& parameter);
/// (array, staging) does the reverse.
std::string add_export(ir::Module& module, const ir::Kernel::Parameter& parameter);

}  // namespace layc::driver
