#include "driver/library/conversion.hpp"

#include <fmt/core.h>

#include "driver/library/errors.hpp"
#include "formats/formats.hpp"
#include "ir/array_operations.hpp"

namespace layc::driver {
namespace {

constexpr const char* converter = "lay_convert";

/// The shuffles for larger elements take five times as long to compile as scalar code, and run no faster.
passes::Vectorize vectorizing_for(const StoredType& from, const StoredType& to) {
    constexpr double most_bytes = 64;
    const double bytes = std::max(from.type.layout.bytes_per_element(), to.type.layout.bytes_per_element());
    return bytes <= most_bytes ? passes::Vectorize::WherePaying : passes::Vectorize::Never;
}

ir::Module conversion_module(const StoredType& from, const StoredType& to, const std::vector<bool>& kept) {
    const std::string name = to.type.name.empty() ? "array" : to.type.name;
    if (!have_one_element(from, to)) throw Error(fmt::format("the array's rank or fields are not those of '{}'", name));
    ir::Module module;
    const int target_type = to.add_to(module);
    const int source_type = from.add_to(module);
    ir::Function& function = module.functions.emplace_back();
    function.name = converter;
    for (const int type : {source_type, target_type}) {
        function.parameters.push_back(
            function.new_storage({.kind = ir::Storage::Kind::ArrayParameter, .name = name, .array_type = type}));
    }
    const ir::StorageId source = function.parameters[0];
    const ir::StorageId target = function.parameters[1];
    ir::Builder builder(module, function);
    // Unlike Allocate, Resize stores no zeros that the copy would only overwrite.
    builder.insert({.code = to.type.rank == 1 ? ir::Opcode::Resize : ir::Opcode::Allocate,
                    .operands = ir::extents_of(builder, source),
                    .storage = target});
    ir::copy_elements(builder, source, target);
    builder.yield();

    const auto is_unused = [&](const ir::Op& op) {
        return op.code == ir::Opcode::Store && op.storage == target && op.leaf < std::ssize(kept) && !kept[op.leaf] &&
               !to.type.leaves[op.leaf].list;
    };
    walk(function.body, [&](ir::Op& op) {
        for (ir::Region& region : op.regions) region.ops.remove_if(is_unused);
    });
    return module;
}

}  // namespace

Conversion::Conversion(const StoredType& from, const StoredType& to, const ir::Machine& machine, int threads,
                       const std::vector<bool>& kept)
    : rank_(to.type.rank),
      layout_(to.type.layout),
      runner_(conversion_module(from, to, kept), {.machine = machine, .vectorize = vectorizing_for(from, to)},
              threads) {}

HostArray Conversion::operator()(const HostArray& source) const {
    HostArray target(source.name(), rank_, layout_);
    try {
        runner_.call(converter, {const_cast<lay::Array*>(&source.descriptor()), &target.descriptor()});
    } catch (const LocatedError& error) {
        throw Error(formats::problem_in(error.what()));
    }
    return target;
}

}  // namespace layc::driver
