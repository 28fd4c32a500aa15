#include "backends/cpp/host/accessors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpp/header.hpp"
#include "ir/array_memory.hpp"
#include "ir/array_operations.hpp"
#include "ir/list_operations.hpp"
#include "ir/order_check.hpp"
#include "ir/positions.hpp"
#include "ir/trial_stores.hpp"

namespace layc::cpp {
namespace {

/// Its one parameter is the array.
ir::Builder start_accessor(ir::Module& module, std::string name, const std::string& array_name, int array_type,
                           std::size_t index_count) {
    ir::Function& function = module.functions.emplace_back();
    function.kind = ir::Function::Kind::Accessor;
    function.name = std::move(name);
    function.parameters = {function.new_storage(
        {.kind = ir::Storage::Kind::ArrayParameter, .name = array_name, .array_type = array_type})};
    ir::Values& indices = function.body.arguments;
    while (indices.size() < index_count) indices.push_back(function.new_value(ir::Scalar::I64));
    return {module, function};
}

void add_order_accessors(ir::Module& module, int array_type) {
    const int seen_type = ir::seen_positions_type(module);
    const ir::ArrayType& type = module.array_types[array_type];
    const ir::Order& order = type.layout.order();
    ir::Builder size = start_accessor(module, accessor_name(module, "size", array_type, 0), type.name, array_type, 0);
    size.yield({ir::user_size(size, order, ir::extents_of(size, size.function().parameters[0]))});

    ir::Builder check =
        start_accessor(module, accessor_name(module, "check", array_type, 0), "seen", seen_type, type.rank);
    const ir::Values extents = check.function().body.arguments;
    ir::check_user_order(check, order, type.name, extents, ir::user_size(check, order, extents),
                         check.function().parameters[0]);
    check.yield();
}

void add_list_array_accessors(ir::Module& module, int array_type) {
    const ir::ArrayType& type = module.array_types[array_type];
    ir::Builder compact =
        start_accessor(module, accessor_name(module, "compact", array_type, 0), type.name, array_type, 0);
    ir::compact_lists(compact, compact.function().parameters[0]);
    compact.yield();
    if (type.rank > 1) return;

    ir::Builder truncate =
        start_accessor(module, accessor_name(module, "truncate", array_type, 0), type.name, array_type, 1);
    const ir::Function& function = truncate.function();
    truncate.insert(
        {.code = ir::Opcode::Resize, .operands = function.body.arguments, .storage = function.parameters[0]});
    truncate.yield();
}

/// To host code the arenas are part of an array's memory.
void mark_growing_parameters(ir::Module& module) {
    for (ir::Kernel& kernel : module.kernels) {
        const ir::Function* function = module.find_function(kernel.function);
        if (function == nullptr) continue;
        walk(function->body, [&](const ir::Op& op) {
            if (op.code != ir::Opcode::Grow) return;
            const ir::Storage& array = function->storage(op.storage);
            for (ir::Kernel::Parameter& parameter : kernel.parameters)
                parameter.reshaped |=
                    array.kind == ir::Storage::Kind::ArrayParameter && array.name == parameter.field.name;
        });
    }
}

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

    void add_length_change(bool is_growth) {
        ir::Builder builder = start(is_growth ? "grow" : "shorten");
        ir::Function& function = builder.function();
        const ir::ListPlace list{array_, leaf_, function.body.arguments};
        const ir::Value count = function.body.arguments.emplace_back(function.new_value(ir::Scalar::I64));
        is_growth ? void(ir::grow_list(builder, list, count)) : ir::shorten_list(builder, list, count);
        builder.yield();
    }

private:
    ir::Builder start(std::string_view verb) {
        ir::Builder builder = start_accessor(module_, accessor_name(module_, verb, array_type_, leaf_), type_.name,
                                             array_type_, type_.rank + type_.leaves[leaf_].extents.size());
        array_ = builder.function().parameters[0];
        return builder;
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

void add_accessors(ir::Module& module, Caller caller) {
    mark_growing_parameters(module);
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        if (module.array_types[index].name.empty()) continue;
        if (module.array_types[index].layout.order().kind == ir::Order::Kind::User) add_order_accessors(module, index);
        if (caller == Caller::Host && has_lists(module.array_types[index].leaves))
            add_list_array_accessors(module, index);
        int leaf = 0;
        for (const ir::LeafMemory& memory : memory_of(module.records, module.array_types[index]).leaves) {
            const bool is_length = module.array_types[index].leaves[leaf].is_length();
            LeafAccessors accessors(module, index, leaf++);
            if (is_length) {
                accessors.add_get();
                accessors.add_length_change(false);
                if (caller == Caller::Host) accessors.add_length_change(true);
                continue;
            }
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
