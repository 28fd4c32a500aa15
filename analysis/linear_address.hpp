// Indices, and pointers of memory IR, as sums, while the blocks of arrays are still logical.
#pragma once

#include <map>

#include "ir/function.hpp"

namespace layc::analysis {

/// `root + sum(factor * term) + constant`, in bytes and wrapping.
struct LinearAddress {
    ir::Value root = ir::Value::None;
    std::map<ir::Value, std::int64_t> terms;
    std::int64_t constant = 0;

    bool differs_by_constant(const LinearAddress& other) const { return root == other.root && terms == other.terms; }
};

LinearAddress linear_address(const ir::Function& function, ir::Value pointer);
/// The same of an integer, with no root.
LinearAddress linear_sum(const ir::Function& function, ir::Value value);

/// Whether two roots may be of the same memory.
bool may_share_memory(const ir::Function& function, ir::Value first, ir::Value second);

constexpr bool reads_memory(ir::Opcode code) { return code == ir::Opcode::Read || code == ir::Opcode::Gather; }
constexpr bool writes_memory(ir::Opcode code) { return code == ir::Opcode::Write || code == ir::Opcode::Scatter; }

}  // namespace layc::analysis
