#include "passes/gpu/tiles.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "passes/gpu/uses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

constexpr std::int64_t max_tile_element_bytes = 128;
/// What one instruction reads from shared memory.
constexpr std::int64_t tile_word_bytes = 16;
constexpr Bits min_tiled_trips = 64;

bool is_short(const Function& function, const Op& loop) {
    const auto begin = function.constant(loop.operands[0]);
    const auto end = function.constant(loop.operands[1]);
    return begin && end && *end - *begin < min_tiled_trips;
}

/// The one operation of the loop's body that uses the value, if it needs nothing else that varies.
const Op* next_step(const Op& loop, Value value, const std::set<Value>& inside) {
    std::vector<const Op*> users;
    walk_inside(loop, [&](const Op& op) {
        if (std::ranges::count(op.operands, value) > 0) users.push_back(&op);
    });
    const auto is_user = [&](const Op& op) { return &op == users[0]; };
    const auto is_known = [&](Value each) { return each == value || !inside.contains(each); };
    const bool follows = users.size() == 1 && is_arithmetic(users[0]->code) &&
                         std::ranges::any_of(loop.body().ops, is_user) &&
                         std::ranges::all_of(users[0]->operands, is_known);
    return follows ? users[0] : nullptr;
}

}  // namespace

Tiles::Tiles(const Function& function, const Op& loop) : loop_(loop) {
    const analysis::Effects all = analysis::effects_of(loop);
    // A thread that failed would leave a gap in the tile.
    if (all.checks > 0) return;
    const std::set<Value> inside = defined_in(loop);
    for (const Op& op : loop.body().ops) {
        analysis::Effects effects = analysis::effects_of(op);
        effects.declared = all.declared;
        bool has_atomic = op.code == Opcode::Atomic;
        walk_inside(op, [&](const Op& inner) { has_atomic |= inner.code == Opcode::Atomic; });
        if (has_atomic || writes_outside(effects)) break;
        if (op.code != Opcode::For || is_short(function, op)) continue;
        if (inside.contains(op.operands[0]) || inside.contains(op.operands[1])) continue;
        if (Walk walk = plan_walk(function, op, all, inside); !walk.fields.empty()) walks_[&op] = std::move(walk);
    }
}

Tiles::Walk Tiles::plan_walk(const Function& function, const Op& inner, const analysis::Effects& all,
                             const std::set<Value>& inside) {
    const Value index = inner.body().arguments[0];
    const auto is_common = [&](Value each) { return each == index || !inside.contains(each); };
    Walk walk;
    for (const Op& op : inner.body().ops) {
        if (op.code != Opcode::Load || !function.storage(op.storage).is_array() || all.changes({op.storage, op.leaf}))
            continue;
        if (std::ranges::count(op.operands, index) == 0 || !std::ranges::all_of(op.operands, is_common)) continue;
        Field field{{&op}};
        while (const Op* step = next_step(inner, field.value(), inside)) field.steps.push_back(step);
        field.bytes = byte_size(function.type(field.value()).scalar);
        if (walk.element_bytes + field.bytes > max_tile_element_bytes) break;
        walk.element_bytes += field.bytes;
        walk.fields.push_back(std::move(field));
    }
    std::ranges::stable_sort(walk.fields, std::greater(), &Field::bytes);
    std::int64_t offset = 0;
    for (Field& field : walk.fields) field.offset = std::exchange(offset, offset + field.bytes);
    const auto unit = std::min(tile_word_bytes, static_cast<std::int64_t>(std::bit_ceil(static_cast<Bits>(offset))));
    walk.element_bytes = (offset + unit - 1) & -unit;
    return walk;
}

std::int64_t Tiles::bytes_per_thread() const {
    std::int64_t bytes = 0;
    for (const auto& [inner, walk] : walks_) bytes = std::max(bytes, walk.element_bytes);
    return bytes;
}

