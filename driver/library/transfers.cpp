#include "driver/library/transfers.hpp"

#include "ir/array_operations.hpp"

namespace layc::driver {
namespace {

constexpr ir::Arrangement soa{.kind = ir::Arrangement::Kind::Soa};

ir::Builder start_function(ir::Module& module, const std::string& verb, const ir::Field& parameter) {
    std::string name = "lay_" + verb + "_" + std::to_string(module.functions.size());
    while (module.find_function(name) != nullptr) name += '0';
    ir::Function& function = module.functions.emplace_back();
    function.name = std::move(name);
    function.location = parameter.location;
    ir::Builder builder(module, function);
    builder.location = parameter.location;
    return builder;
}

ir::StorageId add_parameter(ir::Builder& builder, ir::Storage storage) {
    storage.location = builder.location;
    ir::Function& function = builder.function();
    return function.parameters.emplace_back(function.new_storage(std::move(storage)));
}

ir::StorageId add_array(ir::Builder& builder, const std::string& name, int array_type) {
    return add_parameter(builder, {.kind = ir::Storage::Kind::ArrayParameter, .name = name, .array_type = array_type});
}

std::string add_copy(ir::Module& module, const std::string& verb, const ir::Field& parameter, int from_type,
                     int to_type) {
    ir::Builder builder = start_function(module, verb, parameter);
    const ir::StorageId from = add_array(builder, parameter.name, from_type);
    const ir::StorageId to = add_array(builder, parameter.name, to_type);
    builder.insert({.code = ir::Opcode::Allocate, .operands = ir::extents_of(builder, from), .storage = to});
    ir::copy_elements(builder, from, to);
    builder.yield();
    return builder.function().name;
}

}  // namespace

int staging_type(ir::Module& module, int array_type) {
    const ir::DataType element = module.array_types[array_type].element.type;
    return module.unnamed_array_type(element, module.array_types[array_type].rank, soa);
}

bool lies_as_columns(const ir::Module& module, int array_type) {
    const ir::ArrayType& type = module.array_types[array_type];
    if (!type.layout.is_plain()) return false;
    if (type.layout.plan.groups == std::vector{soa}) return true;
    // An element of one scalar has nothing to arrange.
    return type.leaves.size() == 1 && type.leaves.front().slot_count() == 1 &&
           ir::format_table(type.layout) == ir::format_table(ir::lay_out(module.records, type.element, soa));
}

std::string add_creation(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const int rank = module.array_types[*parameter.array_type].rank;
    ir::Builder builder = start_function(module, "create", parameter.field);
    const ir::StorageId array = add_array(builder, parameter.field.name, *parameter.array_type);
    const ir::StorageId given = add_parameter(
        builder, {.kind = ir::Storage::Kind::Argument, .name = "extents", .type = ir::Scalar::I64, .extents = {rank}});
    ir::Values extents;
    for (int axis = 0; axis < rank; ++axis) extents.push_back(builder.load(given, 0, {builder.index(axis)}));
    ir::create_array(builder, array, extents);
    builder.yield();
    return builder.function().name;
}

std::string add_import(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const int type = *parameter.array_type;
    return add_copy(module, "import", parameter.field, staging_type(module, type), type);
}

std::string add_export(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    const int type = *parameter.array_type;
    return add_copy(module, "export", parameter.field, type, staging_type(module, type));
}

}  // namespace layc::driver
