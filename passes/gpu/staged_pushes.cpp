#include "passes/gpu/staged_pushes.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/gpu/look_back.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/gpu/wide_accesses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

/// With histograms, and without, in the 48 KB that every GPU gives a block.
constexpr std::int64_t max_stage_bytes[] = {16 << 10, 32 << 10};
constexpr int fewest_staging_threads = 32;
/// Of light iterations. Long tiles make the waits between them count less.
constexpr int most_per_thread = 16;
constexpr std::int64_t max_slice_bytes = 512 << 20;

/// Shared memory starts with the number of the tile, and then the iterations that pushed, in order.
constexpr std::int64_t order_start = 16;
constexpr Scalar order_scalar = Scalar::U16;

/// Makes a thread that fails go on after this scope, because other blocks wait for what its own has yet to tell.
void survive_checks(const Builder& device, Region& region, Label after) {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        for (Region& inner : op->regions) survive_checks(device, inner, after);
        if (op->code != Opcode::Check) continue;
        Builder here(device.module(), device.function(), region, op);
        const auto report = [&] {
            call_with_message(here, Routine::Fail, here.module().error_prefix(op->location), op->text,
                              std::span(op->operands).subspan(1));
            here.leave(after);
        };
        here.when(here.invert(op->operands[0]), report).cold = true;
        region.ops.erase(op);
    }
}

}  // namespace

std::optional<StagedPushes> StagedPushes::plan(const Module& module, const Function& function, Op& loop, int threads) {
    const analysis::Effects effects = analysis::effects_of(loop.body());
    if (effects.reshaped.empty()) return std::nullopt;
    StagedPushes pushes(loop);
    for (const StorageId array : effects.reshaped) {
        if (most_pushes(loop.body(), array) != 1) return std::nullopt;
        pushes.targets_.push_back({array});
    }
    bool accumulates = false;
    for (const auto& [place, uses] : uses_in(loop.body())) {
        const auto target = std::ranges::find(pushes.targets_, place.first, &Target::array);
        if (target != pushes.targets_.end()) target->leaves[place.second] = 0;
        accumulates |= function.storage(place.first).is_array() && uses.has(Opcode::Accumulate);
    }

    pushes.threads_ = threads;
    pushes.per_thread_ = is_light(effects) ? most_per_thread : 1;
    for (; pushes.threads_ >= fewest_staging_threads;
         (pushes.per_thread_ > 1 ? pushes.per_thread_ : pushes.threads_) /= 2) {
        pushes.arrange_shared_memory(module, function);
        if (pushes.shared_bytes_ <= max_stage_bytes[accumulates ? 0 : 1]) return pushes;
    }
    return std::nullopt;
}

bool StagedPushes::can_be_wide() const { return per_thread_ >= wide_lanes; }

void StagedPushes::arrange_shared_memory(const Module& module, const Function& function) {
    const std::int64_t start = order_start + tile_length() * byte_size(order_scalar);
    element_bytes_ = 0;
    for (Target& target : targets_) {
        target.flags = start + tile_length() * element_bytes_++;
        for (auto& [index, offset] : target.leaves) {
            const Leaf leaf = module.leaf(function.storage(target.array), index);
            offset = start + tile_length() * element_bytes_;
            element_bytes_ += leaf.slot_count() * byte_size(leaf.scalar);
        }
    }
    shared_bytes_ = start + tile_length() * element_bytes_;
}

Value StagedPushes::shared_at(Builder& device, std::int64_t start, Value index, Scalar scalar) const {
    const Value bytes = device.add(device.index(start), device.mul(index, device.index(byte_size(scalar))));
    return shared_memory(device, device.add(offset_, bytes));
}

Value StagedPushes::staged(Builder& device, const Target& target, int leaf, std::span<const Value> inner,
                           Value slot) const {
    const Leaf facts = device.module().leaf(device.function().storage(target.array), leaf);
    Value plane = device.index(0);
    for (std::size_t axis = 0; axis < inner.size(); ++axis) {
        plane = device.add(device.mul(plane, device.index(facts.extents[axis])), inner[axis]);
    }
    const Value index = device.add(device.mul(plane, device.index(tile_length())), slot);
    return shared_at(device, target.leaves.at(leaf), index, facts.scalar);
}

