#include "passes/gpu/reductions.hpp"

#include "ir/array_operations.hpp"
#include "ir/evaluate.hpp"
#include "passes/gpu/host_variables.hpp"
#include "passes/gpu/uses.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

constexpr std::int64_t max_own_integers = 16;
constexpr std::int64_t result_alignment = 8;

}  // namespace

Reductions::Reductions(Function& function, Op& loop, const Values& indices) {
    for (const auto& [place, uses] : uses_in(loop.body())) {
        Storage variable = function.storage(place.first);
        if (variable.is_array() || !uses.is_one_accumulation() || uses.is_owned_by(indices)) continue;
        if (!is_float(variable.type.scalar) && product(variable.extents) > max_own_integers) continue;
        has_floats_ |= is_float(variable.type.scalar);
        variable.kind = Storage::Kind::Local;
        reductions_.push_back({place.first, function.new_storage(variable), uses.ops[0]->combine, bytes_});
        bytes_ += (bytes_of(variable) + result_alignment - 1) & -result_alignment;
        for (Op* op : uses.ops) op->storage = reductions_.back().own;
    }
}

std::set<StorageId> Reductions::own_variables() const {
    std::set<StorageId> own;
    for (const Reduction& reduction : reductions_) own.insert(reduction.own);
    return own;
}

void Reductions::prepare(Module& module, Builder& host, Value blocks) {
    if (!empty()) results_ = device_array(module, host, "partials", Scalar::U8, host.mul(blocks, host.index(bytes_)));
}

void Reductions::start(Builder& device) const {
    for (const Reduction& reduction : reductions_) {
        const Storage own = device.function().storage(reduction.own);
        device.insert({.code = Opcode::Declare, .storage = reduction.own});
        const Value neutral = device.constant(own.type, neutral_element(reduction.combine, own.type.scalar));
        for_each_slot(device, own.extents, [&](const Values& at) { device.store(reduction.own, 0, at, neutral); });
    }
}

Value Reductions::results_of(Builder& builder, Value results, Value block, const Reduction& reduction) const {
    const Value offset = builder.add(builder.mul(block, builder.index(bytes_)), builder.index(reduction.offset));
    return builder.apply(Opcode::Offset, {results, offset});
}

void Reductions::finish(Builder& device, const Thread& thread) const {
    for (const Reduction& reduction : reductions_) {
        const Value results = results_of(device, start_of(device, results_), thread.block, reduction);
        for_each_scalar(device, device.function().storage(reduction.own), [&](const Values& at, Value offset) {
            const Value total = reduce_in_block(device, reduction.combine, device.load(reduction.own, 0, at));
            on_first_thread(device, thread, [&] { write_to(device, results, offset, total); });
        });
    }
}

void Reductions::merge(Builder& host, Value blocks, std::int64_t most_blocks) const {
    if (empty()) return;
    const Value all = read_back(host, results_, host.mul(blocks, host.index(bytes_)), most_blocks * bytes_);
    host.for_range(host.index(0), blocks, [&](Value block) {
        for (const Reduction& reduction : reductions_) {
            const Storage variable = host.function().storage(reduction.variable);
            const Value results = results_of(host, all, block, reduction);
            for_each_scalar(host, variable, [&](const Values& at, Value offset) {
                const Value part = read_from(host, results, offset, variable.type.scalar);
                host.update(reduction.combine, reduction.variable, 0, at, part).code = Opcode::Accumulate;
            });
        }
    });
}

}  // namespace layc::passes::gpu
