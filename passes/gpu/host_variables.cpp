#include "passes/gpu/host_variables.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/gpu/launches.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

bool is_fixed_load(const Function& function, const Op& op) {
    auto extent = function.storage(op.storage).extents.begin();
    return op.code == Opcode::Load && std::ranges::all_of(op.operands, [&](Value index) {
               return function.constant(index).value_or(~Bits{0}) < static_cast<Bits>(*extent++);
           });
}

void load_on_host(Builder& before, Op& load) {
    Values indices;
    for (const Value index : load.operands) {
        indices.push_back(before.constant(Scalar::I64, *before.function().constant(index)));
    }
    replace_with(load, before.load(load.storage, 0, indices));
}

void mirror(Module& module, StorageId id, const Uses& uses, Builder& before, Builder& after) {
    const Storage variable = before.function().storage(id);
    const StorageId array = device_array(module, before, variable, before.index(1));
    const Value bytes = before.index(bytes_of(variable));
    const Value packed = stack_memory(before, bytes_of(variable));
    for_each_scalar(before, variable,
                    [&](const Values& at, Value offset) { write_to(before, packed, offset, before.load(id, 0, at)); });
    call_or_fail(before, Routine::Transfer, {start_of(before, array), packed, bytes});
    const Value only_element = before.index(0);
    for (Op* op : uses.ops) {
        op->storage = array;
        op->operands.insert(op->operands.begin(), only_element);
    }
    if (uses.are_all(Opcode::Load)) return;
    call_or_fail(after, Routine::Transfer, {packed, start_of(after, array), bytes});
    for_each_scalar(after, variable, [&](const Values& at, Value offset) {
        after.store(id, 0, at, read_from(after, packed, offset, variable.type.scalar));
    });
}

}  // namespace

void lend_host_variables(Module& module, Region& code, Builder& before, Builder& after,
                         const std::set<StorageId>& excepted) {
    const Function& function = before.function();
    for (const auto& [place, uses] : uses_in(code)) {
        const Storage& storage = function.storage(place.first);
        if (storage.is_array() || storage.kind == Storage::Kind::Table || excepted.contains(place.first)) continue;
        if (std::ranges::all_of(uses.ops, [&](const Op* op) { return is_fixed_load(function, *op); })) {
            for (Op* load : uses.ops) load_on_host(before, *load);
        } else {
            mirror(module, place.first, uses, before, after);
        }
    }
}

void for_each_scalar(Builder& builder, const Storage& variable, const std::function<void(const Values&, Value)>& body) {
    for_each_slot(builder, variable.extents, [&](const Values& at) {
        Value slot = builder.index(0);
        for (std::size_t axis = 0; axis < at.size(); ++axis) {
            slot = builder.add(builder.mul(slot, builder.index(variable.extents[axis])), at[axis]);
        }
        body(at, builder.mul(slot, builder.index(byte_size(variable.type.scalar))));
    });
}

}  // namespace layc::passes::gpu
