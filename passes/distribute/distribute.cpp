#include "passes/distribute/distribute.hpp"

#include <set>

#include "analysis/effects.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/distribute/kinds.hpp"
#include "passes/distribute/serial_code.hpp"
#include "passes/distribute/spread_nest.hpp"
#include "passes/loops/hoist_invariants.hpp"

namespace layc::passes {
namespace distribute {
namespace {

using namespace ir;

class KernelDistributor {
public:
    KernelDistributor(Module& module, Function& function, AxisNeeds& needs, Diagnostics& diagnostics)
        : module_(module), function_(function), needs_(needs), diagnostics_(diagnostics), arrays_(module, function) {}

    void survey(Region& region) {
        for (Op& op : region.ops) {
            if (op.parallel) {
                needs_.add(function_, plan_nest(module_, function_, arrays_, op, true, diagnostics_));
                continue;
            }
            for (Region& inner : op.regions) survey(inner);
        }
    }

    void run() {
        visit(function_.body);
        arrays_.make_shapes(module_, function_);
        clean_up(module_, function_, Stage::Unchecked);
    }

private:
    /// Whether it has to be taken apart. Branches are, so that only the side that runs gathers anything.
    bool drives_others(const Op& op) const {
        bool found = op.code == Opcode::If || op.code == Opcode::Scope;
        walk_inside(op, [&](const Op& inner) {
            const bool replaces =
                inner.code == Opcode::Allocate || inner.code == Opcode::Swap || inner.code == Opcode::Release;
            found |= inner.parallel || (replaces && arrays_.contains(inner.storage));
        });
        return found;
    }

    void visit(Region& region) {
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (op->parallel) {
                spread_with_fallback(region, op);
            } else if (drives_others(*op)) {
                for (Region& inner : op->regions) visit(inner);
            } else {
                replicate_statement(module_, function_, arrays_, region, op, diagnostics_);
            }
        }
    }

    NestPlan plan_again(Op& nest, bool trusts_claims) {
        Diagnostics known;
        return plan_nest(module_, function_, arrays_, nest, trusts_claims, known);
    }

    /// In `a[(i + 1) % n]`, `n` is nearly always the extent. Where it is not, the nest runs on gathered arrays.
    void spread_with_fallback(Region& region, Builder::Position nest) {
        Builder builder(module_, function_, region, nest);
        builder.location = nest->location;
        const Value holds = claims_hold(builder, plan_again(*nest, true), *nest);
        if (holds == Value::None) return spread(region, nest, true);
        ValueMap copied;
        Op& branch = builder.when(builder.invert(holds), [&] { builder.clone(*nest, copied); });
        branch.cold = true;
        walk_inside(branch, [](Op& op) { op.synthetic |= op.code == Opcode::For; });
        branch.regions[1].ops.splice(branch.regions[1].ops.begin(), region.ops, nest);
        spread(branch.regions[0], branch.regions[0].ops.begin(), false);
        spread(branch.regions[1], nest, true);
    }

    void spread(Region& region, Builder::Position nest, bool trusts_claims) {
        const auto following = std::next(nest);
        spread_nest(module_, function_, arrays_, needs_, plan_again(*nest, trusts_claims), trusts_claims, region, nest);
        // The nests that add totals to arrays lie between the loop over boxes and what followed.
        std::vector<Builder::Position> added;
        for (auto op = std::prev(following); op->code != Opcode::Scope; --op) {
            if (op->parallel) added.push_back(op);
        }
        for (const Builder::Position op : added) spread(region, op, false);
    }

    Module& module_;
    Function& function_;
    AxisNeeds& needs_;
    Diagnostics& diagnostics_;
    RankArrays arrays_;
};

}  // namespace
}  // namespace distribute

void drop_user_orders(ir::Module& module) {
    for (ir::ArrayType& type : module.array_types) {
        if (type.layout.order().kind != ir::Order::Kind::User) continue;
        ir::LayoutPlan plan = type.layout.plan;
        plan.order = type.request.order = ir::Order{};
        type.layout = ir::lay_out(module.records, type.element, plan);
    }
}

ir::Distribution distribute_kernels(ir::Module& module, const RankOptions& options, Diagnostics& diagnostics) {
    distribute::AxisNeeds needs(module);
    std::set<int> types;
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        if (options.takes_all_types && !module.array_types[index].name.empty()) types.insert(index);
    }
    std::deque<distribute::KernelDistributor> kernels;
    for (const ir::Kernel& kernel : module.kernels) {
        ir::Function& function = *module.find_function(kernel.function);
        hoist_invariants(module, function);
        clean_up(module, function, Stage::Unchecked);
        for (const ir::Storage& storage : function.storages) {
            if (storage.is_array()) types.insert(storage.array_type);
        }
        kernels.emplace_back(module, function, needs, diagnostics).survey(function.body);
    }
    if (diagnostics.has_errors()) return {};
    for (distribute::KernelDistributor& kernel : kernels) kernel.run();
    ir::Distribution kinds;
    for (const int type : types) kinds[type] = distribute::add_kind(module, type, needs, options);
    return kinds;
}

}  // namespace layc::passes