void StagedPushes::stage(const Builder& host, Value offset) {
    offset_ = offset;
    tile_start_ = host.function().new_value(Scalar::I64);
    stage_in(host, loop_->body());
}

void StagedPushes::stage_in(const Builder& host, Region& region) const {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        for (Region& inner : op->regions) stage_in(host, inner);
        const auto target = std::ranges::find(targets_, op->storage, &Target::array);
        if (target == targets_.end()) continue;
        Builder device(host.module(), host.function(), region, op);
        if (op->code == Opcode::Append) {
            const Value slot = device.sub(loop_->body().arguments[0], tile_start_);
            write_at(device, shared_at(device, target->flags, slot, Scalar::U8), 0, device.integer(Scalar::U8, 1));
            replace_with(*op, slot);
        } else if (op->code == Opcode::Store) {
            write_at(device, staged(device, *target, op->leaf, op->indices().subspan(1), op->operands[0]), 0,
                     op->stored());
            region.ops.erase(op);
        }
    }
}

void StagedPushes::for_each_slice(Module& module, Builder& host, const std::function<void()>& launch_one) {
    const Value length = host.index(max_slice_bytes / element_bytes_ & -tile_length());
    const Value trips = loop_->operands[1];
    const auto resize = [&](const Target& target, Value more) {
        host.insert({.code = Opcode::Resize, .operands = {host.add(target.old_length, more)}, .storage = target.array});
    };
    for_each_step(host, host.index(0), trips, length, [&](Value begin) {
        begin_ = begin;
        end_ = host.apply(Opcode::Min, {host.add(begin, length), trips});
        const Value count = host.sub(end_, begin_);
        counters_ = zeroed_words(module, host, "counters", host.index(std::ssize(targets_) + 1));
        for (Target& target : targets_) {
            target.states = zeroed_words(module, host, "tiles", divide_up(host, count, host.index(tile_length())));
            target.old_length = host.extent(target.array, 0);
            // The room stays. If an earlier launch turns out to have failed, the array has no element that was not
            // stored.
            resize(target, count);
            resize(target, host.index(0));
        }
        launch_one();
        const std::int64_t word = byte_size(Scalar::I64);
        const std::int64_t bytes = word * (std::ssize(targets_) + 1);
        const Value totals = read_back(host, counters_, host.index(bytes), bytes);
        std::int64_t offset = 0;
        for (const Target& target : targets_) resize(target, read_at(host, totals, offset += word, Scalar::I64));
    });
}

void StagedPushes::for_each_flag_word(Builder& device, const Thread& thread, const Target& target,
                                      const std::function<void(Value, Scalar)>& body) const {
    const Scalar word = integer_of(byte_bits * std::min(per_thread_, byte_size(Scalar::U32)), false);
    const Value first =
        shared_at(device, target.flags, device.mul(thread.index, device.index(per_thread_)), Scalar::U8);
    for (int byte = 0; byte < per_thread_; byte += byte_size(word)) body(offset_by(device, first, byte), word);
}

Value StagedPushes::take_tile(Builder& device, const Thread& thread) const {
    for (const Target& target : targets_) {
        for_each_flag_word(device, thread, target,
                           [&](Value address, Scalar word) { write_at(device, address, 0, device.integer(word, 0)); });
    }
    const Value number = shared_memory(device, offset_);
    on_first_thread(device, thread, [&] {
        const Op take{.code = Opcode::Atomic, .operands = {start_of(device, counters_), device.index(1)}};
        write_at(device, number, 0, device.insert(take, Scalar::I64));
    });
    barrier(device);
    return read_at(device, number, 0, Scalar::I64);
}

