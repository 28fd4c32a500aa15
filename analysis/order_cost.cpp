#include "analysis/order_cost.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/prices.hpp"

namespace layc::analysis {
namespace {

using ir::Order;

/// Moving a loop takes strips and arrays for its variables, and may not come off.
constexpr double price_of_moving = 1.05;
/// A line that is written goes back to memory too.
constexpr double price_of_writing_back = 1.5;

/// What finding an element takes beyond a multiplication and a sum.
double position_instructions(const Order& order, int rank) {
    switch (order.kind) {
        case Order::Kind::Strided: return 0;
        case Order::Kind::Tiled: return 4.0 * rank;
        case Order::Kind::Bricks: return 5.0 * rank;
        case Order::Kind::Morton: return 16.0 * rank;
        default: return 24;
    }
}

/// Of one round.
double instruction_cost(const Nest& nest, const Schedule& schedule, const std::vector<Order>& orders,
                        const AccessPrices& prices) {
    const double lanes =
        schedule.is_on_lanes ? std::min<double>(prices.lanes, nest.levels[schedule.innermost].trips) : 1;
    double cost = nest.work * prices.instruction / lanes;
    for (const Walk& walk : nest.walks) {
        const Walk::Step& step = walk.steps[schedule.innermost];
        const Order& order = orders[walk.array_type];
        if (step.stays()) continue;
        const bool has_rows = order.is_strided() || order.is_bricked();
        const bool is_contiguous = has_rows && axis_of(step) == order.fastest_axis(walk.rank);
        cost += position_instructions(order, walk.rank) * prices.instruction / lanes;
        cost += schedule.is_on_lanes && !is_contiguous ? walk.loads * prices.gathered + walk.stores * prices.scattered
                                                       : (walk.loads + 2 * walk.stores) * prices.instruction / lanes;
    }
    return cost;
}

double memory_cost(const Nest& nest, std::size_t innermost, const std::vector<Order>& orders,
                   const ir::Machine& machine) {
    const std::vector<Misses> misses = count_misses(nest, innermost, orders, machine);
    double cost = 0;
    for (std::size_t index = 0; index < misses.size(); ++index) {
        const Walk& walk = nest.walks[index];
        const Walk::Step& step = walk.steps[innermost];
        const Order& order = orders[walk.array_type];
        const bool is_foreseen = step.stays() || (order.is_strided() && axis_of(step) == order.fastest_axis(walk.rank));
        for (std::size_t level = 0; level < misses[index].size(); ++level)
            cost += misses[index][level] * miss_price(machine, level, is_foreseen) *
                    (walk.stores > 0 ? price_of_writing_back : 1);
    }
    return cost;
}

}  // namespace

std::optional<int> axis_of(const Walk::Step& step) {
    const auto moves = [](double delta) { return delta != 0; };
    const auto moving = std::ranges::find_if(step.delta, moves);
    if (step.is_irregular || std::ranges::count_if(step.delta, moves) != 1 || std::abs(*moving) > 1)
        return std::nullopt;
    return static_cast<int>(moving - step.delta.begin());
}

Schedule best_schedule(const Nest& nest, const std::vector<Order>& orders, const ir::Machine& machine) {
    // A GPU gives its lanes to parallel loops, and what they cost it is whether they are side by side.
    const bool is_gpu = machine.target == ir::Target::Cuda;
    const bool has_threads = std::ranges::any_of(nest.levels, &Nest::Level::is_parallel);
    const AccessPrices prices = access_prices(machine);
    const std::size_t last = nest.levels.size() - 1;
    Schedule best{.cost = HUGE_VAL};
    for (std::size_t level = last + 1; level-- > 0;) {
        const Nest::Level& loop = nest.levels[level];
        const bool fills_lanes = is_gpu && has_threads ? loop.is_parallel : loop.is_free;
        if (!fills_lanes && (level != last || (is_gpu && has_threads))) continue;
        const double memory = is_gpu ? 0 : memory_cost(nest, level, orders, machine);
        for (const bool is_on_lanes : {false, true}) {
            if (is_on_lanes ? !fills_lanes || prices.lanes == 1 : is_gpu && fills_lanes) continue;
            Schedule schedule{level, is_on_lanes};
            schedule.cost = (nest.rounds() * instruction_cost(nest, schedule, orders, prices) + memory) * nest.weight *
                            (level == last ? 1 : price_of_moving);
            if (schedule.cost < best.cost) best = schedule;
        }
    }
    return best;
}

}  // namespace layc::analysis
