#include "passes/fast_math/regroup_products.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "passes/fast_math/inverse_roots.hpp"
#include "passes/fast_math/loop_levels.hpp"
#include "passes/fast_math/products.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Orders values by how much work they take: the loops around one, and then whether it is a vector.
using Rank = std::pair<int, bool>;

/// Whether the number is well inside the type's normal range, with room for the scale of an estimate.
bool is_moderate(Scalar scalar, double value) {
    return std::isnormal(value) && std::abs(std::ilogb(value)) < (scalar == Scalar::F32 ? 100 : 900);
}

struct Factor {
    Value base;
    int halves = 2;
};

/// A product with its constants multiplied out and its other factors by rank.
struct Plan {
    double constant = 1;
    std::map<Rank, std::vector<Factor>> groups;
};

class Planner {
public:
    Planner(const Function& function, const Machine& machine)
        : function_(function), machine_(machine), levels_(loop_levels(function)) {}

    /// Nothing if the product is better left as it is.
    std::optional<Plan> plan(const Product& product) const {
        const Scalar scalar = function_.type(product.root->result()).scalar;
        Plan plan{product.is_negated ? -1.0 : 1.0, {}};
        for (const auto& [base, halves] : product.halves) {
            if (const auto bits = function_.constant(base)) {
                plan.constant *= std::pow(float_value(scalar, *bits), halves / 2.0);
                if (!is_moderate(scalar, plan.constant)) return std::nullopt;
            } else {
                plan.groups[rank(base)].push_back({base, halves});
            }
        }
        return pays(product, plan) ? std::optional(plan) : std::nullopt;
    }

private:
    Rank rank(Value value) const { return {levels_[index_of(value)], function_.type(value).is_vector()}; }

    /// Compares the work at the product's own rank, which is done most often.
    bool pays(const Product& product, const Plan& plan) const {
        constexpr int division_cost = 6;
        const Rank top = rank(product.root->result());
        int before = 0;
        for (const Op* part : product.parts) {
            if (rank(part->result()) != top) continue;
            before += part->code == Opcode::Div ? division_cost : part->code == Opcode::Mul ? 1 : 0;
        }
        bool has_cheaper = plan.constant != 1;
        bool divides = false;
        int factors = 0;
        for (const auto& [group_rank, group] : plan.groups) {
            has_cheaper |= group_rank != top;
            for (const auto& [base, halves] : group) {
                if (can_estimate_inverse_root(machine_, function_.type(base), -halves)) return true;
                if (group_rank != top) continue;
                factors += (std::abs(halves) + 1) / 2;
                divides |= halves < 0;
            }
        }
        return factors + (has_cheaper ? 0 : -1) + (divides ? division_cost : 0) < before;
    }

    const Function& function_;
    const Machine& machine_;
    std::vector<int> levels_;
};

class Emitter {
public:
    Emitter(Builder& builder, const Machine& machine, Type type) : builder_(builder), machine_(machine), type_(type) {}

    Value emit(const Plan& plan) {
        double constant = plan.constant;
        std::vector<Fraction> fractions;
        for (const auto& [rank, group] : plan.groups) fractions.push_back(split(group, constant));
        Value result = number(constant);
        if (constant == 1 && !fractions.empty() && !fractions.front().above.empty()) result = Value::None;
        for (const Fraction& fraction : fractions) {
            result = times(result, fraction.above);
            if (!fraction.below.empty()) result = combine(Opcode::Div, result, times(Value::None, fraction.below));
        }
        return builder_.splat(result, type_.lanes);
    }

private:
    struct Fraction {
        Values above;
        Values below;
    };

    Fraction split(const std::vector<Factor>& group, double& constant) {
        Fraction fraction;
        for (const auto& [base, halves] : group) {
            Values& side = halves > 0 ? fraction.above : fraction.below;
            if (can_estimate_inverse_root(machine_, builder_.type(base), -halves)) {
                const InverseRoot root = estimate_inverse_root(builder_, machine_, base, -halves);
                constant *= root.scale;
                fraction.above.insert(fraction.above.end(), root.factors.begin(), root.factors.end());
                continue;
            }
            if (std::abs(halves) > 1) side.push_back(whole_power(builder_, base, std::abs(halves) / 2));
            if (halves % 2 != 0) side.push_back(builder_.apply(Opcode::Sqrt, {base}));
        }
        return fraction;
    }

    Value number(double value) { return builder_.real(type_.scalar, value); }

    Value combine(Opcode code, Value a, Value b) {
        const int lanes = std::max(builder_.type(a).lanes, builder_.type(b).lanes);
        return builder_.apply(code, {builder_.splat(a, lanes), builder_.splat(b, lanes)});
    }

    Value times(Value product, const Values& factors) {
        for (const Value factor : factors)
            product = product == Value::None ? factor : combine(Opcode::Mul, product, factor);
        return product;
    }

    Builder& builder_;
    const Machine& machine_;
    Type type_;
};

}  // namespace

void regroup_products(const Module& module, Function& function, const Machine& machine) {
    const Planner planner(function, machine);
    std::unordered_map<Value, Plan> plans;
    for (const Product& product : find_products(function)) {
        if (auto plan = planner.plan(product)) plans.emplace(product.root->result(), std::move(*plan));
    }
    // One product may be a base of another, whose plan still has the old name for it.
    Substitution renamed(function);
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        const auto found = op.results.size() == 1 ? plans.find(op.result()) : plans.end();
        if (found == plans.end()) return std::nullopt;
        for (auto& [rank, group] : found->second.groups) {
            for (Factor& factor : group) factor.base = renamed[factor.base];
        }
        builder.fast = true;
        const Value result = Emitter(builder, machine, function.type(op.result())).emit(found->second);
        renamed.set(op.result(), result);
        return Values{result};
    });
}

}  // namespace layc::passes
