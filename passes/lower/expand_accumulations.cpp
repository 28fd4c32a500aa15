#include "passes/lower/expand_accumulations.hpp"

#include "passes/rewrite.hpp"

namespace layc::passes {

using namespace ir;

void expand_accumulations(const Module& module, Function& function) {
    rewrite(module, function, [](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::Accumulate) return std::nullopt;
        const Values at(op.indices().begin(), op.indices().end());
        builder.fast = op.fast;
        builder.store(op.storage, op.leaf, at,
                      builder.apply(op.combine, {builder.load(op.storage, op.leaf, at), op.stored()}));
        return Values{};
    });
}

}  // namespace layc::passes
