#pragma once

#include <set>

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// Lets code that is about to move to the device go on using the host's variables, arguments and results, but for those
/// in `excepted`.
///
/// What it only reads at constant indices is loaded by `before`. Anything else gets a copy in an array, which `before`
/// uploads and, if the code writes it, `after` downloads.
void lend_host_variables(ir::Module& module, ir::Region& code, ir::Builder& before, ir::Builder& after,
                         const std::set<ir::StorageId>& excepted = {});

/// Visits a variable's scalars with their indices and their offset in a packed copy.
void for_each_scalar(ir::Builder& builder, const ir::Storage& variable,
                     const std::function<void(const ir::Values& indices, ir::Value offset)>& body);

}  // namespace layc::passes::gpu
