#include "passes/lower/prefetch_masked_reads.hpp"

#include <map>
#include <set>

#include "analysis/linear_address.hpp"
#include "ir/builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// The accesses of one region whose addresses differ only by a constant.
using ReadStream = std::pair<Value, std::map<Value, std::int64_t>>;

void prefetch_in_loop(const Module& module, Function& function, Region& region) {
    std::set<ReadStream> noticed;
    const auto is_new = [&](const Op& access) {
        const analysis::LinearAddress address = analysis::linear_address(function, access.operands[0]);
        return function.defined_by(address.root, Opcode::Stack) == nullptr &&
               noticed.emplace(address.root, address.terms).second;
    };
    for (const Op& op : region.ops) {
        if (op.code == Opcode::Prefetch || (op.code == Opcode::Read && !op.masked)) is_new(op);
    }
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        if (op->code != Opcode::Read || !op->masked || !function.type(op->result()).is_vector() || !is_new(*op))
            continue;
        Builder builder(module, function, region, op);
        builder.location = op->location;
        builder.insert({.code = Opcode::Prefetch, .operands = {op->operands[0]}});
    }
}

void prefetch_masked_in(const Module& module, Function& function, Region& region, bool is_in_loop) {
    if (is_in_loop) prefetch_in_loop(module, function, region);
    for (Op& op : region.ops) {
        // A stencil's rows have prefetches of their own.
        if (op.code == Opcode::For && (op.cold || op.is_row)) continue;
        for (Region& inner : op.regions)
            prefetch_masked_in(module, function, inner, is_in_loop || op.code == Opcode::For);
    }
}

}  // namespace

void prefetch_masked_reads(const Module& module, Function& function, const Machine& machine) {
    if (machine.set().has_masked_accesses) prefetch_masked_in(module, function, function.body, false);
}

}  // namespace layc::passes
