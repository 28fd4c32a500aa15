#include "passes/lower/place_variables.hpp"

#include <map>

#include "passes/lower/memory_builder.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {

using namespace ir;

namespace {

constexpr std::int64_t max_stack_bytes = 64 << 10;

}  // namespace

void place_variables(const Module& module, Function& function) {
    Region prologue;
    Builder entry(module, function, prologue);
    std::int64_t stack_bytes = 0;
    // Copies of one loop declare the same variable, but never at the same time.
    std::map<StorageId, Value> placed;
    rewrite(module, function, [&](Builder&, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::Stack) return std::nullopt;
        if (op.storage != StorageId::None && placed.contains(op.storage)) return Values{placed[op.storage]};
        entry.location = op.location;
        const bool fits = stack_bytes + op.immediate <= max_stack_bytes || function.kind == Function::Kind::Accessor;
        if (fits) stack_bytes += op.immediate;
        return Values{placed[op.storage] =
                          fits ? stack_memory(entry, op.immediate) : hold(entry, Routine::Scratch, op.immediate)};
    });
    function.body.ops.splice(function.body.ops.begin(), prologue.ops);
}

}  // namespace layc::passes
