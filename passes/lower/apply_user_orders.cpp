#include "passes/lower/apply_user_orders.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "ir/positions.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

void erase_checks(Op& op) {
    for (Region& region : op.regions) {
        region.ops.remove_if([](const Op& inner) { return inner.code == Opcode::Check; });
        for (Op& inner : region.ops) erase_checks(inner);
    }
}

Value without_checks(Builder& builder, const std::function<Value()>& compute) {
    Op& scope = builder.scope({Scalar::I64}, [&](Label) { return Values{compute()}; });
    erase_checks(scope);
    return scope.result();
}

}  // namespace

bool apply_user_orders(const Module& module, Function& function) {
    bool has_changed = false;
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.storage == StorageId::None) return std::nullopt;
        const Order& order = order_of(module, function.storage(op.storage));
        if (order.kind != Order::Kind::User) return std::nullopt;
        has_changed = true;
        // Its indices need not be among those that were checked.
        if (op.code == Opcode::Prefetch) return Values{};
        if (op.code == Opcode::Allocate) {
            const Value size = without_checks(builder, [&] { return user_size(builder, order, op.operands); });
            op.operands.push_back(size);
        } else if (is_access(op.code) || op.code == Opcode::Address) {
            const auto indices = std::span(op.operands).first(module.rank(function.storage(op.storage)));
            const Value position = without_checks(builder, [&] {
                return position_of(builder, order, {extents_of(builder, op.storage)}, {indices.begin(), indices.end()});
            });
            std::ranges::fill(indices, builder.index(0));
            indices.back() = position;
        }
        return std::nullopt;
    });
    return has_changed;
}

}  // namespace layc::passes
