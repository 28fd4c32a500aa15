// A function decoded for running: values are numbered slots, one to a lane, and types and messages are worked out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace layc::interp {

using Slot = std::uint32_t;
/// The slots of several values, lane by lane.
using Slots = std::vector<Slot>;

struct Instruction;

struct Block {
    Slots arguments;
    std::vector<Instruction> instructions;
};

struct Instruction {
    const ir::Op* op = nullptr;
    ir::Opcode code = ir::Opcode::Yield;
    /// Of the value that it stores, or else of its first result.
    ir::Type type;
    /// Of its last operand.
    ir::Type operand;
    /// The first slots of the first result and of the first three operands. Slot 0 stands for those it lacks.
    Slot out = 0, a = 0, b = 0, c = 0;
    Slots operands, results;
    std::vector<Block> blocks;

    /// One index of a logical access.
    struct Index {
        Slot slot;
        /// Slots from one lane to the next: 0 if all lanes share the index.
        Slot step;
        /// Or -1 for an axis of an array.
        std::int64_t extent;
    };
    std::vector<Index> indices;
    /// The type in memory, and the first slots of the value stored and of the mask.
    ir::Scalar memory = ir::Scalar::U8;
    Slot stored = 0, mask = 0;

    /// Formats for lay::Message. Allocate, Resize and Append have two: a negative extent, and no memory.
    std::vector<std::string> messages;
    /// Where it allocates: the format of the array.
    std::vector<std::int64_t> format;
};

struct Program {
    const ir::Function* function = nullptr;
    bool is_memory_ir = false;
    Slot slot_count = 0;
    /// The most slots that one Yield or Leave hands over.
    std::size_t transfer_count = 0;
    Block body;
    /// For each storage that is a Table, its scalars as they lie in memory.
    std::vector<std::vector<std::byte>> tables;
};

/// The function must outlive the program, and have no Update.
Program decode(const ir::Module& module, const ir::Function& function);

}  // namespace layc::interp