void StagedPushes::run_tile(Builder& device, const Thread& thread, Value first, bool is_wide) const {
    rename_operands(*loop_, {{tile_start_, first}});
    const int lanes = is_wide ? wide_lanes : 1;
    Value own = first;
    split_off(device, own, device.index(lanes));
    own = device.add(own, thread.index);
    device.scope({}, [&](Label after) {
        device.for_range(device.index(0), device.index(per_thread_ / lanes), [&](Value round) {
            const Value item = device.add(own, device.mul(round, device.index(threads_)));
            device.when(device.less(device.mul(item, device.index(lanes)), end_),
                        [&] { is_wide ? run_wide_group(device, *loop_, item) : inline_round(device, *loop_, item); });
        });
        survive_checks(device, device.region(), after);
        return Values{};
    });
    barrier(device);
}

Value StagedPushes::list_pushed(Builder& device, const Thread& thread, const Target& target, Value tile) const {
    Values words;
    Value own = device.index(0);
    for_each_flag_word(device, thread, target, [&](Value address, Scalar word) {
        words.push_back(read_at(device, address, 0, word));
        own = device.add(own, device.convert(device.apply(Opcode::Popcount, {words.back()}), Scalar::I64));
    });
    const Value running = stack_memory(device, byte_size(Scalar::I64));
    write_at(device, running, 0, device.index(0));
    Value position = device.insert({.code = Opcode::BlockScan, .operands = {own, running}}, Scalar::I64);
    const Value count = read_at(device, running, 0, Scalar::I64);
    tell_count(device, thread, target.states, tile, count);

    Value slot = device.mul(thread.index, device.index(per_thread_));
    for (const Value word : words) {
        const Type type = device.type(word);
        for (int bit = 0; bit < bit_size(type.scalar); bit += byte_bits) {
            const Value flag =
                device.both(device.apply(Opcode::Shr, {word, device.integer(type, bit)}), device.integer(type, 1));
            device.when(device.convert(flag, Scalar::Bool), [&] {
                write_at(device, shared_at(device, order_start, position, order_scalar), 0,
                         device.convert(slot, order_scalar));
            });
            position = device.add(position, device.convert(flag, Scalar::I64));
            slot = device.add(slot, device.index(1));
        }
    }
    return count;
}

void StagedPushes::store_pushed(Builder& device, const Thread& thread, const Target& target, Value before,
                                Value count) const {
    const ArrayType& type = device.module().array_types[device.function().storage(target.array).array_type];
    const Value first = device.add(target.old_length, before);
    share_in_block(device, thread, count, [&](Value position) {
        const Value listed = read_at(device, shared_at(device, order_start, position, order_scalar), 0, order_scalar);
        const Value slot = device.convert(listed, Scalar::I64);
        for (const auto& entry : target.leaves) {
            const int leaf = entry.first;
            for_each_slot(device, type.leaves[leaf].extents, [&](const Values& inner) {
                const Value value =
                    read_at(device, staged(device, target, leaf, inner, slot), 0, type.leaves[leaf].scalar);
                device.store(target.array, leaf, joined({device.add(first, position)}, inner), value).shared =
                    type.layout.placements[leaf].is_bit_field;
            });
        }
    });
}

void StagedPushes::run_slice(Builder& device, const Thread& thread, bool is_wide) const {
    device.scope({}, [&](Label done) {
        device.loop({}, [&](const Values&) {
            const Value tile = take_tile(device, thread);
            const Value first = device.add(begin_, device.mul(tile, device.index(tile_length())));
            device.when(device.less_equal(end_, first), [&] { device.leave(done); });
            run_tile(device, thread, first, is_wide);
            const Value is_last = device.less_equal(end_, device.add(first, device.index(tile_length())));
            std::int64_t counter = 0;
            for (const Target& target : targets_) {
                const Value count = list_pushed(device, thread, target, tile);
                // Its barriers also complete the list.
                const Value before = look_back(device, thread, target.states, tile, count);
                store_pushed(device, thread, target, before, count);
                device.when(device.both(is_last, device.equal(thread.index, device.index(0))),
                            [&] { device.store(counters_, 0, {device.index(++counter)}, device.add(before, count)); });
            }
            return Values{};
        });
        return Values{};
    });
}

}  // namespace layc::passes::gpu
