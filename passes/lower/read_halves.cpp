#include "passes/lower/read_halves.hpp"

#include <map>

#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// The plain read of 16-bit codes that this conversion takes, if any. Only the signs of 32-bit lanes change between.
const Op* read_behind(const Function& function, const Op& conversion) {
    const Op* op = function.definition(conversion.operands[0]);
    while (op != nullptr && (op->code == Opcode::Convert || op->code == Opcode::Bitcast)) {
        const Scalar from = function.type(op->operands[0]).scalar;
        if (from != Scalar::I32 && from != Scalar::U32) return nullptr;
        op = function.definition(op->operands[0]);
    }
    const bool is_plain = op != nullptr && op->code == Opcode::Read && op->memory == Scalar::U16 && !op->masked &&
                          op->immediate == byte_size(Scalar::U16) && function.type(op->result()).is_vector();
    return is_plain ? op : nullptr;
}

}  // namespace

bool read_halves(const Module& module, Function& function) {
    std::map<const Op*, Value> narrow;
    walk(function.body, [&](const Op& op) {
        if (const Op* read = op.code == Opcode::FromHalf ? read_behind(function, op) : nullptr)
            narrow[read] = Value::None;
    });
    if (narrow.empty()) return false;
    rewrite(module, function, [&](Builder& builder, Op& op) {
        if (narrow.contains(&op)) {
            narrow[&op] = builder.insert(
                {.code = Opcode::Read, .operands = op.operands, .immediate = op.immediate, .memory = op.memory},
                function.type(op.result()).with(Scalar::U16));
        } else if (const Op* read = op.code == Opcode::FromHalf ? read_behind(function, op) : nullptr) {
            op.operands[0] = narrow.at(read);
        }
        return std::nullopt;
    });
    return true;
}

}  // namespace layc::passes
