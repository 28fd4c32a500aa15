#include "passes/profile/counting.hpp"

namespace layc::passes {

using namespace ir;

Op& add_to(Builder& builder, StorageId sums, Value index, Value amount) {
    Op& op = builder.update(Opcode::Add, sums, 0, {index}, builder.convert(amount, Scalar::U64));
    op.code = Opcode::Accumulate;
    return op;
}

void count_at(Builder& builder, StorageId sums, std::int64_t base, Value offset) {
    Value index = builder.index(base);
    if (offset != Value::None) index = builder.add(builder.convert(offset, Scalar::I64), index);
    add_to(builder, sums, index, builder.integer(Scalar::U64, 1));
}

void raise_to(Builder& builder, StorageId peaks, std::int64_t index, Value value) {
    builder.update(Opcode::Max, peaks, 0, {builder.index(index)}, value).code = Opcode::Accumulate;
}

}  // namespace layc::passes
