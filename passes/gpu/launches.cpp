#include "passes/gpu/launches.hpp"

#include <map>

#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

/// `before` is the place for host code that the launch needs.
void move_large_variables(Module& module, Builder& before, Op& launch) {
    Function& function = before.function();
    std::map<StorageId, StorageId> moved;
    std::int64_t kept_bytes = 0;
    walk_inside(launch, [&](const Op& op) {
        if (op.code != Opcode::Declare || moved.contains(op.storage)) return;
        const Storage variable = function.storage(op.storage);
        const bool fits = variable.extents.empty() || kept_bytes + bytes_of(variable) <= max_thread_bytes;
        if (fits) kept_bytes += bytes_of(variable);
        const Value threads = before.mul(launch.operands[0], before.index(launch.lanes));
        moved[op.storage] =
            fits ? StorageId::None : device_array(module, before, variable, threads, Arrangement::Kind::Soa);
    });
    Builder inside(module, function, launch.body(), launch.body().ops.begin());
    const Values& place = launch.body().arguments;
    const Value thread = inside.add(inside.mul(place[0], inside.index(launch.lanes)), place[1]);
    walk_inside(launch, [&](Op& op) {
        const auto found = is_access(op.code) ? moved.find(op.storage) : moved.end();
        if (found == moved.end() || found->second == StorageId::None) return;
        op.storage = found->second;
        op.operands.insert(op.operands.begin(), thread);
    });
}

StorageId empty_array(Module& module, const Builder& builder, const Storage& variable, Arrangement::Kind arrangement) {
    const int type =
        module.unnamed_array_type({variable.type.scalar, std::nullopt, variable.extents}, 1, {arrangement});
    return builder.function().new_storage(
        {.kind = Storage::Kind::LocalArray, .name = variable.name, .location = builder.location, .array_type = type});
}

}  // namespace

std::int64_t bytes_of(const Storage& variable) { return product(variable.extents) * byte_size(variable.type.scalar); }

void launch(Module& module, Builder& builder, const Grid& grid, const std::function<void(const Thread&)>& body) {
    Function& function = builder.function();
    Op op{.code = Opcode::Launch,
          .operands = {grid.blocks, grid.shared_bytes != Value::None ? grid.shared_bytes : builder.index(0)},
          .regions = std::vector<Region>(1),
          .immediate = grid.waves};
    op.lanes = grid.threads;
    const Thread thread{function.new_value(Scalar::I64, "block"), function.new_value(Scalar::I64, "thread"),
                        function.new_value(Scalar::I64, "blocks"), grid.threads};
    op.body().arguments = {thread.block, thread.index, thread.blocks};
    builder.inside(op.body(), [&] { body(thread), builder.yield(); });
    move_large_variables(module, builder, op);
    builder.insert(std::move(op));
}

void for_each_step(Builder& builder, Value first, Value end, Value step, const std::function<void(Value)>& body) {
    builder.scope({}, [&](Label done) {
        builder.loop({first}, [&](const Values& at) {
            builder.when(builder.less_equal(end, at[0]), [&] { builder.leave(done); });
            body(at[0]);
            return Values{builder.add(at[0], step)};
        });
        return Values{};
    });
}

void share_in_block(Builder& builder, const Thread& thread, Value count, const std::function<void(Value)>& body) {
    for_each_step(builder, thread.index, count, builder.index(thread.count), body);
}

void on_first_thread(Builder& builder, const Thread& thread, const std::function<void()>& body) {
    builder.when(builder.equal(thread.index, builder.index(0)), body);
}

void barrier(Builder& builder) { builder.insert({.code = Opcode::Barrier}); }

Value shared_memory(Builder& builder, Value offset) {
    return builder.apply(Opcode::Offset, {builder.insert({.code = Opcode::Shared}, Scalar::Pointer), offset});
}

Value reduce_in_block(Builder& builder, Opcode combine, Value value) {
    return builder.insert({.code = Opcode::BlockReduce, .operands = {value}, .combine = combine}, builder.type(value));
}

void inline_round(Builder& builder, const Op& loop, Value index) {
    ValueMap map{{loop.body().arguments[0], index}};
    for (const Op& op : loop.body().ops) {
        if (op.code != Opcode::Yield) builder.clone(op, map);
    }
}

Value divide_up(Builder& builder, Value count, Value size) {
    Value rounded = builder.add(count, builder.add(size, builder.index(-1)));
    split_off(builder, rounded, size);
    return rounded;
}

Value split_off(Builder& builder, Value& position, Value extent) {
    const Value whole = position;
    const Values operands{builder.bitcast(whole, Scalar::U64), builder.bitcast(extent, Scalar::U64)};
    position = builder.bitcast(builder.apply(Opcode::Div, operands), Scalar::I64);
    return builder.sub(whole, builder.mul(position, extent));
}

Value read_from(Builder& builder, Value pointer, Value offset, Scalar scalar) {
    return read_at(builder, builder.apply(Opcode::Offset, {pointer, offset}), 0, scalar);
}

void write_to(Builder& builder, Value pointer, Value offset, Value value) {
    write_at(builder, builder.apply(Opcode::Offset, {pointer, offset}), 0, value);
}

StorageId device_array(Module& module, Builder& builder, const Storage& variable, Value length,
                       Arrangement::Kind arrangement) {
    const StorageId array = empty_array(module, builder, variable, arrangement);
    // In a loop it keeps its memory, and being empty it has nothing to copy if it grows.
    for (const Value each : {builder.index(0), length}) {
        builder.insert({.code = Opcode::Resize, .operands = {each}, .storage = array});
    }
    return array;
}

StorageId device_array(Module& module, Builder& builder, const std::string& name, Scalar scalar, Value length) {
    return device_array(module, builder, {.name = name, .type = scalar}, length);
}

StorageId zeroed_words(Module& module, Builder& builder, const std::string& name, Value length) {
    const StorageId array = empty_array(module, builder, {.name = name, .type = Scalar::I64}, Arrangement::Kind::Aos);
    builder.insert({.code = Opcode::Allocate, .operands = {length}, .storage = array});
    return array;
}

Value start_of(Builder& builder, StorageId array) {
    return builder.insert({.code = Opcode::Block, .storage = array}, Scalar::Pointer);
}

void call_or_fail(Builder& builder, Routine routine, Values arguments) {
    const Value done = call(builder, routine, std::move(arguments));
    builder.when(builder.invert(done), [&] { builder.insert({.code = Opcode::Fail}); }).cold = true;
}

Value read_back(Builder& builder, StorageId array, Value bytes, std::int64_t most_bytes) {
    const Value copy = stack_memory(builder, most_bytes);
    call_or_fail(builder, Routine::Transfer, {copy, start_of(builder, array), bytes});
    return copy;
}

}  // namespace layc::passes::gpu
