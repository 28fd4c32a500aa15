#include "passes/lower/hoist_rows.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/linear_address.hpp"
#include "passes/lower/memory_builder.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

void hoist_rows_of(Builder& outside, Op& loop) {
    Function& function = outside.function();
    Region& body = loop.body();
    std::unordered_set<Value> varying(body.arguments.begin(), body.arguments.end());
    std::unordered_set<Value> from_memory;
    for (auto op = body.ops.begin(); op != body.ops.end(); ++op) {
        varying.insert(op->results.begin(), op->results.end());
        const auto is_from_memory = [&](Value value) { return from_memory.contains(value); };
        if (op->code == Opcode::Read || std::ranges::any_of(op->operands, is_from_memory))
            from_memory.insert(op->results.begin(), op->results.end());
        if (op->code != Opcode::Read && op->code != Opcode::Write && op->code != Opcode::Prefetch) continue;
        const analysis::LinearAddress address = analysis::linear_address(function, op->operands[0]);
        if (varying.contains(address.root)) continue;
        Builder inside(outside.module(), function, body, op);
        inside.location = op->location;
        Value row = outside.index(0);
        Value column = row;
        Value looked_up = row;
        for (const auto& [term, factor] : address.terms) {
            Builder& builder = varying.contains(term) ? inside : outside;
            Value& sum = !varying.contains(term) ? row : from_memory.contains(term) ? looked_up : column;
            sum = builder.add(sum, builder.mul(builder.bitcast(term, Scalar::I64), builder.index(factor)));
        }
        const Value start =
            inside.apply(Opcode::Offset, {outside.apply(Opcode::Offset, {address.root, row}), looked_up});
        const Value moved = inside.apply(Opcode::Offset, {start, inside.apply(Opcode::Opaque, {column})});
        op->operands[0] = offset_by(inside, moved, address.constant);
    }
}

/// LLVM aligns spills only in a frame that holds something aligned. Beside streaming stores, one that straddles two
/// cache lines makes a loop six times slower on AMD's processors.
void align_frame(Builder& builder) {
    builder.insert({.code = Opcode::Prefetch, .operands = {stack_memory(builder, 1)}});
}

}  // namespace

bool hoist_rows(const Module& module, Function& function) {
    bool found = false;
    rewrite(module, function, [&](Builder& builder, Op& op) {
        if (!op.is_row) return std::nullopt;
        hoist_rows_of(builder, op);
        if (!std::exchange(found, true)) align_frame(builder);
        return std::nullopt;
    });
    return found;
}

}  // namespace layc::passes
