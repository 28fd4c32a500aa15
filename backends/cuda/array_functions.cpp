#include "backends/cuda/array_functions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpp/header.hpp"
#include "backends/cpp/host/accessors.hpp"
#include "backends/cpp/host/kernel_printer.hpp"
#include "backends/cuda/header.hpp"
#include "ir/array_memory.hpp"
#include "ir/array_operations.hpp"
#include "ir/trial_stores.hpp"

namespace layc::cuda {
namespace {

class ArrayFunctions {
public:
    ArrayFunctions(ir::Module& module, int array_type) : module_(module), array_type_(array_type) {}

    void add_creation() {
        ir::Builder builder = start(array_function_name(module_, "create", array_type_), type().location);
        const ir::StorageId array = add_array(builder, array_type_);
        ir::Function& function = builder.function();
        const ir::StorageId given = function.parameters.emplace_back(
            function.new_storage({.kind = ir::Storage::Kind::Argument, .name = "extents", .extents = {type().rank}}));
        ir::Values extents;
        for (int axis = 0; axis < type().rank; ++axis) extents.push_back(builder.load(given, 0, {builder.index(axis)}));
        ir::create_array(builder, array, extents);
        builder.yield();
    }

    void add_conversions(const ir::Layout& host_layout) {
        ir::ArrayType like_host = type();
        like_host.name.clear();
        like_host.layout = host_layout;
        const auto staged = static_cast<int>(module_.array_types.size());
        module_.array_types.push_back(std::move(like_host));
        add_conversion("upload", staged, array_type_);
        add_conversion("download", array_type_, staged);
    }

    /// Compiled code relies on limits, and nothing has guarded the stores into a Buffer.
    void add_limits_check(const std::string& name, const ir::Field& parameter) {
        const auto has_limits = [](const ir::Leaf& leaf) { return leaf.limits.has_value(); };
        if (has_lists(type().leaves) || std::ranges::none_of(type().leaves, has_limits)) return;
        ir::Builder builder = start(name, parameter.location);
        const ir::StorageId given = add_array(builder, add_struct_array_type(module_, array_type_));
        const ir::StorageId declared = ir::trial_array(builder, parameter.name, array_type_);
        for_each_scalar_of(builder, given, [&](int leaf, const ir::Values& at) {
            if (type().leaves[leaf].limits) ir::check_limits(builder, declared, leaf, builder.load(given, leaf, at));
        });
        builder.yield();
    }

private:
    const ir::ArrayType& type() const { return module_.array_types[array_type_]; }

    ir::Builder start(const std::string& name, Location location) {
        ir::Function& function = module_.functions.emplace_back();
        function.name = name;
        function.location = location;
        module_.kernels.push_back({.function = name});
        ir::Builder builder(module_, function);
        builder.location = location;
        return builder;
    }

    ir::StorageId add_array(ir::Builder& builder, int array_type) const {
        ir::Function& function = builder.function();
        return function.parameters.emplace_back(function.new_storage(
            {.kind = ir::Storage::Kind::ArrayParameter, .name = type().name, .array_type = array_type}));
    }

    void for_each_scalar_of(ir::Builder& builder, ir::StorageId array,
                            const std::function<void(int leaf, const ir::Values& at)>& body) const {
        ir::for_each_index(builder, ir::extents_of(builder, array), true, [&](const ir::Values& element) {
            for (int leaf = 0; leaf < std::ssize(type().leaves); ++leaf) {
                ir::for_each_slot(builder, type().leaves[leaf].extents,
                                  [&](const ir::Values& inner) { body(leaf, ir::joined(element, inner)); });
            }
        });
    }

    /// It checks no limits, since a value that storage has rounded may lie just outside them.
    void add_conversion(std::string_view verb, int from_type, int to_type) {
        ir::Builder builder = start(array_function_name(module_, verb, array_type_), type().location);
        const ir::StorageId from = add_array(builder, from_type);
        const ir::StorageId to = add_array(builder, to_type);
        builder.insert({.code = ir::Opcode::Allocate, .operands = ir::extents_of(builder, from), .storage = to});
        ir::for_each_index(builder, ir::extents_of(builder, to), true, [&](const ir::Values& element) {
            ir::copy_element(builder, from, to, element, [&](int leaf, const ir::Values& at) {
                builder.store(to, leaf, at, builder.load(from, leaf, at));
            });
        });
        builder.yield();
    }

    ir::Module& module_;
    int array_type_;
};

bool has_codec(const ir::Layout& layout) {
    return std::ranges::any_of(layout.plan.cells,
                               [](const ir::Cell& cell) { return cell.encoding->kind == ir::Encoding::Kind::Codec; });
}

}  // namespace

std::string array_function_name(const ir::Module& module, std::string_view verb, std::size_t array_type) {
    return cpp::helper_name(module, fmt::format("{}_array{}", verb, array_type));
}

void forget_array_kernels(ir::Module& module) {
    std::erase_if(module.kernels, [](const ir::Kernel& kernel) { return kernel.name.empty(); });
}

void add_array_functions(ir::Module& module, const ir::Module& host) {
    // The host's layouts may name other functions.
    module.fragments.insert(module.fragments.end(), host.fragments.begin(), host.fragments.end());
    for (const ir::Kernel& kernel : std::vector(module.kernels)) {
        for (const ir::Kernel::Parameter& parameter : kernel.parameters) {
            if (!parameter.array_type || !module.array_types[*parameter.array_type].name.empty()) continue;
            ArrayFunctions(module, *parameter.array_type)
                .add_limits_check(cpp::limits_function_name(module, kernel, parameter), parameter.field);
        }
    }
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        if (module.array_types[index].name.empty()) continue;
        const ir::Layout& host_layout = host.array_types[index].layout;
        // To convert would be to decode and encode again, which the user's functions need not survive.
        if (has_codec(host_layout)) module.array_types[index].layout = host_layout;
        ArrayFunctions functions(module, index);
        functions.add_creation();
        if (host_layout.plan != module.array_types[index].layout.plan) functions.add_conversions(host_layout);
    }
    cpp::add_accessors(module, cpp::Caller::Device);
}

}  // namespace layc::cuda
