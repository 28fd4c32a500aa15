#include "passes/gpu/look_back.hpp"

#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

/// The low bits of a state say what the number above them counts. As both are one word, no fence is needed.
enum Counted : std::int64_t { OwnTile = 1, UpToHere = 2 };
constexpr std::int64_t counted_bits = 2;

Value state_address(Builder& device, StorageId states, Value tile) {
    return device.insert({.code = Opcode::Address, .operands = {tile}, .storage = states}, Scalar::Pointer);
}

void tell(Builder& device, const Thread& thread, Value address, Counted counted, Value number) {
    on_first_thread(device, thread, [&] {
        const Value state =
            device.either(device.apply(Opcode::Shl, {number, device.index(counted_bits)}), device.index(counted));
        device.insert({.code = Opcode::Atomic, .operands = {address, state}, .combine = Opcode::Identity});
    });
}

Value await_state(Builder& device, StorageId states, Value tile) {
    const auto wait = [&](Label known) {
        device.when(device.less(tile, device.index(0)), [&] { device.leave(known, {device.index(UpToHere)}); });
        const Value address = state_address(device, states, tile);
        device.loop({}, [&](const Values&) {
            const Value state = device.bitcast(call(device, Routine::ReadWord, {address}), Scalar::I64);
            device.when(device.less(device.index(0), state), [&] { device.leave(known, {state}); });
            return Values{};
        });
        return Values{device.index(0)};
    };
    return device.scope({Scalar::I64}, wait).result();
}

}  // namespace

void tell_count(Builder& device, const Thread& thread, StorageId states, Value tile, Value count) {
    tell(device, thread, state_address(device, states, tile), OwnTile, count);
}

Value look_back(Builder& device, const Thread& thread, StorageId states, Value tile, Value count) {
    const Value distance = device.convert(thread.index, Scalar::I32);
    const Value none = device.integer(Scalar::I32, thread.count);
    // Each thread reads one tile. The sum ends at the nearest that counts all before it.
    const auto add_up = [&](Label done) {
        device.loop({device.sub(tile, device.index(1)), device.index(0)}, [&](const Values& carried) {
            const Value state = await_state(device, states, device.sub(carried[0], thread.index));
            const Value is_whole = device.less(device.index(0), device.both(state, device.index(UpToHere)));
            const Value nearest = reduce_in_block(device, Opcode::Min, device.select(is_whole, distance, none));
            const Value number = device.apply(Opcode::Shr, {state, device.index(counted_bits)});
            const Value part = device.select(device.less_equal(distance, nearest), number, device.index(0));
            const Value sum = device.add(carried[1], reduce_in_block(device, Opcode::Add, part));
            device.when(device.less(nearest, none), [&] { device.leave(done, {sum}); });
            return Values{device.sub(carried[0], device.index(thread.count)), sum};
        });
        return Values{device.index(0)};
    };
    const Value before = device.scope({Scalar::I64}, add_up).result();
    tell(device, thread, state_address(device, states, tile), UpToHere, device.add(before, count));
    return before;
}

}  // namespace layc::passes::gpu
