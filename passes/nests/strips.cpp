#include "passes/nests/strips.hpp"

namespace layc::passes {

using namespace ir;

Value count_between(Builder& builder, Value begin, Value end) {
    return builder.select(builder.less(begin, end), builder.sub(end, begin), builder.index(0));
}

Value pieces_of(Builder& builder, Value count, Value size) {
    const Value rounded = builder.bitcast(builder.add(count, builder.add(size, builder.index(-1))), Scalar::U64);
    return builder.bitcast(builder.apply(Opcode::Div, {rounded, builder.bitcast(size, Scalar::U64)}), Scalar::I64);
}

Op& for_strips(Builder& builder, Value begin, Value end, Value size,
               const std::function<void(Value, Value, Value)>& body) {
    const Value strips = pieces_of(builder, count_between(builder, begin, end), size);
    Op& loop = builder.for_range(builder.index(0), strips, [&](Value strip) {
        const Value first = builder.add(begin, builder.mul(strip, size));
        const Value length = builder.apply(Opcode::Min, {size, builder.sub(end, first)});
        body(strip, first, builder.add(first, length));
    });
    loop.synthetic = true;
    return loop;
}

Op& for_part_of(Builder& builder, const Op& original, Value begin, Value end, ValueMap map,
                const std::function<void(ValueMap&)>& body) {
    const Value old_index = original.body().arguments[0];
    Op& loop = builder.for_range(begin, end, [&](Value index) {
        std::vector<ValueInfo>& values = builder.function().values;
        values[index_of(index)].name = values[index_of(old_index)].name;
        map[old_index] = index;
        body(map);
    });
    loop.location = original.location;
    loop.fast = original.fast;
    loop.parallel = original.parallel;
    loop.synthetic = original.synthetic;
    loop.trips = original.trips;
    return loop;
}

}  // namespace layc::passes
