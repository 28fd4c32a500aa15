#include "passes/layout_selection/select_orders.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/prices.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Nest;
using analysis::Walk;

/// Host code and files favour rows, so another order must save this part of the cost of the nests that it concerns.
constexpr double clear_gain = 0.12;
/// Of an array's accesses, the part that may be in vector loops under an order that makes those gather.
constexpr double max_share_on_lanes = 0.05;
/// Bounds the work on huge programs.
constexpr std::size_t max_priced_nests = 4000;

/// The other axes keep their order.
Order with_fastest_axis(int rank, int axis) {
    std::vector<int> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::rotate(axes.begin() + axis, axes.begin() + axis + 1, axes.end());
    return Order::dims(std::move(axes));
}

/// Cubes, the same in folds, and bricks of long rows.
std::vector<Order> brick_shapes(int rank) {
    const auto shape = [&](std::int64_t slow, std::int64_t middle, std::int64_t fast) {
        std::vector<std::int64_t> extents(rank - 2, slow);
        extents.insert(extents.end(), {middle, fast});
        return extents;
    };
    const std::int64_t side = rank == 2 ? 16 : 8;
    return {Order::bricks(shape(side, side, side), {}), Order::bricks(shape(side, side, side), shape(1, 2, 4)),
            Order::bricks(shape(4, 4, 64), {})};
}

bool walks_through(const Nest& nest, int type) { return std::ranges::count(nest.walks, type, &Walk::array_type) > 0; }

}  // namespace

OrderSelection::OrderSelection(const Module& module, const Options& options)
    : module_(module),
      options_(options),
      nests_(analysis::find_nests(module, options.profile.get(), options.machine.target != Target::Cuda)) {
    for (const ArrayType& type : module.array_types) {
        is_open_.push_back(!type.name.empty() && type.rank > 1 && !type.request.order);
        orders_.push_back(type.request.order.value_or(is_open_.back() ? Order{} : Order::dense()));
    }
    for (const Nest& nest : nests_) costs_.push_back(best_schedule(nest, orders_, options.machine).cost);

    for (std::size_t priced = 0; priced < max_priced_nests;) {
        Change best;
        double most = 0;
        for (const Change& change : changes()) {
            if (priced > max_priced_nests) break;
            const auto [before, after] = costs_of(change);
            for (const auto& [type, order] : change)
                priced += std::ranges::count_if(nests_, [&](const Nest& nest) { return walks_through(nest, type); });
            if (after > before * (1 - clear_gain) || before - after <= most) continue;
            most = before - after;
            best = change;
        }
        if (best.empty()) break;
        apply(best);
    }
}

bool OrderSelection::keeps_rows(int type) const {
    return module_.array_types[type].request.groups == std::vector<Arrangement>(1);
}

/// Only a profile tells the sizes and the jumps on which the gain of an order that is not strided depends.
bool OrderSelection::suits_scalar_orders(int type) const {
    const bool has_lanes = analysis::access_prices(options_.machine).lanes > 1;
    double all = 0;
    double on_lanes = 0;
    for (const Nest& nest : nests_) {
        if (!walks_through(nest, type)) continue;
        const double rounds = nest.rounds() * nest.weight;
        all += rounds;
        if (has_lanes && std::ranges::any_of(nest.levels, &Nest::Level::is_free)) on_lanes += rounds;
    }
    return options_.profile && options_.profile->elements(type) && !options_.optimizes_size &&
           on_lanes <= max_share_on_lanes * all;
}

std::vector<Order> OrderSelection::candidates(int type) const {
    const int rank = module_.array_types[type].rank;
    const auto is_used = [&](const Nest& nest) { return walks_through(nest, type); };
    if (!is_open(type) || std::ranges::none_of(nests_, is_used)) return {};
    std::vector<Order> orders;
    for (int axis = rank; axis-- > 0;) orders.push_back(with_fastest_axis(rank, axis));
    if (rank > 2) orders.push_back(Order::column_major(rank));
    const auto has_stencil = [&](const Nest& nest) {
        return std::ranges::any_of(nest.walks,
                                   [&](const Walk& walk) { return walk.array_type == type && walk.has_neighbours(); });
    };
    if (std::ranges::any_of(nests_, has_stencil)) std::ranges::copy(brick_shapes(rank), std::back_inserter(orders));
    if (suits_scalar_orders(type)) {
        for (const std::int64_t side : {4, 16}) {
            if (rank == 2 || side == 4) orders.push_back(Order::tiled(std::vector<std::int64_t>(rank, side)));
        }
        orders.push_back({.kind = Order::Kind::Diagonal});
        orders.push_back({.kind = Order::Kind::Morton});
    }
    std::erase(orders, orders_[type]);
    return orders;
}

/// One type at a time, and then all the types of a nest at once, so that one of its loops runs along memory.
std::vector<OrderSelection::Change> OrderSelection::changes() const {
    std::vector<Change> changes;
    for (int type = 0; type < std::ssize(orders_); ++type) {
        if (keeps_rows(type)) continue;
        for (const Order& order : candidates(type)) changes.push_back({{type, order}});
    }
    for (const Nest& nest : nests_) {
        for (std::size_t level = 0; level < nest.levels.size(); ++level) {
            Change change;
            for (const Walk& walk : nest.walks) {
                const std::optional<int> axis = analysis::axis_of(walk.steps[level]);
                const int type = walk.array_type;
                if (!is_open(type) || keeps_rows(type) || !axis || orders_[type].fastest_axis(walk.rank) == axis)
                    continue;
                if (std::ranges::count(change, type, &Change::value_type::first) == 0)
                    change.emplace_back(type, with_fastest_axis(walk.rank, *axis));
            }
            if (!change.empty() && std::ranges::count(changes, change) == 0) changes.push_back(std::move(change));
        }
    }
    return changes;
}

OrderSelection::Costs OrderSelection::costs_of(const Change& change) const {
    std::vector<Order> orders = orders_;
    for (const auto& [type, order] : change) orders[type] = order;
    Costs costs;
    for (std::size_t index = 0; index < nests_.size(); ++index) {
        const Nest& nest = nests_[index];
        if (std::ranges::none_of(change, [&](const auto& each) { return walks_through(nest, each.first); })) continue;
        costs.before += costs_[index];
        costs.after += best_schedule(nest, orders, options_.machine).cost;
    }
    return costs;
}

void OrderSelection::apply(const Change& change) {
    for (const auto& [type, order] : change) orders_[type] = order;
    for (std::size_t index = 0; index < nests_.size(); ++index)
        costs_[index] = best_schedule(nests_[index], orders_, options_.machine).cost;
}

std::vector<OrderSelection::Alternative> OrderSelection::alternatives(int type) const {
    std::vector<Alternative> others;
    for (const Order& order : candidates(type)) {
        const auto [before, after] = costs_of({{type, order}});
        others.push_back({order, before > 0 ? after / before : 1});
    }
    std::ranges::stable_sort(others, {}, &Alternative::relative_cost);
    return others;
}

}  // namespace layc::passes
