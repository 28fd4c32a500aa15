#include "tests/simd/samples/operations.hpp"

#include <fmt/core.h>

#include <utility>

#include "ir/builder.hpp"

namespace layc::samples {
namespace {

using namespace ir;
using enum Opcode;
using enum Scalar;
using Operations = std::vector<Operation>;

void add_arithmetic(Operations& all, Type type) {
    const Type mask = type.with(Bool);
    const auto add = [&](std::initializer_list<Opcode> codes) {
        for (const Opcode code : codes) {
            const auto count = static_cast<std::size_t>(info(code).operand_count);
            all.push_back({code, std::vector(count, type), is_comparison(code) ? mask : type});
        }
    };
    if (!is_float(type.scalar)) add({And, Or, Xor, Not});
    if (type.is_vector()) all.push_back({Splat, {type.scalar}, type});
    for (const Bits bits : {lowest(type.scalar), highest(type.scalar)}) {
        all.push_back({.code = Constant, .result = type, .immediate = static_cast<std::int64_t>(bits)});
    }
    if (type == mask && type.is_vector()) return;

    add({Equal, NotEqual, Less, LessEqual, Min, Max});
    all.push_back({Select, {mask, type, type}, type});
    if (type == mask) return;

    add({Add, Sub, Mul, Div, Neg, Abs});
    if (is_float(type.scalar)) return add({Sqrt, Floor, Ceil, Round, Trunc, Fma, CopySign});
    add({Rem, Shl, Shr, Popcount});
    if (!type.is_vector()) return;
    for (const Opcode code : {Div, Rem, Shr}) {
        all.push_back({.code = code, .operands = {type, type}, .result = type, .constant = 7});
    }
}

void add_casts(Operations& all, const std::vector<Type>& types) {
    for (const Type from : types) {
        for (const Type to : types) {
            if (from == to || from.lanes != to.lanes || to.scalar == Bool) continue;
            all.push_back({Convert, {from}, to});
            if (byte_size(from.scalar) == byte_size(to.scalar) && is_float(from.scalar) != is_float(to.scalar)) {
                all.push_back({Bitcast, {from}, to});
            }
        }
    }
}

/// A read and a write, each without and with a mask if it is of a vector.
void add_accesses(Operations& all, Type value, Scalar memory, std::optional<std::int64_t> stride) {
    for (const bool masked : {false, true}) {
        if (masked && !value.is_vector()) return;
        Operation read{stride ? Read : Gather, {Pointer}, value, stride.value_or(0), memory, masked};
        if (!stride) read.operands.push_back(value.with(I64));
        Operation write = read;
        write.code = stride ? Write : Scatter;
        write.result.reset();
        write.operands.push_back(value);
        for (Operation* access : {&read, &write}) {
            if (masked) access->operands.push_back(value.with(Bool));
            all.push_back(*access);
        }
    }
}

Operations scalar_operations() {
    Operations all{{TrailingZeros, {U64}, U64}};
    const std::vector<Type> types{Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64};
    for (const Type type : types) {
        add_arithmetic(all, type);
        if (type != Bool) add_accesses(all, type, type.scalar, 0);
    }
    add_casts(all, types);
    // The least subnormal, a whole number, a negative zero, many digits, and a NaN with a payload.
    for (const Bits bits : {0x1U, 0x4b800000U, 0x80000000U, 0x3eaaaaabU, 0xffc12345U}) {
        all.push_back({.code = Constant, .result = F32, .immediate = static_cast<std::int64_t>(bits)});
        all.push_back(
            {.code = Constant, .result = F64, .immediate = static_cast<std::int64_t>(bits << 32 | (bits & 1))});
    }
    return all;
}

Operations vector_operations(int lanes) {
    const int half = lanes / 2;
    Operations all{{RsqrtEstimate, {{F32, lanes}}, Type{F32, lanes}}};
    std::vector<Type> types;
    for (const Scalar scalar : {F32, I32, U32, F64, I64, U64}) {
        const int size = byte_size(scalar);
        const Type full = types.emplace_back(scalar, size == 4 ? lanes : half);
        if (size == 4) types.emplace_back(scalar, half);
        add_arithmetic(all, full);
        add_accesses(all, full, scalar, size);
        add_accesses(all, {scalar, half}, scalar, std::nullopt);
        if (is_unsigned(scalar)) continue;
        for (const int stride : {-size, is_float(scalar) ? 2 * size : 0, is_float(scalar) ? 13 : -28}) {
            add_accesses(all, full, scalar, stride);
        }
    }
    add_casts(all, types);
    for (const Scalar memory : {I8, U8, I16, U16}) {
        const Type value(is_signed(memory) ? I32 : U32, lanes);
        add_accesses(all, value, memory, byte_size(memory));
        add_accesses(all, value, memory, memory == I8 || memory == U16 ? -byte_size(memory) : 5);
        add_accesses(all, {value.scalar, half}, memory, std::nullopt);
    }
    for (const Type mask : {Type{Bool, lanes}, Type{Bool, half}}) {
        add_arithmetic(all, mask);
        all.push_back({Any, {mask}, Bool});
        all.push_back({MaskBits, {mask}, U64});
    }
    for (const Scalar scalar : {Bool, F32, I32, U32}) {
        for (const int which : {0, 1}) all.push_back({Half, {{scalar, lanes}}, Type{scalar, half}, which});
        all.push_back({Concat, {{scalar, half}, {scalar, half}}, Type{scalar, lanes}});
    }
    return all;
}

class SampleBuilder {
public:
    SampleBuilder(const Module& module, Function& function, Target target)
        : builder_(module, function), target_(target) {
        function.body.arguments = {function.new_value(Pointer), function.new_value(Pointer)};
    }

