#include "driver/library/adapt/forecast.hpp"

#include <algorithm>

#include "analysis/layout_cost.hpp"
#include "analysis/order_cost.hpp"
#include "ir/storage_limits.hpp"

namespace layc::driver {
namespace {

/// A smaller gain is within the model's error.
constexpr double most_relative_cost = 0.85;

struct PricedTraversal {
    std::string kernel;
    int type;
    double visits;
    double cycles;
};

std::vector<ir::Order> orders_in(const ir::Module& module) {
    std::vector<ir::Order> orders;
    for (const ir::ArrayType& type : module.array_types) orders.push_back(type.layout.order());
    return orders;
}

/// By array type, how many times more its nests cost than they would under the better orders.
std::vector<double> order_penalties(const Variant& variant, const std::vector<ir::Order>& better) {
    const std::vector<ir::Order> own = orders_in(variant.module);
    std::vector<double> costs(own.size());
    std::vector<double> better_costs(own.size());
    for (const analysis::Nest& nest : analysis::find_nests(variant.module, variant.options.profile.get(), true)) {
        const double cost = best_schedule(nest, own, variant.options.machine).cost;
        const double better_cost = best_schedule(nest, better, variant.options.machine).cost;
        for (const analysis::Walk& walk : nest.walks)
            costs[walk.array_type] += cost, better_costs[walk.array_type] += better_cost;
    }
    for (std::size_t type = 0; type < own.size(); ++type)
        costs[type] = own[type] != better[type] && better_costs[type] > 0 ? costs[type] / better_costs[type] : 1;
    return costs;
}

/// Groups and storage are priced under the same orders on both sides, since only the model of nests knows that loops
/// can follow an order. The orders are those of the types that the source declares.
std::vector<PricedTraversal> price_traversals(const Variant& variant, const std::vector<ir::Order>& best_orders) {
    const ir::Module& module = variant.module;
    const passes::Options& options = variant.options;
    std::vector<ir::Order> orders = orders_in(module);
    std::ranges::copy(best_orders, orders.begin());
    const std::vector<double> penalties =
        orders == orders_in(module) ? std::vector(orders.size(), 1.0) : order_penalties(variant, orders);
    const auto lengths = analysis::estimate_lengths(module, options.profile.get(), options.loaded_lengths);
    std::vector<PricedTraversal> priced;
    for (const analysis::Traversal& traversal :
         analysis::summarize_accesses(module, orders, lengths, options.profile.get())) {
        const ir::ArrayType& type = module.array_types[traversal.array_type];
        priced.push_back({traversal.kernel, traversal.array_type, traversal.visits,
                          analysis::layout_cost(traversal, type.leaves, type.layout, options.machine).total *
                              penalties[traversal.array_type]});
    }
    return priced;
}

/// Whether each cell rounds, and refuses values, under one layout just as under the other.
bool hold_the_same_values(const ir::ArrayType& type, const ir::LayoutPlan& other) {
    const auto effect = [&](const ir::Cell& cell) {
        const bool is_exact = cell.encoding->kind == ir::Encoding::Kind::Integer &&
                              !ir::storage_limits(type.leaves[cell.leaf], *cell.encoding);
        return std::tuple(cell.leaf, cell.slot, is_exact ? ir::Encoding{} : *cell.encoding);
    };
    return std::ranges::equal(type.layout.plan.cells, other.cells, {}, effect, effect);
}

}  // namespace

Forecast forecast(const Variants& variants, const std::set<std::string>& kernels, const std::set<int>& pinned,
                  const std::vector<ir::Counters>& counters) {
    Recipe open{.counters = counters, .kernels = kernels};
    const Variant present = variants.make(open);
    for (const std::string& kernel : kernels) {
        for (const int type : variants.types_of(kernel)) {
            const std::optional<ir::LayoutPlan> request = variants.opened(type);
            if (request && !pinned.contains(type)) open.requests[type] = *request;
        }
    }
    const Variant best = variants.make(open);
    std::vector<ir::Order> orders = orders_in(best.module);
    orders.resize(variants.first_types().size());
    const std::vector<PricedTraversal> before = price_traversals(present, orders);
    const std::vector<PricedTraversal> after = price_traversals(best, orders);

    Forecast result{.recipe = {.counters = counters}};
    for (const auto& entry : open.requests) {
        const int type = entry.first;
        const auto cycles = [&](const std::vector<PricedTraversal>& all) {
            double sum = 0;
            for (const PricedTraversal& traversal : all) sum += traversal.type == type ? traversal.cycles : 0;
            return sum;
        };
        const ir::ArrayType& first = variants.first_types()[type];
        const ir::LayoutPlan& plan = best.module.array_types[type].layout.plan;
        if (plan != first.layout.plan && cycles(after) < most_relative_cost * cycles(before) &&
            hold_the_same_values(first, plan)) {
            result.recipe.requests[type] = plan;
        }
    }
    for (const PricedTraversal& traversal : before) {
        Forecast::Cost& cost = result.costs[traversal.kernel];
        cost.before += traversal.cycles;
        cost.visits = std::max(cost.visits, traversal.visits);
        if (!result.recipe.requests.contains(traversal.type)) cost.after += traversal.cycles;
    }
    for (const PricedTraversal& traversal : after) {
        if (result.recipe.requests.contains(traversal.type)) result.costs[traversal.kernel].after += traversal.cycles;
    }
    return result;
}

}  // namespace layc::driver
