#include "passes/fast_math/fast_math.hpp"

#include <map>

#include "ir/builder.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/fast_math/fuse_sums.hpp"
#include "passes/fast_math/regroup_products.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Quotients with one divisor, as in a record divided by a scalar, take one division between them.
void share_reciprocals(const Module& module, Function& function, Region& region) {
    std::map<Value, std::vector<Builder::Position>> quotients;
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) share_reciprocals(module, function, inner);
        if (op->fast && op->code == Opcode::Div && !function.constant(op->operands[1])) {
            quotients[op->operands[1]].push_back(op);
        }
    }
    for (const auto& [divisor, users] : quotients) {
        if (users.size() < 2) continue;
        Builder builder(module, function, region, users.front());
        builder.location = users.front()->location;
        builder.fast = true;
        const Value reciprocal = builder.apply(Opcode::Div, {builder.real(function.type(divisor), 1), divisor});
        for (const auto& user : users) {
            user->code = Opcode::Mul;
            user->operands[1] = reciprocal;
        }
    }
}

}  // namespace

void apply_fast_math(Module& module, Function& function, const Machine& machine) {
    bool has_fast = false;
    walk(function.body, [&](const Op& op) { has_fast |= op.fast; });
    if (!has_fast) return;
    share_reciprocals(module, function, function.body);
    regroup_products(module, function, machine);
    if (!machine.has_fma()) return;
    // Fusing goes by counts of uses, which the replaced products would inflate.
    remove_dead_code(function, Stage::Logical);
    fuse_sums(module, function);
}

}  // namespace layc::passes
