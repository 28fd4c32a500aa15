#include "ir/module.hpp"

#include <utility>

namespace layc::ir {

const Function* Module::find_function(std::string_view name) const {
    for (const Function& function : functions) {
        if (function.name == name) return &function;
    }
    return nullptr;
}

Function* Module::find_function(std::string_view name) {
    return const_cast<Function*>(std::as_const(*this).find_function(name));
}

int Module::unnamed_array_type(const DataType& element, int rank, Arrangement arrangement) {
    for (std::size_t index = 0; index < array_types.size(); ++index) {
        const ArrayType& type = array_types[index];
        if (type.name.empty() && type.element.type == element && type.rank == rank &&
            type.request.groups == std::vector{arrangement}) {
            return static_cast<int>(index);
        }
    }
    ArrayType type{.element = {.type = element}, .rank = rank};
    type.leaves = leaves_of(records, type.element);
    type.request = LayoutPlan::uniform(type.leaves.size(), arrangement);
    type.layout = lay_out(records, type.element, type.request);
    array_types.push_back(std::move(type));
    return static_cast<int>(array_types.size() - 1);
}

Leaf Module::leaf(const Storage& storage, int leaf) const {
    if (storage.is_array()) return array_types[storage.array_type].leaves[leaf];
    return {.scalar = storage.type.scalar, .extents = storage.extents};
}

Scalar Module::scalar(const Storage& storage, int leaf) const {
    return storage.is_array() ? array_types[storage.array_type].leaves[leaf].scalar : storage.type.scalar;
}

int Module::rank(const Storage& storage) const { return storage.is_array() ? array_types[storage.array_type].rank : 0; }

std::string Module::place_name(const Storage& storage, int leaf) const {
    const std::string path = storage.is_array() ? array_types[storage.array_type].leaves[leaf].path : "";
    return path.empty() ? storage.name : storage.name + "." + path;
}

std::string Module::error_prefix(Location location) const {
    if (location.line == 0 || location.file >= files.size()) return "error: ";
    return files[location.file] + ":" + std::to_string(location.line) + ":" + std::to_string(location.column) +
           ": error: ";
}

}  // namespace layc::ir
