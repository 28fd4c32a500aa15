// Which strided accesses of memory IR can be made together.
#pragma once

#include <vector>

#include "analysis/linear_address.hpp"
#include "ir/builder.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {

/// Of the narrowest lane.
constexpr std::int64_t word_bytes = 4;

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

/// In program order. Their addresses differ by constants, and they have one stride, length of run and mask.
using StridedGroup = std::vector<StridedAccess>;

/// May replace members of a group in the region. The values of Reads go into the substitution.
using GroupReplacer = std::function<void(ir::Region&, const StridedGroup&, Substitution&)>;

/// Offers groups of each region's own Reads, and then of its Writes, whose lanes are not side by side. Reads may be
/// made where the first of their group is, and Writes where the last is. The Writes of a group do not overlap.
///
/// The members of a group are all narrow and of one type, or all made of 32-bit words that are aligned to each other.
void replace_strided_groups(ir::Function& function, const GroupReplacer& replace);

}  // namespace layc::passes
