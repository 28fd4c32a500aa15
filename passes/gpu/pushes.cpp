#include "passes/gpu/pushes.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/gpu/parallel_launch.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {

using namespace ir;

namespace {

constexpr std::int64_t total_bytes = 8;

/// Adds the places that a run of the region may read after it has written them.
void find_rereads(const Region& region, std::set<analysis::Place>& written, std::set<analysis::Place>& reread) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::For || op.code == Opcode::Loop) written.merge(analysis::effects_of(op).written);
        if (op.code == Opcode::Load && written.contains({op.storage, op.leaf})) reread.emplace(op.storage, op.leaf);
        if (is_access(op.code) && op.code != Opcode::Load) written.emplace(op.storage, op.leaf);
        for (const Region& inner : op.regions) find_rereads(inner, written, reread);
    }
}

/// A new array with a copy of one leaf.
StorageId copy_of_leaf(Module& module, Builder& host, analysis::Place place) {
    Function& function = host.function();
    Storage storage = function.storage(place.first);
    const Leaf leaf = module.leaf(storage, place.second);
    storage.kind = Storage::Kind::LocalArray;
    storage.array_type = module.unnamed_array_type({leaf.scalar, std::nullopt, leaf.extents}, module.rank(storage), {});
    const StorageId copy = function.new_storage(std::move(storage));
    const Values extents = extents_of(host, place.first);
    host.insert({.code = Opcode::Allocate, .operands = extents, .storage = copy});
    host.scope({}, [&](Label) {
        for_each_index(host, extents, true, [&](const Values& element) {
            for_each_slot(host, leaf.extents, [&](const Values& inner) {
                const Values at = joined(element, inner);
                host.store(copy, 0, at, host.load(place.first, place.second, at));
            });
        });
        launch_in_parallel(module, function, host.region(), std::prev(host.region().ops.end()));
        return Values{};
    });
    return copy;
}

/// Makes a copy of the loop change nothing that lasts. What it reads back, it writes to copies.
void make_dry_run(Module& module, Builder& host, Op& loop) {
    std::set<analysis::Place> written;
    std::set<analysis::Place> reread;
    find_rereads(loop.body(), written, reread);
    std::set<const Op*> dropped;
    for (const auto& [place, uses] : uses_in(loop.body())) {
        const StorageId copy = reread.contains(place) ? copy_of_leaf(module, host, place) : StorageId::None;
        for (Op* op : uses.ops) {
            if (copy != StorageId::None) {
                op->storage = copy;
                op->leaf = 0;
            } else if (op->code != Opcode::Load) {
                dropped.insert(op);
            }
        }
    }
    erase_ops(loop.body(), [&](const Op& op) { return dropped.contains(&op); });
}

void add_to(Builder& builder, StorageId variable, Value value) {
    builder.store(variable, builder.add(builder.load(variable), value));
}

StorageId declare_zero(Builder& builder, const std::string& name) {
    const StorageId variable = builder.declare(Scalar::I64, {}, name);
    builder.store(variable, builder.index(0));
    return variable;
}

}  // namespace

Pushes::Pushes(Module& module, Builder& host, Op& loop, const Grid& grid, std::int64_t most_blocks) : loop_(loop) {
    const Value threads = host.index(grid.threads);
    span_ = host.mul(divide_up(host, divide_up(host, loop.operands[1], grid.blocks), threads), threads);
    const analysis::Effects effects = analysis::effects_of(loop);
    for (const analysis::Place& place : effects.written) {
        only_pushes_ &= effects.reshaped.contains(place.first) || effects.declared.contains(place.first);
    }
    for (const StorageId array : effects.reshaped) {
        const std::string name = host.function().storage(array).name;
        const Scalar counter = most_pushes(loop.body(), array) >> 8 == 0 ? Scalar::U8 : Scalar::I64;
        targets_.push_back({array, device_array(module, host, name, counter, loop.operands[1]),
                            device_array(module, host, name, Scalar::I64, grid.blocks),
                            host.function().new_storage({.name = name + ".next"}), host.extent(array, 0)});
    }
    advance_cursors(host, loop.body());
    count(module, host, grid);
    for (const Target& target : targets_) {
        const Value bytes = host.mul(grid.blocks, host.index(total_bytes));
        const Value totals = read_back(host, target.totals, bytes, most_blocks * total_bytes);
        const Op& sum = host.for_range(host.index(0), grid.blocks, {target.old_length}, [&](Value block, auto& length) {
            const Value total = read_from(host, totals, host.mul(block, host.index(total_bytes)), Scalar::I64);
            return Values{host.add(length[0], total)};
        });
        host.insert({.code = Opcode::Resize, .operands = sum.results, .storage = target.array});
    }
}

