// Which strided accesses of memory IR can be made together.
#pragma once

#include <vector>

#include "analysis/linear_address.hpp"
#include "ir/builder.hpp"

namespace layc::passes {

/// A Read or Write, scalar or vector. Its lanes come in runs of Op::lanes, with `immediate` bytes from run to run.
struct StridedAccess {
    ir::Builder::Position op;
    analysis::LinearAddress address;
    ir::Type type;

    StridedAccess(const ir::Function& function, ir::Builder::Position access);

    std::int64_t size() const { return ir::byte_size(op->memory); }
    std::int64_t stride() const { return op->immediate; }
    /// From the root and the terms of the address.
    std::int64_t offset_of(int lane) const {
        return address.constant + lane / op->lanes * stride() + lane % op->lanes * size();
    }
};

/// In program order. Their addresses differ by constants, and they have one stride and one length of run.
using StridedGroup = std::vector<StridedAccess>;

/// Groups a region's own unmasked Reads, or its Writes, whose lanes are not side by side. Reads may all be made where
/// the first of their group is, and Writes where the last is. The Writes of a group do not overlap.
///
/// The members of a group are all narrow and of one type, or all made of 32-bit words that are aligned to each other.
std::vector<StridedGroup> find_strided_groups(const ir::Function& function, ir::Region& region, ir::Opcode code);

}  // namespace layc::passes
