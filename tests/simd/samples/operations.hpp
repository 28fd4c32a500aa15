// One small function for each operation and type that memory IR can hold.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::samples {

using Register = std::array<std::byte, 64>;

/// What a sample's `arguments` point to. A mask comes in as integers of its width, and goes out as its MaskBits.
struct Frame {
    Register operands[3];
    Register result;
    /// In place of the operand of an access that is a pointer. The others keep their order.
    void* pointer;
};

struct Operation {
    ir::Opcode code;
    std::vector<ir::Type> operands;
    std::optional<ir::Type> result;
    std::int64_t immediate = 0;
    ir::Scalar memory = ir::Scalar::U8;
    bool masked = false;
    /// The last operand is this Constant.
    std::optional<ir::Bits> constant;
};

std::string to_string(const Operation& operation);

/// The integer that stands for a lane in a Frame.
ir::Scalar carrier(ir::Type type, ir::Target target);

std::vector<Operation> operations(ir::Target target);

/// Adds an Entry function for each, in order.
void add_operations(ir::Module& module, ir::Target target);

}  // namespace layc::samples
