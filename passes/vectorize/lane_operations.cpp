#include <algorithm>

#include "ir/list_operations.hpp"
#include "passes/vectorize/lane_emitter.hpp"

namespace layc::passes {

using namespace ir;

Value LaneEmitter::value(Value source) const {
    const auto found = values_.find(source);
    return found != values_.end() ? found->second : source;
}

Value LaneEmitter::vector(Value source) {
    const analysis::Shape shape = shapes_.of(source);
    return shape.stride == 0 ? builder_.splat(value(source), lanes_)
                             : builder_.ramp(value(source), shape.stride, lanes_);
}

Value LaneEmitter::index(Value source) { return shapes_.of(source).is_uniform() ? value(source) : vector(source); }

Value LaneEmitter::lane_numbers() { return builder_.ramp(builder_.index(0), 1, lanes_); }

void LaneEmitter::emit_operation(const Op& op) {
    if (is_access(op.code)) return emit_access(op);
    if (op.code == Opcode::Check) return emit_check(op);
    if (op.code == Opcode::Append) return emit_append(op);
    if (op.code == Opcode::Declare) {
        Storage local = function_.storage(op.storage);
        local.extents.push_back(lanes_);
        privates_[op.storage] = builder_.declare(local.type, local.extents, local.name);
        return;
    }
    if (op.code == Opcode::Prefetch || !shapes_.of(op.result()).is_varying) {
        builder_.clone(op, values_);
        return;
    }
    Op wide = op;
    for (Value& operand : wide.operands) operand = vector(operand);
    const Value result = builder_.insert(std::move(wide), {function_.type(op.result()).scalar, lanes_});
    function_.values[index_of(result)].name = function_.values[index_of(op.result())].name;
    values_[op.result()] = result;
}

bool LaneEmitter::has_padding(const Op& access) const {
    if (access.padded_slots == 0) return false;
    const std::span<const Value> indices = access.indices();
    const std::size_t slot = list_of(builder_.module(), function_, access)->indices.size();
    if (!common_indices_.contains(indices[slot]) || !shapes_.are_uniform(indices.subspan(slot + 1))) return false;
    if (shapes_.are_uniform(indices.first(slot)))
        return shapes_.of(indices[slot]).stride == 1 && access.padded_slots % lanes_ == 0;
    const auto is_strided = [&](Value index) { return shapes_.of(index).stride != 0; };
    return shapes_.of(indices[slot]).is_uniform() && std::ranges::any_of(indices, is_strided);
}

void LaneEmitter::emit_access(const Op& op) {
    const bool is_private = shapes_.is_private(op.storage);
    const std::span<const Value> indices = op.indices();
    const bool are_apart = is_private || std::any_of(indices.begin(), indices.end(),
                                                     [&](Value index) { return shapes_.of(index).stride != 0; });
    if (op.code == Opcode::Accumulate && !are_apart) return emit_per_lane(op);
    if (!is_private && shapes_.are_uniform(indices)) {
        if (!shapes_.are_uniform(op.operands)) return emit_per_lane(op);
        builder_.clone(op, values_);
        return;
    }

    const StorageId storage = is_private ? privates_.at(op.storage) : op.storage;
    Values at;
    for (const Value source : indices) at.push_back(index(source));
    if (is_private) at.push_back(lane_numbers());
    // Every lane of a private or padded row exists, so reading it, and writing back what was read, needs no mask.
    const bool is_whole_row = is_private ? shapes_.are_uniform(indices) : has_padding(op);
    const Value mask = all_active_ ? Value::None : active();
    const auto add_mask = [&](Op& access) {
        access.shared = op.shared;
        access.masked = mask != Value::None && !is_whole_row;
        if (access.masked) access.operands.push_back(mask);
    };
    const auto load = [&] {
        const Value loaded = builder_.load(storage, op.leaf, at);
        add_mask(*function_.definition(loaded));
        return loaded;
    };
    if (op.code == Opcode::Load) {
        const Value loaded = values_[op.result()] = load();
        function_.values[index_of(loaded)].name = function_.values[index_of(op.result())].name;
        return;
    }
    Value stored = vector(op.stored());
    if (op.code == Opcode::Accumulate) {
        stored = builder_.apply(op.combine, {load(), stored});
        function_.definition(stored)->fast = op.fast;
    }
    if (is_whole_row && mask != Value::None) stored = builder_.select(mask, stored, load());
    add_mask(builder_.store(storage, op.leaf, at, stored));
}

std::function<Value(Value)> LaneEmitter::spill(Value source) {
    const analysis::Shape shape = shapes_.of(source);
    const Value whole = value(source);
    const Scalar scalar = function_.type(source).scalar;
    if (shape.is_uniform()) return [whole](Value) { return whole; };
    if (!shape.is_varying) {
        return [this, whole, scalar, shape](Value lane) {
            return builder_.add(whole,
                                builder_.mul(builder_.convert(lane, scalar), builder_.integer(scalar, shape.stride)));
        };
    }
    const StorageId buffer = builder_.declare(scalar, {lanes_}, "lanes");
    builder_.store(buffer, 0, {lane_numbers()}, whole);
    return [this, buffer](Value lane) { return builder_.load(buffer, 0, {lane}); };
}

void LaneEmitter::emit_check(const Op& op) {
    if (shapes_.are_uniform(op.operands)) {
        builder_.clone(op, values_);
        return;
    }
    const Value failing = builder_.both(active(), builder_.invert(vector(op.operands[0])));
    Op& branch = builder_.when(builder_.apply(Opcode::Any, {failing}), [&] {
        const Value bits = builder_.apply(Opcode::MaskBits, {failing});
        const Value lane = builder_.convert(builder_.apply(Opcode::TrailingZeros, {bits}), Scalar::I64);
        Values shown;
        for (const Value source : std::span(op.operands).subspan(1)) shown.push_back(spill(source)(lane));
        builder_.check(builder_.boolean(false), op.text, shown);
    });
    branch.cold = true;
}

void LaneEmitter::emit_append(const Op& op) {
    const Value length = builder_.extent(op.storage, 0);
    Value count = builder_.index(lanes_);
    Value places = builder_.ramp(length, 1, lanes_);
    if (!all_active_) {
        // A lane's element comes after those of the live lanes below it.
        const Value live = builder_.convert(builder_.apply(Opcode::MaskBits, {active()}), Scalar::U32);
        const Value one = builder_.constant({Scalar::U32, lanes_}, 1);
        const Value own =
            builder_.apply(Opcode::Shl, {one, builder_.ramp(builder_.constant(Scalar::U32, 0), 1, lanes_)});
        const Value below = builder_.both(builder_.splat(live, lanes_), builder_.sub(own, one));
        const auto population = [&](Value bits) {
            return builder_.convert(builder_.apply(Opcode::Popcount, {bits}), Scalar::I64);
        };
        count = population(live);
        places = builder_.add(builder_.splat(length, lanes_), population(below));
    }
    builder_.insert({.code = Opcode::Resize, .operands = {builder_.add(length, count)}, .storage = op.storage});
    values_[op.result()] = places;
}

void LaneEmitter::emit_per_lane(const Op& op) {
    std::vector<std::function<Value(Value)>> operands;
    for (const Value source : op.operands) operands.push_back(spill(source));
    const auto run_lane = [&](Value lane) {
        ValueMap scalars;
        for (std::size_t index = 0; index < operands.size(); ++index)
            scalars[op.operands[index]] = operands[index](lane);
        builder_.clone(op, scalars);
    };
    for_each_live_lane(run_lane);
}

void LaneEmitter::emit_per_lane(const Region& region, const Variables& results) {
    std::set<Value> inside;
    std::map<Value, std::function<Value(Value)>> captured;
    walk(region, [&](const Op& op) {
        for (const Value operand : op.operands) {
            if (!inside.contains(operand) && !captured.contains(operand)) captured[operand] = spill(operand);
        }
        inside.insert(op.results.begin(), op.results.end());
        for (const Region& inner : op.regions) inside.insert(inner.arguments.begin(), inner.arguments.end());
    });
    std::vector<StorageId> buffers;
    for (const Value result : results.sources) {
        const Scalar scalar = function_.type(result).scalar;
        buffers.push_back(builder_.declare(scalar, {lanes_}, "lanes"));
        builder_.store(buffers.back(), 0, {lane_numbers()}, builder_.constant({scalar, lanes_}, 0));
    }

    for_each_live_lane([&](Value lane) {
        ValueMap scalars;
        for (const auto& [source, of_lane] : captured) scalars[source] = of_lane(lane);
        const auto use_own_lane = [&](Op& op) {
            const auto found = is_access(op.code) ? privates_.find(op.storage) : privates_.end();
            if (found == privates_.end()) return;
            op.operands.insert(op.operands.begin() + std::ssize(op.indices()), lane);
            op.storage = found->second;
        };
        for (const Op& op : region.ops) {
            if (op.code == Opcode::Yield) break;
            Op& copy = builder_.clone(op, scalars);
            use_own_lane(copy);
            walk_inside(copy, use_own_lane);
        }
        for (std::size_t index = 0; index < buffers.size(); ++index)
            builder_.store(buffers[index], 0, {lane}, scalars.at(region.ops.back().operands[index]));
    });
    for (std::size_t index = 0; index < buffers.size(); ++index)
        builder_.store(results.locals[index], builder_.load(buffers[index], 0, {lane_numbers()}));
}

void LaneEmitter::for_each_live_lane(const std::function<void(Value)>& run_lane) {
    if (all_active_) {
        builder_.for_range(builder_.index(0), builder_.index(lanes_), run_lane).synthetic = true;
    } else {
        const Value live = builder_.apply(Opcode::MaskBits, {active()});
        builder_.scope({}, [&](Label done) {
            builder_.loop({live}, [&](const Values& carried) {
                const Value rest = carried[0];
                builder_.when(builder_.equal(rest, builder_.constant(Scalar::U64, 0)), [&] { builder_.leave(done); });
                run_lane(builder_.convert(builder_.apply(Opcode::TrailingZeros, {rest}), Scalar::I64));
                return Values{builder_.both(rest, builder_.sub(rest, builder_.constant(Scalar::U64, 1)))};
            });
            return Values{};
        });
    }
}

}  // namespace layc::passes
