#include "passes/distribute/axis_needs.hpp"

#include <algorithm>
#include <numeric>

namespace layc::passes::distribute {

AxisNeeds::Key AxisNeeds::root(Key key) {
    if (!nodes_.contains(key)) {
        const ir::Order& order = module_.array_types[key.first].layout.order();
        nodes_[key] = {key, {.granule = order.is_bricked() ? order.tile[key.second] : 1}};
    }
    while (nodes_[key].parent != key) key = nodes_[key].parent;
    return key;
}

void AxisNeeds::add(const ir::Function& function, const NestPlan& plan) {
    std::vector<std::optional<Key>> leads(plan.levels.size());
    for (const auto& [array, use] : plan.uses) {
        const int type = function.storage(array).array_type;
        for (int axis = 0; axis < module_.array_types[type].rank; ++axis)
            nodes_[root({type, axis})].needs.may_split &= std::ranges::count(use.axes, axis) > 0;
        for (std::size_t level = 0; level < plan.levels.size(); ++level) {
            const Key own = root({type, use.axes[level]});
            leads[level] = root(leads[level].value_or(own));
            Needs& needs = nodes_[*leads[level]].needs;
            const Needs other = nodes_[own].needs;
            nodes_[own].parent = *leads[level];
            needs = {std::max(needs.reach, other.reach), needs.wraps || other.wraps,
                     std::lcm(needs.granule, other.granule), needs.may_split && other.may_split};
            for (const NearAccess& access : use.accesses) {
                needs.reach =
                    std::max(needs.reach, constant_reach(access.forms[level], plan.levels[level]).value_or(0));
                needs.wraps |= access.forms[level].border == IndexForm::Border::Periodic;
            }
        }
    }
}

}  // namespace layc::passes::distribute
