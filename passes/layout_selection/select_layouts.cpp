#include "passes/layout_selection/select_layouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "passes/data_reduction/encodings.hpp"
#include "passes/data_reduction/reduce_local_arrays.hpp"
#include "passes/layout_selection/layout_space.hpp"
#include "passes/layout_selection/order_reasons.hpp"
#include "passes/layout_selection/reasons.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Layouts whose estimates are closer than this factor seldom differ in anything that matters.
constexpr double telling_difference = 1.04;

/// What selection knows of a program.
class Survey {
public:
    Survey(const Module& module, const Options& options)
        : optimizes_size_(options.optimizes_size),
          orders_(module, options),
          lengths_(analysis::estimate_lengths(module, options.profile.get(), options.loaded_lengths)),
          traversals_(module.array_types.size()) {
        for (analysis::Traversal& traversal :
             analysis::summarize_accesses(module, orders_.orders(), lengths_, options.profile.get()))
            traversals_[traversal.array_type].push_back(std::move(traversal));
        for (std::size_t index = 0; index < module.functions.size(); ++index) {
            for (analysis::LocalArrays& arrays : analysis::find_local_arrays(module, module.functions[index]))
                locals_.emplace_back(index, std::move(arrays));
        }
    }

    const OrderSelection& orders() const { return orders_; }
    const analysis::AccessSummary& traversals(std::size_t type) const { return traversals_[type]; }
    /// By array type.
    const std::vector<analysis::ListEstimates>& lengths() const { return lengths_; }
    /// Each with the index of its function.
    const auto& locals() const { return locals_; }

    /// The request that gives this plan, and still lets local arrays narrow what they could.
    LayoutPlan request_for(const Module& module, int type, LayoutPlan plan) const {
        const LayoutPlan request = spelled_out_request(module.array_types[type]);
        for (const auto& [function, arrays] : locals_) {
            for (std::size_t index = 0; arrays.array_type == type && index < plan.cells.size(); ++index) {
                Leaf leaf = module.array_types[type].leaves[plan.cells[index].leaf];
                leaf.limits = arrays.leaves[plan.cells[index].leaf].range;
                if (!leaf.limits || request.cells[index].encoding) continue;
                if (encodings_for(leaf, optimizes_size_).front() != Encoding{}) plan.cells[index].encoding.reset();
            }
        }
        return plan;
    }

private:
    bool optimizes_size_;
    OrderSelection orders_;
    std::vector<analysis::ListEstimates> lengths_;
    std::vector<analysis::AccessSummary> traversals_;
    std::vector<std::pair<std::size_t, analysis::LocalArrays>> locals_;
};

/// The choice, the uniform layouts, and then the best of the others that the model tells apart from all those.
std::vector<PricedPlan> varied_plans(const SearchResult& search, std::size_t count) {
    std::vector<PricedPlan> plans{search.ranking.front()};
    for (const PricedPlan& other : search.uniform) {
        if (std::ranges::count(plans, other.cost, &PricedPlan::cost) == 0) plans.push_back(other);
    }
    const std::size_t most = plans.size() + count;
    for (const PricedPlan& other : search.ranking) {
        const auto is_like = [&](const PricedPlan& plan) {
            return std::max(plan.cost, other.cost) <= std::min(plan.cost, other.cost) * telling_difference;
        };
        if (plans.size() < most && std::ranges::none_of(plans, is_like)) plans.push_back(other);
    }
    return plans;
}

/// Tells later passes how long the loops over lists are, where that is known and no profile has counted them.
void mark_list_loops(Module& module, const std::vector<analysis::ListEstimates>& lengths) {
    for (Function& function : module.functions) {
        walk(function.body, [&](Op& op) {
            const analysis::LengthEstimate* estimate = analysis::lengths_of_loop(function, op, lengths);
            if (estimate != nullptr && estimate->source() != analysis::LengthEstimate::Source::Guess && !op.trips)
                op.trips = static_cast<float>(estimate->mean());
        });
    }
}

}  // namespace

