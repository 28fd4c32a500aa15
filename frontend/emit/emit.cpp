#include "frontend/emit/emit.hpp"

#include <algorithm>

#include "frontend/constants.hpp"
#include "frontend/emit/emitter.hpp"

namespace layc::frontend {
namespace {

using StorageKind = ir::Storage::Kind;

/// One parameter of the function for each leaf.
Parts add_value_parameter(ir::Function& function, const ir::Module& module, StorageKind kind, const ir::Field& field) {
    Parts parts;
    for (const ir::Leaf& leaf : leaves_of(module.records, {.type = field.type})) {
        const ir::Storage storage{kind, leaf_name(field.name, leaf), field.location, -1, leaf.scalar, leaf.extents};
        function.parameters.push_back(function.new_storage(storage));
        parts.push_back({.scalar = leaf.scalar, .extents = leaf.extents, .storage = function.parameters.back()});
    }
    return parts;
}

}  // namespace

void emit_kernel(const typed::Function& kernel, ir::Module& module, Workspace& workspace) {
    const auto parameters = std::span(kernel.variables).first(kernel.parameter_count);
    const auto is_invalid = [](const typed::Variable& parameter) {
        return parameter.type.is_error() || (parameter.is_mutable && !parameter.type.is_array());
    };
    if (kernel.result.is_error() || std::ranges::any_of(parameters, is_invalid)) return;

    ir::Kernel entry{.name = kernel.name, .function = kernel.name, .doc = kernel.doc, .location = kernel.location};
    ir::Function function;
    function.name = kernel.name;
    function.location = kernel.location;
    std::vector<Parts> arguments;
    for (const typed::Variable& parameter : parameters) {
        const typed::Type& type = parameter.type;
        ir::Kernel::Parameter added{{parameter.name, type.data, {}, {}, parameter.doc, parameter.location},
                                    type.array_type,
                                    parameter.is_mutable,
                                    parameter.is_reshaped};
        if (parameter.default_value)
            added.field.defaults = by_column(module.records, type.data, parameter.default_value);
        if (type.is_array()) {
            if (!added.array_type) added.array_type = module.unnamed_array_type(type.data, type.rank, {});
            function.parameters.push_back(function.new_storage(
                {StorageKind::ArrayParameter, parameter.name, parameter.location, *added.array_type}));
            arguments.push_back({Part{.storage = function.parameters.back()}});
        } else {
            arguments.push_back(add_value_parameter(function, module, StorageKind::Argument, added.field));
        }
        entry.parameters.push_back(std::move(added));
    }
    Parts results;
    if (kernel.result.is_value()) {
        entry.result = ir::Field{.name = "result", .type = kernel.result.data, .location = kernel.location};
        results = add_value_parameter(function, module, StorageKind::Result, *entry.result);
    }
    Emitter(module, function, workspace).run_kernel(kernel, std::move(arguments), results);
    module.kernels.push_back(std::move(entry));
    module.functions.push_back(std::move(function));
}

void emit_fragment(const typed::Function& fragment, ir::Module& module, Workspace& workspace) {
    if (std::ranges::any_of(module.fragments, [&](const auto& known) { return known->name == fragment.name; })) return;
    auto function = std::make_shared<ir::Function>();
    function->name = fragment.name;
    function->location = fragment.location;
    Emitter(module, *function, workspace).run_fragment(fragment);
    module.fragments.push_back(std::move(function));
}

ir::Function emit_expression(const typed::Expression& expression, const ir::Module& module, Workspace& workspace) {
    ir::Function function;
    function.location = expression.location;
    const Parts results = add_value_parameter(function, module, StorageKind::Result, {.type = expression.type.data});
    Emitter(module, function, workspace).run_expression(expression, results);
    return function;
}

}  // namespace layc::frontend