void Pushes::advance_cursors(const Builder& host, Region& region) const {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) advance_cursors(host, inner);
        if (op->code != Opcode::Append) continue;
        const StorageId cursor = std::ranges::find(targets_, op->storage, &Target::array)->cursor;
        Builder device(host.module(), host.function(), region, op);
        const Value index = device.load(cursor);
        add_to(device, cursor, device.index(1));
        replace_with(*op, index);
    }
}

void Pushes::count(Module& module, Builder& host, const Grid& grid) const {
    Region unused;
    Builder aside(module, host.function(), unused);
    ValueMap unchanged;
    Op& dry_run = aside.clone(loop_, unchanged);
    Builder start(module, host.function(), dry_run.body(), dry_run.body().ops.begin());
    for (const Target& target : targets_) {
        start.insert({.code = Opcode::Declare, .storage = target.cursor});
        start.store(target.cursor, start.index(0));
    }
    make_dry_run(module, host, dry_run);

    launch(module, host, grid, [&](const Thread& thread) {
        std::vector<StorageId> sums;
        for (std::size_t index = 0; index < targets_.size(); ++index) sums.push_back(declare_zero(host, "pushes"));
        for_each_round(host, thread, [&](Value item, Value exists) {
            host.when(exists, [&] {
                inline_round(host, dry_run, item);
                for (std::size_t index = 0; index < targets_.size(); ++index) {
                    const Target& target = targets_[index];
                    const Value pushed = host.load(target.cursor);
                    const Scalar counter = module.scalar(host.function().storage(target.counts), 0);
                    host.store(target.counts, 0, {item}, host.convert(pushed, counter));
                    add_to(host, sums[index], pushed);
                }
            });
        });
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            const Value total = reduce_in_block(host, Opcode::Add, host.load(sums[index]));
            on_first_thread(host, thread, [&] { host.store(targets_[index].totals, 0, {thread.block}, total); });
        }
    });
}

void Pushes::for_each_round(Builder& device, const Thread& thread,
                            const std::function<void(Value, Value)>& body) const {
    const Value first = device.mul(thread.block, span_);
    const Value end = device.apply(Opcode::Min, {device.add(first, span_), loop_.operands[1]});
    for_each_step(device, first, end, device.index(thread.count), [&](Value base) {
        const Value item = device.add(base, thread.index);
        body(item, device.less(item, end));
    });
}

void Pushes::run_loop(Builder& device, const Thread& thread) const {
    Values running;
    for (const Target& target : targets_) {
        const StorageId earlier = declare_zero(device, "earlier");
        share_in_block(device, thread, thread.block,
                       [&](Value block) { add_to(device, earlier, device.load(target.totals, 0, {block})); });
        const Value before = reduce_in_block(device, Opcode::Add, device.load(earlier));
        write_at(device, running.emplace_back(stack_memory(device, total_bytes)), 0,
                 device.add(target.old_length, before));
    }
    for_each_round(device, thread, [&](Value item, Value exists) {
        Value has_work = only_pushes_ ? device.boolean(false) : exists;
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            const Target& target = targets_[index];
            const auto own = [&] { return Values{device.convert(device.load(target.counts, 0, {item}), Scalar::I64)}; };
            const Value pushed =
                device.branch(exists, {Scalar::I64}, own, [&] { return Values{device.index(0)}; }).result();
            has_work = device.either(has_work, device.less(device.index(0), pushed));
            device.insert({.code = Opcode::Declare, .storage = target.cursor});
            device.store(target.cursor,
                         device.insert({.code = Opcode::BlockScan, .operands = {pushed, running[index]}}, Scalar::I64));
        }
        device.when(has_work, [&] { inline_round(device, loop_, item); });
    });
}

}  // namespace layc::passes::gpu
