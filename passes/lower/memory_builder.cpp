#include "passes/lower/memory_builder.hpp"

#include "ir/message.hpp"

namespace layc::passes {

using namespace ir;

namespace {

constexpr std::size_t message_values = 3;

Value bits_of(Builder& builder, Value value) {
    const Scalar scalar = builder.type(value).scalar;
    if (is_float(scalar)) value = builder.bitcast(value, scalar == Scalar::F32 ? Scalar::U32 : Scalar::U64);
    return builder.convert(value, Scalar::U64);
}

}  // namespace

Value offset_by(Builder& builder, Value pointer, std::int64_t bytes) {
    return bytes == 0 ? pointer : builder.apply(Opcode::Offset, {pointer, builder.index(bytes)});
}

Value read_at(Builder& builder, Value pointer, std::int64_t bytes, Scalar scalar) {
    return builder.insert({.code = Opcode::Read,
                           .operands = {offset_by(builder, pointer, bytes)},
                           .memory = scalar,
                           .alignment = byte_size(scalar)},
                          scalar);
}

void write_at(Builder& builder, Value pointer, std::int64_t bytes, Value value) {
    builder.insert({.code = Opcode::Write,
                    .operands = {offset_by(builder, pointer, bytes), value},
                    .memory = builder.type(value).scalar});
}

Value stack_memory(Builder& builder, std::int64_t bytes) {
    return builder.insert({.code = Opcode::Stack, .immediate = bytes}, Scalar::Pointer);
}

Value spill(Builder& builder, Value vector) {
    const Type type = builder.type(vector);
    const std::int64_t size = byte_size(type.scalar);
    const Value memory = stack_memory(builder, size * type.lanes);
    builder.insert({.code = Opcode::Write, .operands = {memory, vector}, .immediate = size, .memory = type.scalar});
    return memory;
}

Value reinterpreted(Builder& builder, Value value, Type type) {
    return builder.type(value) == type ? value : builder.insert({.code = Opcode::Bitcast, .operands = {value}}, type);
}

Value half_of(Builder& builder, Value vector, int half, int lanes) {
    if (builder.type(vector).lanes == lanes) return vector;
    return builder.insert({.code = Opcode::Half, .operands = {vector}, .immediate = half},
                          {builder.type(vector).scalar, lanes});
}

Value call(Builder& builder, Routine routine, Values arguments) {
    Op op{.code = Opcode::Call, .operands = std::move(arguments), .immediate = static_cast<std::int64_t>(routine)};
    if (const auto result = info(routine).result) return builder.insert(std::move(op), *result);
    builder.insert(std::move(op));
    return Value::None;
}

void call_with_message(Builder& builder, Routine routine, const std::string& prefix,
                       const std::vector<std::string>& text, std::span<const Value> values) {
    std::vector<Scalar> scalars;
    for (const Value value : values) scalars.push_back(builder.type(value).scalar);
    Values arguments{
        builder.insert({.code = Opcode::Text, .text = {message_format(prefix, text, scalars)}}, Scalar::Pointer)};
    for (std::size_t index = 0; index < message_values; ++index) {
        arguments.push_back(index < values.size() ? bits_of(builder, values[index]) : builder.constant(Scalar::U64, 0));
    }
    call(builder, routine, std::move(arguments));
}

void fail_unless(Builder& builder, Value condition, const std::vector<std::string>& text,
                 std::span<const Value> values) {
    Op& branch = builder.when(builder.invert(condition), [&] {
        call_with_message(builder, Routine::Fail, builder.module().error_prefix(builder.location), text, values);
        builder.insert({.code = Opcode::Fail});
    });
    branch.cold = true;
}

Value hold(Builder& builder, Routine routine, std::int64_t size) {
    const Value memory = call(builder, routine, {builder.index(size)});
    fail_unless(builder, builder.apply(Opcode::NotEqual, {memory, builder.constant(Scalar::Pointer, 0)}),
                {"there is not enough memory for this kernel's variables"});
    return memory;
}

}  // namespace layc::passes