    void build(const Operation& operation) {
        Op op{.code = operation.code,
              .immediate = operation.immediate,
              .memory = operation.memory,
              .masked = operation.masked};
        std::size_t next = offsetof(Frame, operands);
        for (const Type& type : operation.operands) {
            if (type == Pointer) {
                op.operands.push_back(read(type, offsetof(Frame, pointer)));
            } else if (operation.constant && &type == &operation.operands.back()) {
                op.operands.push_back(builder_.constant(type, *operation.constant));
            } else {
                op.operands.push_back(read(type, std::exchange(next, next + sizeof(Register))));
            }
        }
        if (operation.result) {
            write(builder_.insert(std::move(op), *operation.result));
        } else {
            builder_.insert(std::move(op));
        }
        builder_.yield();
    }

private:
    int lanes() const { return Machine{target_}.lanes(); }
    bool is_half(Type type) const { return byte_size(type.scalar) == 4 && 2 * type.lanes == lanes(); }
    Value address(std::size_t offset) {
        return builder_.apply(
            Offset, {builder_.function().body.arguments[1], builder_.index(static_cast<std::int64_t>(offset))});
    }

    Value read(Type type, std::size_t offset) {
        if (is_half(type))
            return builder_.insert({.code = Half, .operands = {read({type.scalar, lanes()}, offset)}}, type);
        const Type stored = type.with(carrier(type, target_));
        const Value value = builder_.insert({.code = Read,
                                             .operands = {address(offset)},
                                             .immediate = byte_size(stored.scalar),
                                             .memory = stored.scalar},
                                            stored);
        return stored == type ? value : builder_.apply(NotEqual, {value, builder_.constant(stored, 0)});
    }

    void write(Value value) {
        const Type type = builder_.type(value);
        if (is_half(type))
            return write(builder_.insert({.code = Concat, .operands = {value, value}}, {type.scalar, lanes()}));
        if (type.scalar == Bool && type.is_vector()) return write(builder_.apply(MaskBits, {value}));
        builder_.insert({.code = Write,
                         .operands = {address(offsetof(Frame, result)), value},
                         .immediate = byte_size(type.scalar),
                         .memory = type.scalar});
    }

    Builder builder_;
    Target target_;
};

}  // namespace

std::string to_string(const Operation& operation) {
    std::string text(info(operation.code).name);
    for (const Type type : operation.operands) text += " " + ir::to_string(type);
    if (operation.result) text += " -> " + ir::to_string(*operation.result);
    return text + fmt::format(" [{}, {}]", operation.immediate, name_of(operation.memory));
}

Scalar carrier(Type type, Target target) {
    if (type.scalar != Bool || !type.is_vector()) return type.scalar;
    return type.lanes == Machine{target}.lanes() ? U32 : U64;
}

std::vector<Operation> operations(Target target) {
    return target == Target::Scalar ? scalar_operations() : vector_operations(Machine{target}.lanes());
}

void add_operations(Module& module, Target target) {
    for (const Operation& operation : operations(target)) {
        Function& function = module.functions.emplace_back();
        function.name = fmt::format("{}_{}", info(operation.code).name, module.functions.size());
        SampleBuilder(module, function, target).build(operation);
    }
}

}  // namespace layc::samples
