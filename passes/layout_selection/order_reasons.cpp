#include "passes/layout_selection/order_reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/signature.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Nest;
using analysis::Walk;

constexpr double least_listed_share = 0.005;

class OrderExplainer {
public:
    OrderExplainer(const OrderSelection& selection, int type, const Options& options)
        : selection_(selection), type_(type), order_(selection.orders()[type]), options_(options) {
        for (const Nest& nest : selection.nests()) {
            for (const Walk& walk : nest.walks) {
                if (walk.array_type != type) continue;
                if (nests_.empty() || nests_.back() != &nest) nests_.push_back(&nest);
                const double accesses = nest.rounds() * nest.weight * (walk.loads + walk.stores);
                by_signature_[analysis::signature_of(walk)] += accesses;
                accesses_ += accesses;
                walk_ = &walk;
            }
        }
    }

    std::string run() const {
        if (accesses_ == 0) return {};
        std::string text = signature();
        if (selection_.is_open(type_)) text += "\n" + choice();
        if (order_.kind != Order::Kind::User && options_.machine.target != Target::Cuda) text += "\n" + misses();
        return text;
    }

private:
    bool is_profiled() const { return options_.profile && options_.profile->elements(type_); }

    /// Orders that were chosen together are taken back together.
    std::vector<Order> orders_with(const Order& order) const {
        std::vector<Order> orders = selection_.orders();
        for (int type = 0; type < std::ssize(orders) && !order_.is_row_major(); ++type) {
            if (selection_.is_open(type)) orders[type] = {};
        }
        orders[type_] = order;
        return orders;
    }

    std::string signature() const {
        std::multimap<double, analysis::Signature, std::greater<>> by_share;
        for (const auto& [signature, accesses] : by_signature_) by_share.emplace(accesses / accesses_, signature);
        std::vector<std::string> parts;
        for (const auto& [share, signature] : by_share) {
            if (share >= least_listed_share)
                parts.push_back(fmt::format("{} {:.0f}%", name_of(signature), 100 * share));
        }
        return fmt::format("Signature, from the {}: {}.", is_profiled() ? "profile" : "source", fmt::join(parts, ", "));
    }

    /// By the nest that has most to lose from `row_major`, or if that is the order, from the next best.
    std::string choice() const {
        const Order rival = order_.is_row_major() ? selection_.alternatives(type_).front().order : Order{};
        const std::vector<Order> others = orders_with(rival);
        const Nest* keenest = nullptr;
        double most = 0;
        double own = 0;
        double other = 0;
        for (const Nest* nest : nests_) {
            const double with_own = best_schedule(*nest, selection_.orders(), options_.machine).cost;
            const double with_other = best_schedule(*nest, others, options_.machine).cost;
            own += with_own;
            other += with_other;
            if (with_other - with_own <= most) continue;
            most = with_other - with_own;
            keenest = nest;
        }
        const bool is_clear = keenest != nullptr && (!order_.is_row_major() || other > own * clear_ratio);
        const char* const otherwise = selection_.keeps_rows(type_)
                                          ? "`aos` with no order keeps rows, for views over structs"
                                      : std::ranges::any_of(nests_, &Nest::packs)
                                          ? "the order matters little to a contraction, which works on copies"
                                          : "no other order is clearly better";
        return fmt::format("{}: {}. Its loops would cost {:.2f} times as much with {}.", to_string(order_),
                           is_clear ? gain_of(*keenest) : otherwise, other / own, to_string(rival));
    }

    std::string gain_of(const Nest& nest) const {
        const analysis::Schedule schedule = best_schedule(nest, selection_.orders(), options_.machine);
        const bool is_along = std::ranges::any_of(nest.walks, [&](const Walk& walk) {
            const std::optional<int> axis = analysis::axis_of(walk.steps[schedule.innermost]);
            return walk.array_type == type_ && order_.is_strided() && axis == order_.fastest_axis(walk.rank);
        });
        return fmt::format("the loop on line {} of `{}` {}", nest.levels[schedule.innermost].location.line, nest.kernel,
                           !is_along              ? "finds more of its next elements in the caches"
                           : schedule.is_on_lanes ? "runs along memory, on lanes"
                                                  : "runs along memory");
    }

    std::string misses_with(const std::vector<Order>& orders) const {
        analysis::Misses total{};
        for (const Nest* nest : nests_) {
            const std::size_t innermost = best_schedule(*nest, orders, options_.machine).innermost;
            const std::vector<analysis::Misses> misses = count_misses(*nest, innermost, orders, options_.machine);
            for (std::size_t walk = 0; walk < misses.size(); ++walk) {
                for (std::size_t level = 0; level < total.size() && nest->walks[walk].array_type == type_; ++level)
                    total[level] += 1000 * misses[walk][level] * nest->weight / accesses_;
            }
        }
        return fmt::format("\n  L1 {:.1f}, L2 {:.1f}, L3 {:.1f}, TLB {:.1f}", total[0], total[1], total[2], total[3]);
    }

    std::string misses() const {
        std::string text =
            fmt::format("Modelled misses in 1000 accesses, {} {:.0f} elements:", is_profiled() ? "with" : "assuming",
                        fmt::join(std::span(walk_->extents).first(walk_->rank), " by "));
        text += misses_with(orders_with(Order::dense())) + " with rows as C has them";
        if (order_ != Order::dense()) text += misses_with(selection_.orders()) + " with " + to_string(order_);
        return text;
    }

    static constexpr double clear_ratio = 1.1;

    const OrderSelection& selection_;
    int type_;
    const Order& order_;
    const Options& options_;
    std::vector<const Nest*> nests_;
    /// Any one of the type's.
    const Walk* walk_ = nullptr;
    std::map<analysis::Signature, double> by_signature_;
    double accesses_ = 0;
};

}  // namespace

std::string reasons_for_order(const OrderSelection& selection, int type, const Options& options) {
    return OrderExplainer(selection, type, options).run();
}

}  // namespace layc::passes