void Tiles::run_loop(Builder& device, const Thread& thread, Value offset) const {
    const Value count = loop_.operands[1];
    const Value threads = device.index(thread.count);
    for_each_step(device, device.mul(thread.block, threads), count, device.mul(thread.blocks, threads),
                  [&](Value base) {
                      const Value item = device.add(base, thread.index);
                      const Value last = device.sub(count, device.index(1));
                      ValueMap map{{loop_.body().arguments[0], device.apply(Opcode::Min, {item, last})}};
                      auto op = loop_.body().ops.begin();
                      for (std::size_t left = walks_.size(); left > 0; ++op) {
                          if (const auto walk = walks_.find(&*op); walk != walks_.end()) {
                              walk_in_tiles(device, thread, offset, *op, walk->second, map);
                              --left;
                          } else {
                              device.clone(*op, map);
                          }
                      }
                      device.when(device.less(item, count), [&] {
                          for (; op != loop_.body().ops.end(); ++op) device.clone(*op, map);
                      });
                  });
}

void Tiles::walk_in_tiles(Builder& device, const Thread& thread, Value offset, const Op& inner, const Walk& walk,
                          ValueMap& map) {
    const Values& arguments = inner.body().arguments;
    const Value threads = device.index(thread.count);
    const Value begin = inner.operands[0];
    const Value trips =
        device.select(device.less(begin, inner.operands[1]), device.sub(inner.operands[1], begin), device.index(0));
    const auto element = [&](Value slot) {
        return shared_memory(device, device.add(offset, device.mul(slot, device.index(walk.element_bytes))));
    };
    const auto use_element = [&](Value first, Value slot, const Values& carried) {
        map[arguments[0]] = device.add(first, slot);
        for (std::size_t index = 0; index < carried.size(); ++index) map[arguments[index + 1]] = carried[index];
        const Value place = element(slot);
        std::set<const Op*> done;
        for (const Field& field : walk.fields) {
            map[field.value()] = read_at(device, place, field.offset, device.type(field.value()).scalar);
            done.insert(field.steps.begin(), field.steps.end());
        }
        for (const Op& op : inner.body().ops) {
            if (!done.contains(&op)) device.clone(op, map);
        }
        return Values{};
    };
    Values initial(inner.operands.begin() + 2, inner.operands.end());
    for (Value& value : initial) value = map.contains(value) ? map[value] : value;

    const auto use_tile = [&](Value tile, const Values& before) {
        const Value done = device.mul(tile, threads);
        const Value first = device.add(begin, done);
        const Value size = device.apply(Opcode::Min, {device.sub(trips, done), threads});
        device.when(device.less(thread.index, size), [&] {
            ValueMap own{{arguments[0], device.add(first, thread.index)}};
            for (const Field& field : walk.fields) {
                for (const Op* step : field.steps) device.clone(*step, own);
            }
            const Value place = element(thread.index);
            for (const Field& field : walk.fields) write_at(device, place, field.offset, own[field.value()]);
        });
        barrier(device);
        const auto use_slots = [&](Value count) {
            Op& slots = device.for_range(device.index(0), count, before, [&](Value slot, const Values& carried) {
                return use_element(first, slot, carried);
            });
            slots.location = inner.location;
            return slots.results;
        };
        std::vector<Type> types;
        for (const Value value : before) types.push_back(device.type(value));
        // Given a constant count, CUDA's compiler unrolls a short loop further and spends less on counting.
        const Values after = !is_light(analysis::effects_of(inner.body()))
                                 ? use_slots(size)
                                 : device
                                       .branch(
                                           device.less(size, threads), types, [&] { return use_slots(size); },
                                           [&] { return use_slots(threads); })
                                       .results;
        barrier(device);
        return after;
    };
    const Op& tiles = device.for_range(device.index(0), divide_up(device, trips, threads), initial, use_tile);
    for (std::size_t index = 0; index < tiles.results.size(); ++index) map[inner.results[index]] = tiles.results[index];
}

}  // namespace layc::passes::gpu
