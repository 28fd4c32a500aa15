#include "backends/cpp/host/accessors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpp/header.hpp"
#include "ir/builder.hpp"

namespace layc::cpp {

std::string accessor_name(const ir::Module& module, std::size_t array_type, std::size_t leaf) {
    std::string name = fmt::format("address_{}_{}", array_type, leaf);
    while (std::ranges::count(module.kernels, name, &ir::Kernel::function) != 0) name += '_';
    return name;
}

void add_accessors(ir::Module& module) {
    for (std::size_t index = 0; index < module.array_types.size(); ++index) {
        const ir::ArrayType& type = module.array_types[index];
        if (type.name.empty()) continue;
        for (std::size_t leaf = 0; leaf < type.leaves.size(); ++leaf) {
            ir::Function& function = module.functions.emplace_back();
            function.kind = ir::Function::Kind::Accessor;
            function.name = accessor_name(module, index, leaf);
            function.parameters = {function.new_storage(
                {.kind = ir::Storage::Kind::ArrayParameter, .name = "array", .array_type = static_cast<int>(index)})};
            ir::Values& indices = function.body.arguments;
            while (indices.size() < type.rank + type.leaves[leaf].extents.size()) {
                indices.push_back(function.new_value(ir::Scalar::I64));
            }
            ir::Builder builder(module, function);
            builder.yield({builder.insert({.code = ir::Opcode::Address,
                                           .operands = indices,
                                           .storage = function.parameters[0],
                                           .leaf = static_cast<int>(leaf)},
                                          ir::Scalar::Pointer)});
        }
    }
}

}  // namespace layc::cpp
