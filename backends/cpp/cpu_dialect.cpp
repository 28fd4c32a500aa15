#include "backends/cpp/cpu_dialect.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "support/diagnostics.hpp"

namespace layc::cpp {
namespace {

using ir::Opcode;
using ir::Scalar;

Expression call(std::string function, std::span<const Expression> arguments) {
    function += '(';
    for (const Expression& argument : arguments) {
        if (&argument != arguments.data()) function += ", ";
        function += argument.text;
    }
    return {function + ')'};
}

Expression call(std::string function, const Expression& argument) {
    return call(std::move(function), std::span(&argument, 1));
}

std::string capitalized(Scalar scalar) {
    std::string name(name_of(scalar));
    name[0] = static_cast<char>(std::toupper(name[0]));
    return name;
}

Expression float_constant(Scalar scalar, ir::Bits bits) {
    const bool is_single = scalar == Scalar::F32;
    const double value = ir::float_value(scalar, bits);
    if (std::isnan(value)) {
        return {is_single ? fmt::format("scalar::bitcast<float>({:#x}U)", bits)
                          : fmt::format("scalar::bitcast<double>({:#x}ULL)", bits)};
    }
    if (std::isinf(value)) return {fmt::format("{}__builtin_inf{}()", value < 0 ? "-" : "", is_single ? "f" : "")};
    // The shortest digits that read back as the same bits.
    std::string digits = ir::to_string(scalar, bits);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return {digits + (is_single ? "f" : "")};
}

Expression integer_constant(Scalar scalar, ir::Bits bits) {
    if (byte_size(scalar) < 4) return {fmt::format("scalar::{}{{{}}}", capitalized(scalar), to_string(scalar, bits))};
    const std::string_view size = byte_size(scalar) == 8 ? "LL" : "";
    if (is_unsigned(scalar))
        return {bits > 0xffff ? fmt::format("{:#x}U{}", bits, size) : fmt::format("{}U{}", bits, size)};
    // The digits of the lowest value alone would have a wider type.
    if (bits == ir::lowest(scalar)) return {fmt::format("-{}{} - 1", ir::highest(scalar), size), true};
    return {fmt::format("{}{}", to_string(scalar, bits), size)};
}

/// The C++ operator that means just what the operation does on this type, or nothing.
std::string_view operator_of(const ir::Op& op, ir::Type type) {
    // Only `fast` arithmetic is left where the C++ compiler can fuse it.
    const bool may_fuse = op.fast && is_float(type.scalar);
    const bool may_compare = !type.is_vector() && type.scalar != Scalar::Bool;
    switch (op.code) {
        case Opcode::Add: return may_fuse ? "+" : "";
        case Opcode::Sub: return may_fuse ? "-" : "";
        case Opcode::Mul: return may_fuse ? "*" : "";
        case Opcode::Div: return may_fuse ? "/" : "";
        case Opcode::Equal: return may_compare ? "==" : "";
        case Opcode::NotEqual: return may_compare ? "!=" : "";
        case Opcode::Less: return may_compare ? "<" : "";
        case Opcode::LessEqual: return may_compare ? "<=" : "";
        default: return "";
    }
}

/// Whether a 64-bit integer is plainly below 2^32. Multiplying two such takes one instruction, which GCC does not find.
bool is_word(const ir::Function& function, ir::Value value) {
    const auto is_small_constant = [&](ir::Value each) { return function.constant(each).value_or(~0ULL) >> 32 == 0; };
    if (const ir::Op* op = function.defined_by(value, Opcode::Convert)) {
        return function.type(op->operands[0]).scalar == Scalar::U32;
    }
    if (const ir::Op* op = function.defined_by(value, Opcode::And)) return is_small_constant(op->operands[1]);
    if (const ir::Op* op = function.defined_by(value, Opcode::Shr)) {
        return function.type(value).scalar == Scalar::U64 && function.constant(op->operands[1]).value_or(0) >= 32;
    }
    return is_small_constant(value);
}

/// The runtime's function for an operation that needs no template arguments.
std::string function_of(const ir::Function& function, const ir::Op& op, ir::Type type) {
    std::string name(info(op.code).name);
    const bool is_mask = type.scalar == Scalar::Bool;
    switch (op.code) {
        case Opcode::And:
        case Opcode::Or:
        case Opcode::Xor:
        case Opcode::Not: return "bit_" + name;
        case Opcode::Mul: {
            const bool is_wide = type.is_vector() && is_integer(type.scalar) && byte_size(type.scalar) == 8;
            return is_wide && is_word(function, op.operands[0]) && is_word(function, op.operands[1]) ? "mul_words"
                                                                                                     : name;
        }
        case Opcode::Div:
        case Opcode::Rem:
            return type.is_vector() && is_integer(type.scalar) && function.constant(op.operands[1])
                       ? name + "_by_constant"
                       : name;
        case Opcode::Fma: return op.fast && type.is_vector() ? "fast_fma" : name;
        case Opcode::Half: return fmt::format("{}_{}", op.immediate == 0 ? "low" : "high", is_mask ? "mask" : "half");
        case Opcode::Concat: return is_mask ? "concat_masks" : name;
        case Opcode::Any:
        case Opcode::MaskBits: return name;
        default:
            if (!is_arithmetic(op.code)) throw InternalError("cannot print " + name + " as C++");
            return name;
    }
}

}  // namespace

std::string CpuDialect::qualified(ir::Type type, std::string_view name) const {
    return fmt::format("{}::{}", type.is_vector() ? name_of(machine_.target) : "scalar", name);
}

std::string CpuDialect::type(ir::Type type) const {
    if (!type.is_vector()) {
        switch (type.scalar) {
            case Scalar::Bool: return "bool";
            case Scalar::F32: return "float";
            case Scalar::F64: return "double";
            case Scalar::Pointer: return "void*";
            default: return qualified(type, capitalized(type.scalar));
        }
    }
    const bool is_full = has_all_lanes(type);
    const int size = byte_size(type.scalar);
    const bool has_half_the_lanes = 2 * type.lanes == machine_.lanes();
    if (type.scalar == Scalar::Bool && (is_full || has_half_the_lanes)) {
        return qualified(type, is_full ? "Mask32" : "Mask64");
    }
    if ((size == 4 && is_full) || (size == 8 && has_half_the_lanes)) return qualified(type, capitalized(type.scalar));
    if (type == ir::Type(Scalar::U8, 4 * machine_.lanes())) return qualified(type, "Bytes");
    if (type.scalar == Scalar::U16 && is_full) return qualified(type, "Halves");
    if (size == 4 && has_half_the_lanes) return qualified(type, "Half" + capitalized(type.scalar));
    throw InternalError(fmt::format("{} has no register for {}", name_of(machine_.target), to_string(type)));
}

Expression CpuDialect::constant(ir::Type type, ir::Bits bits) const {
    if (type.is_vector()) return splat(type, constant(type.scalar, bits));
    if (type.scalar == Scalar::Bool) return {bits != 0 ? "true" : "false"};
    if (type.scalar == Scalar::Pointer) return call("scalar::bitcast<void*>", integer_constant(Scalar::U64, bits));
    return is_float(type.scalar) ? float_constant(type.scalar, bits) : integer_constant(type.scalar, bits);
}

Expression CpuDialect::splat(ir::Type type, const Expression& value) const {
    if (type.scalar == Scalar::Bool) {
        return call(qualified(type, has_all_lanes(type) ? "splat_mask32" : "splat_mask64"), value);
    }
    const Expression full = call(qualified(type, "splat"), value);
    return byte_size(type.scalar) == 4 && !has_all_lanes(type) ? call(qualified(type, "low_half"), full) : full;
}

Expression CpuDialect::access(const ir::Function& function, const ir::Op& op,
                              std::span<const Expression> operands) const {
    const ir::Type value = function.type(op.results.empty() ? op.stored() : op.result());
    const std::string name = qualified(value, info(op.code).name);
    if (!value.is_vector()) {
        if (op.masked || byte_size(op.memory) != byte_size(value.scalar)) {
            throw InternalError("a scalar access to memory is masked or changes size");
        }
        if (op.code == Opcode::Write) return call(name, operands);
        if (function.kind == ir::Function::Kind::Accessor) {
            if (value == Scalar::Pointer) return call("scalar::read_pointer", operands);
            const ir::Op* offset = function.defined_by(op.operands[0], Opcode::Offset);
            const bool is_in_descriptor = (offset != nullptr ? *offset : op).operands[0] == function.body.arguments[0];
            if (is_in_descriptor) return call("scalar::read_size", operands);
        }
        return call(fmt::format("{}<{}>", name, type(value)), operands);
    }
    if (op.streaming) return call(qualified(value, "stream"), operands);
    const bool is_narrow = byte_size(op.memory) < 4;
    const Scalar memory = !is_narrow ? value.scalar : op.memory == Scalar::Bool ? Scalar::U8 : op.memory;
    const bool is_strided = (op.code == Opcode::Read || op.code == Opcode::Write) && op.immediate != byte_size(memory);
    std::string arguments = type(value);
    if (is_narrow || is_strided) arguments += ", " + type(memory);
    if (is_strided) arguments += ", " + integer_constant(Scalar::I64, static_cast<ir::Bits>(op.immediate)).text;
    return call(fmt::format("{}<{}>", name, arguments), operands);
}

Expression CpuDialect::operation(const ir::Function& function, const ir::Op& op,
                                 std::span<const Expression> operands) const {
    if (op.code == Opcode::Call) {
        const bool is_accessor = function.kind == ir::Function::Kind::Accessor;
        if (is_accessor && static_cast<ir::Routine>(op.immediate) == ir::Routine::Fail)
            return call("::lay::detail::raise_error", operands);
        std::vector<Expression> arguments{{is_accessor ? "nullptr" : "context"}};
        arguments.insert(arguments.end(), operands.begin(), operands.end());
        return call(fmt::format("::lay::routines::{}", info(static_cast<ir::Routine>(op.immediate)).name), arguments);
    }
    if (op.code >= Opcode::Read && op.code <= Opcode::Scatter) return access(function, op, operands);
    if (op.code == Opcode::Opaque) return call("::lay::simd::scalar::opaque", operands);
    if (op.code == Opcode::Prefetch) return call("__builtin_prefetch", operands);
    if (op.code == Opcode::Fence) return {qualified({Scalar::F32, machine_.lanes()}, "fence()")};
    if (op.code == Opcode::Lanes) {
        const ir::Type result = function.type(op.result());
        std::string list;
        for (const std::int64_t number : op.numbers)
            list += (list.empty() ? "" : ", ") + constant(result.scalar, number).text;
        return {fmt::format("({}{{{}}})", type(result), list)};
    }
    if (op.code == Opcode::Shuffle) {
        return {fmt::format("__builtin_shufflevector({}, {}, {})", operands[0].text, operands[1].text,
                            fmt::join(op.numbers, ", "))};
    }
    if (operands.empty() || op.results.size() != 1) {
        throw InternalError(fmt::format("cannot print {} as C++", info(op.code).name));
    }

    const ir::Type operand = function.type(op.operands.back());
    const ir::Type result = function.type(op.result());
    if (const std::string_view symbol = operator_of(op, operand); !symbol.empty()) {
        return {fmt::format("{} {} {}", operands[0].as_operand(), symbol, operands[1].as_operand()), true};
    }
    if (op.code == Opcode::Not && operand == Scalar::Bool) return {"!" + operands[0].as_operand()};
    if (op.code == Opcode::Select && !result.is_vector()) {
        return {
            fmt::format("{} ? {} : {}", operands[0].as_operand(), operands[1].as_operand(), operands[2].as_operand()),
            true};
    }
    switch (op.code) {
        case Opcode::Splat: return splat(result, operands[0]);
        case Opcode::Offset:
            return call(function.kind == ir::Function::Kind::Accessor ? "scalar::offset_inside" : "scalar::offset",
                        operands);
        case Opcode::Convert:
        case Opcode::Bitcast: {
            const bool keeps_bits =
                op.code == Opcode::Bitcast || operand == Scalar::Pointer || result == Scalar::Pointer;
            return call(fmt::format("{}<{}>", qualified(result, keeps_bits ? "bitcast" : "convert"), type(result)),
                        operands);
        }
        default: return call(qualified(operand, function_of(function, op, operand)), operands);
    }
}

}  // namespace layc::cpp