void select_layouts(Module& module, const Options& options) {
    const Survey survey(module, options);
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        ArrayType& type = module.array_types[index];
        const bool chooses_order = survey.orders().is_open(index);
        if (chooses_order) type.request.order = survey.orders().orders()[index];
        if (leaves_no_choice(type)) {
            type.layout = lay_out(module.records, type.element, type.request);
            type.layout_reason = chooses_order ? "A `layout` asks for all but the order." : "A `layout` asks for it.";
        } else {
            const SearchResult search =
                search_layouts(module, type, survey.traversals(index), survey.lengths()[index], options);
            type.layout = lay_out(module.records, type.element, search.ranking.front().plan);
            type.layout_reason = reasons_for(type, survey.traversals(index), survey.lengths()[index], search, options);
        }
        if (const std::string reasons = reasons_for_order(survey.orders(), index, options); !reasons.empty())
            type.layout_reason += "\n" + reasons;
        type.request = survey.request_for(module, index, type.layout.plan);
    }
    mark_list_loops(module, survey.lengths());
    for (const auto& [function, arrays] : survey.locals())
        reduce_local_arrays(module, module.functions[function], arrays, survey.traversals(arrays.array_type), options);
}

std::vector<std::string> explain_orders(const Module& module, const Options& options) {
    const OrderSelection selection(module, options);
    std::vector<std::string> texts(module.array_types.size());
    for (int type = 0; type < std::ssize(texts); ++type) texts[type] = reasons_for_order(selection, type, options);
    return texts;
}

std::vector<RankedLayouts> rank_layouts(const Module& module, const Options& options, std::size_t count) {
    const Survey survey(module, options);
    std::vector<std::vector<RankedLayouts>> by_type;
    double total = 0;
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        const ArrayType& type = module.array_types[index];
        if (type.name.empty()) continue;
        std::vector<RankedLayouts>& choices = by_type.emplace_back();
        const SearchResult search =
            search_layouts(module, type, survey.traversals(index), survey.lengths()[index], options);
        const auto add = [&](LayoutPlan plan, const Order& order, double cost, bool is_uniform) {
            if (type.rank > 1) plan.order = order;
            const std::string text = to_string(survey.request_for(module, index, plan), module.records, type.element);
            choices.push_back({fmt::format("layout {} = {};\n", type.name, text), cost, is_uniform});
        };
        for (const PricedPlan& priced : varied_plans(search, count)) {
            add(priced.plan, survey.orders().orders()[index], priced.cost,
                std::ranges::count(search.uniform, priced.plan, &PricedPlan::plan) > 0);
        }
        const PricedPlan& best = search.ranking.front();
        for (const PricedPlan& priced :
             list_variants(module, type, best.plan, survey.traversals(index), survey.lengths()[index], options))
            add(priced.plan, survey.orders().orders()[index], priced.cost, true);
        for (const auto& [order, relative_cost] : survey.orders().alternatives(index))
            add(best.plan, order, best.cost * relative_cost, order.is_strided() || order.is_bricked());
        total += choices.front().cost;
    }

    // Each alternative changes one array type.
    const auto program_with = [&](const std::vector<RankedLayouts>* changed, std::size_t choice) {
        RankedLayouts program{"", 0, changed != nullptr && (*changed)[choice].is_uniform};
        for (const std::vector<RankedLayouts>& choices : by_type) {
            const RankedLayouts& taken = choices[&choices == changed ? choice : 0];
            program.text += taken.text;
            program.cost += taken.cost;
        }
        program.cost = total > 0 ? program.cost / total : 1;
        return program;
    };
    std::vector<RankedLayouts> ranking{program_with(nullptr, 0)};
    for (const std::vector<RankedLayouts>& choices : by_type) {
        for (std::size_t choice = 1; choice < choices.size(); ++choice)
            ranking.push_back(program_with(&choices, choice));
    }
    std::ranges::stable_sort(ranking.begin() + 1, ranking.end(), {}, &RankedLayouts::cost);
    ranking.resize(std::min(ranking.size(), count));
    return ranking;
}

}  // namespace layc::passes
