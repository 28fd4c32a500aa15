#include "passes/gpu/tiles.hpp"

#include <algorithm>
#include <bit>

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

}  // namespace

Tiles::Tiles(const Module& module, const Function& function, const Op& loop) : loop_(loop) {
    const analysis::Effects all = analysis::effects_of(loop);
    // A thread that failed would leave a gap in the tile.
    if (all.checks > 0) return;
    const std::set<Value> inside = defined_in(loop);
    const auto size_of = [&](const Op* load) {
        return byte_size(module.scalar(function.storage(load->storage), load->leaf));
    };
    for (const Op& op : loop.body().ops) {
        analysis::Effects effects = analysis::effects_of(op);
        effects.declared = all.declared;
        bool has_atomic = op.code == Opcode::Atomic;
        walk_inside(op, [&](const Op& inner) { has_atomic |= inner.code == Opcode::Atomic; });
        if (has_atomic || writes_outside(effects)) break;
        if (op.code != Opcode::For || is_short(function, op)) continue;
        if (inside.contains(op.operands[0]) || inside.contains(op.operands[1])) continue;

        const Value index = op.body().arguments[0];
        std::vector<const Op*> loads;
        for (const Op& inner : op.body().ops) {
            if (inner.code != Opcode::Load || !function.storage(inner.storage).is_array()) continue;
            const auto is_common = [&](Value each) { return each == index || !inside.contains(each); };
            if (!all.changes({inner.storage, inner.leaf}) && std::ranges::count(inner.operands, index) > 0 &&
                std::ranges::all_of(inner.operands, is_common)) {
                loads.push_back(&inner);
            }
        }
        std::ranges::stable_sort(loads, std::greater(), size_of);
        Walk walk;
        for (const Op* load : loads) {
            if (walk.element_bytes + size_of(load) > max_tile_element_bytes) break;
            walk.loads.emplace_back(load, walk.element_bytes);
            walk.element_bytes += size_of(load);
        }
        if (loads.empty()) continue;
        const std::int64_t unit = std::min<std::int64_t>(tile_word_bytes, std::bit_ceil(Bits(walk.element_bytes)));
        walk.element_bytes = (walk.element_bytes + unit - 1) & -unit;
        walks_[&op] = std::move(walk);
    }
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
        for (const auto& [load, at] : walk.loads) {
            map[load->result()] = read_at(device, place, at, device.type(load->result()).scalar);
        }
        for (const Op& op : inner.body().ops) {
            if (std::ranges::count(walk.loads, &op, [](auto& entry) { return entry.first; }) == 0)
                device.clone(op, map);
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
            for (const auto& [load, at] : walk.loads) device.clone(*load, own);
            const Value place = element(thread.index);
            for (const auto& [load, at] : walk.loads) write_at(device, place, at, own[load->result()]);
        });
        barrier(device);
        Op& slots = device.for_range(device.index(0), size, before, [&](Value slot, const Values& carried) {
            return use_element(first, slot, carried);
        });
        slots.location = inner.location;
        barrier(device);
        return slots.results;
    };
    const Op& tiles = device.for_range(device.index(0), divide_up(device, trips, threads), initial, use_tile);
    for (std::size_t index = 0; index < tiles.results.size(); ++index) map[inner.results[index]] = tiles.results[index];
}

}  // namespace layc::passes::gpu
