#include "backends/cuda/device_dialect.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "support/diagnostics.hpp"

namespace layc::cuda {
namespace {

using cpp::Expression;
using ir::Opcode;

std::string listed(std::span<const Expression> operands) {
    std::string text;
    for (const Expression& operand : operands) text += (text.empty() ? "" : ", ") + operand.text;
    return text;
}

std::string combine_of(const ir::Op& op) {
    std::string name(info(op.combine).name);
    name[0] = static_cast<char>(std::toupper(name[0]));
    return "scalar::Combine::" + name;
}

}  // namespace

std::string DeviceDialect::type(ir::Type type) const {
    const std::string scalar = plain_.type(type.scalar);
    return type.is_vector() ? fmt::format("scalar::Vector<{}, {}>", scalar, type.lanes) : scalar;
}

Expression DeviceDialect::constant(ir::Type type, ir::Bits bits) const {
    if (!is_float(type.scalar) || !std::isinf(ir::float_value(type.scalar, bits))) return plain_.constant(type, bits);
    // NVRTC has no __builtin_inf.
    const ir::Scalar word = ir::integer_of(bit_size(type.scalar), false);
    return {fmt::format("scalar::bitcast<{}>({})", plain_.type(type), plain_.constant(word, bits).text)};
}

Expression DeviceDialect::operation(const ir::Function& function, const ir::Op& op,
                                    std::span<const Expression> operands) const {
    const auto call = [&](const std::string& name) { return Expression{name + "(" + listed(operands) + ")"}; };
    const ir::Type value = op.results.empty() && op.operands.empty()
                               ? ir::Type()
                               : function.type(op.results.empty() ? op.operands.back() : op.result());
    const bool is_memory = op.code == Opcode::Read || op.code == Opcode::Write;
    if (value.is_vector() && op.code != Opcode::Pack &&
        (!is_memory || op.masked || op.immediate != byte_size(value.scalar))) {
        throw InternalError(fmt::format("a device cannot do this {} of a vector", info(op.code).name));
    }
    switch (op.code) {
        case Opcode::Read: return call(fmt::format("scalar::read<{}, {}>", type(value), op.alignment));
        case Opcode::Write: return call(fmt::format("scalar::write<{}>", op.alignment));
        case Opcode::Offset: return call("scalar::offset");
        case Opcode::Atomic:
            if (!op.results.empty()) return call("scalar::fetch_add");
            return call(fmt::format("scalar::atomic<{}, {}>", combine_of(op), op.alignment));
        case Opcode::BlockReduce: return call(fmt::format("scalar::block_reduce<{}>", combine_of(op)));
        case Opcode::BlockScan:
        case Opcode::Barrier:
        case Opcode::Shared: return call(fmt::format("scalar::{}", info(op.code).name));
        case Opcode::Lane: return {fmt::format("{}.lanes[{}]", operands[0].as_operand(), op.immediate)};
        case Opcode::Pack: return {fmt::format("{}{{{{{}}}}}", type(value), listed(operands))};
        case Opcode::Call:
            switch (const auto routine = static_cast<ir::Routine>(op.immediate)) {
                case ir::Routine::Fail:
                    if (function.kind == ir::Function::Kind::Device)
                        return {"scalar::fail(context, " + listed(operands) + ")"};
                    return {fmt::format("::lay::cuda::refuse_store(\"{}\")",
                                        function.storage(function.parameters[0]).name)};
                case ir::Routine::ReadWord:
                case ir::Routine::MergeWord: return call(fmt::format("scalar::{}", info(routine).name));
                default: throw InternalError("a device calls the host");
            }
        case Opcode::Div:
        case Opcode::Sqrt:
            if (op.fast && value == ir::Scalar::F32)
                return call(fmt::format("::lay::cuda::approximate_{}", info(op.code).name));
            [[fallthrough]];
        default: return plain_.operation(function, op, operands);
    }
}

}  // namespace layc::cuda
