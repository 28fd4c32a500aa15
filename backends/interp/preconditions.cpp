#include "backends/interp/preconditions.hpp"

#include <algorithm>
#include <cmath>

#include "support/diagnostics.hpp"

namespace layc::interp {
namespace {

using namespace ir;

void require(bool holds, const Function& function, const Op& op, const char* rule) {
    if (holds) return;
    std::string where = function.name + ", " + std::string(info(op.code).name);
    if (!op.results.empty()) where += " %" + std::to_string(index_of(op.result()));
    throw InternalError("invalid memory IR in " + where + " from line " + std::to_string(op.location.line) + ": " +
                        rule);
}

bool is_mask(Type type) { return type.is_vector() && type.scalar == Scalar::Bool; }

int data_bits(Type type) { return type.is_vector() && !is_mask(type) ? type.lanes * bit_size(type.scalar) : 0; }

bool is_logical(Opcode code) {
    return code == Opcode::Identity || code == Opcode::Ramp || is_outlined(code) ||
           (code >= Opcode::Declare && code <= Opcode::Address);
}

bool takes_half_registers(Opcode code) {
    return code == Opcode::Half || code == Opcode::Concat || code == Opcode::Convert || code == Opcode::Gather ||
           code == Opcode::Scatter || code == Opcode::Read;
}

void require_register(const Function& function, const Op& op, Type type, int register_bits) {
    if (data_bits(type) == 0) return;
    const bool is_halves = type.scalar == Scalar::U16 && 2 * data_bits(type) == register_bits;
    if (is_halves && (op.code == Opcode::Read || op.code == Opcode::FromHalf)) return;
    const bool is_shuffled_bytes =
        type.scalar == Scalar::U8 && (op.code == Opcode::Bitcast || op.code == Opcode::Shuffle);
    require(byte_size(type.scalar) >= 4 || is_shuffled_bytes, function, op, "a vector has narrow lanes");
    const bool is_half = byte_size(type.scalar) == 4 && 2 * data_bits(type) == register_bits;
    require(data_bits(type) == register_bits || (is_half && takes_half_registers(op.code)), function, op,
            "a vector does not fill a register");
}

void require_no_mask_values(const Function& function, const Op& op) {
    if (is_comparison(op.code) || op.code == Opcode::Select || op.code == Opcode::Convert) {
        require(!is_mask(function.type(op.operands.back())), function, op, "it takes no masks");
    }
    if (op.code == Opcode::Convert) require(function.type(op.result()).scalar != Scalar::Bool, function, op, "to bool");
    if (op.code >= Opcode::Read && op.code <= Opcode::Scatter) {
        const Type value = function.type(op.results.empty() ? op.stored() : op.result());
        const bool is_widened = value.is_vector() && byte_size(op.memory) < 4 && byte_size(value.scalar) == 4;
        require(!is_mask(value), function, op, "masks are never in memory");
        require(byte_size(op.memory) == byte_size(value.scalar) || is_widened, function, op, "wrong type in memory");
        require(!op.masked || function.type(op.mask()).lanes == value.lanes, function, op, "the mask has other lanes");
    }
}

bool fits(Scalar integer, double value) {
    const double beyond = std::ldexp(1.0, bit_size(integer) - (is_signed(integer) ? 1 : 0));
    return std::trunc(value) < beyond && std::trunc(value) >= (is_signed(integer) ? -beyond : 0);
}

}  // namespace

void require_memory_ir(const Function& function) {
    int register_bits = 0;
    walk(function.body, [&](const Op& op) {
        for (const Value result : op.results) register_bits = std::max(register_bits, data_bits(function.type(result)));
    });
    walk(function.body, [&](const Op& op) {
        require(!is_logical(op.code), function, op, "it should have been lowered");
        for (const Value value : op.operands) require_register(function, op, function.type(value), register_bits);
        for (const Value value : op.results) require_register(function, op, function.type(value), register_bits);
        require_no_mask_values(function, op);
        walk_inside(op, [&](const Op& inner) {
            require(inner.code != Opcode::Stack, function, inner, "it is not in the outermost region");
        });
    });
}

void require_defined(const Function& function, const Op& op, Scalar result, Scalar operand, Bits a, Bits b) {
    switch (op.code) {
        case Opcode::Div:
        case Opcode::Rem:
            if (is_float(operand)) return;
            return require(b != 0 && (!is_signed(operand) || b != ~Bits{0}), function, op, "the divisor is 0 or -1");
        case Opcode::Shl:
        case Opcode::Shr:
            return require(b < static_cast<Bits>(bit_size(operand)), function, op, "the count is too large");
        case Opcode::TrailingZeros: return require(a != 0, function, op, "the operand is zero");
        case Opcode::Convert:
            if (!is_float(operand) || !is_integer(result)) return;
            return require(fits(result, float_value(operand, a)), function, op, "the float does not fit");
        default: return;
    }
}

}  // namespace layc::interp
