#include "backends/cpp/host/accessors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpp/header.hpp"
#include "ir/array_memory.hpp"
#include "ir/array_operations.hpp"
#include "ir/trial_stores.hpp"

namespace layc::cpp {
namespace {

class LeafAccessors {
public:
    LeafAccessors(ir::Module& module, int array_type, int leaf)
        : module_(module), type_(module.array_types[array_type]), array_type_(array_type), leaf_(leaf) {}

    void add_address() {
        ir::Builder builder = start("address");
        ir::Values indices = builder.function().body.arguments;
        if (external_type(module_.records, type_.leaves[leaf_]) != nullptr) {
            builder.function().body.arguments.pop_back();
            indices.back() = builder.index(0);
        }
        builder.yield(
            {builder.insert({.code = ir::Opcode::Address, .operands = indices, .storage = array_, .leaf = leaf_},
                            ir::Scalar::Pointer)});
    }

    void add_get() {
        ir::Builder builder = start("get");
        builder.yield({builder.load(array_, leaf_, builder.function().body.arguments)});
    }

    /// Declared limits are left to the proxy, which checks a number before C++ narrows it.
    void add_store(bool is_trial) {
        ir::Builder builder = start(is_trial ? "try" : "set");
        ir::Function& function = builder.function();
        const ir::Values indices = function.body.arguments;
        const ir::Value value = function.body.arguments.emplace_back(function.new_value(type_.leaves[leaf_].scalar));
        const ir::StorageId target = is_trial ? ir::trial_array(builder, type_.name, array_type_) : array_;
        if (type_.leaves[leaf_].tolerance) ir::check_limits(builder, target, leaf_, value);
        builder.store(target, leaf_, indices, value);
        builder.yield();
    }

private:
    ir::Builder start(std::string_view verb) {
        ir::Function& function = module_.functions.emplace_back();
        function.kind = ir::Function::Kind::Accessor;
        function.name = accessor_name(module_, verb, array_type_, leaf_);
        array_ = function.new_storage(
            {.kind = ir::Storage::Kind::ArrayParameter, .name = type_.name, .array_type = array_type_});
        function.parameters = {array_};
        ir::Values& indices = function.body.arguments;
        while (indices.size() < type_.rank + type_.leaves[leaf_].extents.size()) {
            indices.push_back(function.new_value(ir::Scalar::I64));
        }
        return {module_, function};
    }

    ir::Module& module_;
    const ir::ArrayType& type_;
    int array_type_;
    int leaf_;
    ir::StorageId array_ = ir::StorageId::None;
};

}  // namespace

std::string helper_name(const ir::Module& module, std::string name) {
    while (std::ranges::count(module.kernels, name, &ir::Kernel::function) != 0) name += '_';
    return name;
}

std::string accessor_name(const ir::Module& module, std::string_view verb, std::size_t array_type, std::size_t leaf) {
    return helper_name(module, fmt::format("{}_{}_{}", verb, array_type, leaf));
}

void add_accessors(ir::Module& module) {
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        if (module.array_types[index].name.empty()) continue;
        int leaf = 0;
        for (const ir::LeafMemory& memory : memory_of(module.records, module.array_types[index]).leaves) {
            LeafAccessors accessors(module, index, leaf++);
            if (memory.is_real) {
                accessors.add_address();
                continue;
            }
            accessors.add_get();
            accessors.add_store(false);
            if (memory.may_refuse) accessors.add_store(true);
        }
    }
}

}  // namespace layc::cpp
