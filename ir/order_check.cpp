#include "ir/order_check.hpp"

#include <fmt/core.h>

#include "ir/array_operations.hpp"
#include "ir/positions.hpp"

namespace layc::ir {
namespace {

constexpr int positions_per_word_log2 = 6;

void guard_allocation(Module& module, Function& function, Region& region, Builder::Position allocation) {
    const Order order = order_of(module, function.storage(allocation->storage));
    const std::string name = function.storage(allocation->storage).name;
    const StorageId seen = function.new_storage({.kind = Storage::Kind::LocalArray,
                                                 .name = name,
                                                 .location = allocation->location,
                                                 .array_type = seen_positions_type(module)});
    const Values& extents = allocation->operands;
    Builder before(module, function, region, allocation);
    Builder after(module, function, region, std::next(allocation));
    before.location = after.location = allocation->location;
    for (const Value extent : extents)
        before.check(before.less_equal(before.index(0), extent), negative_extent_text(name), {extent});
    const Value size = user_size(before, order, extents);

    const Value last = after.apply(Opcode::Max, {size, after.index(0)});
    const Value words =
        after.add(after.apply(Opcode::Shr, {last, after.index(positions_per_word_log2)}), after.index(1));
    after.insert({.code = Opcode::Allocate, .operands = {words}, .storage = seen});
    check_user_order(after, order, name, extents, size, seen);
    after.insert({.code = Opcode::Release, .storage = seen});
}

void guard_allocations(Module& module, Function& function, Region& region) {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        for (Region& inner : op->regions) guard_allocations(module, function, inner);
        if (op->code == Opcode::Allocate && order_of(module, function.storage(op->storage)).kind == Order::Kind::User)
            guard_allocation(module, function, region, op);
    }
}

}  // namespace

int seen_positions_type(Module& module) { return module.unnamed_array_type({.scalar = Scalar::U64}, 1, {}); }

void check_user_order(Builder& builder, const Order& order, const std::string& array_name, const Values& extents,
                      Value size, StorageId seen) {
    const std::string subject = fmt::format("the order '{}' puts ", order.index_function);
    const auto visit = [&](const Values& indices) {
        const Value position = position_of(builder, order, {extents}, indices);
        builder.check(builder.both(builder.less_equal(builder.index(0), position), builder.less(position, size)),
                      {fmt::format("{}an element of '{}' at position ", subject, array_name),
                       fmt::format(", outside the size that '{}' gives, which is ", order.size_function), ""},
                      {position, size});
        const Value word = builder.apply(Opcode::Shr, {position, builder.index(positions_per_word_log2)});
        const Value bit =
            builder.apply(Opcode::Shl, {builder.constant(Scalar::U64, 1), builder.bitcast(position, Scalar::U64)});
        const Value earlier = builder.load(seen, 0, {word});
        builder.check(builder.equal(builder.both(earlier, bit), builder.constant(Scalar::U64, 0)),
                      {fmt::format("{}two elements of '{}' at position ", subject, array_name), ""}, {position});
        builder.store(seen, 0, {word}, builder.either(earlier, bit));
    };
    // The other extents of an empty array may be huge.
    Values bounds = extents;
    for (const Value extent : extents)
        bounds[0] = builder.select(builder.equal(extent, builder.index(0)), extent, bounds[0]);
    for_each_index(builder, bounds, false, visit);
}

void check_user_orders(Module& module, Function& function) { guard_allocations(module, function, function.body); }

}  // namespace layc::ir
