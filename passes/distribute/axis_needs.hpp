// What all nests together need of each axis of each array type, so that arrays are born with the cuts that they keep.
#pragma once

#include <map>

#include "passes/distribute/nest_plan.hpp"

namespace layc::passes::distribute {

class AxisNeeds {
public:
    /// See lay::mpi::detail::Kind.
    struct Needs {
        std::int64_t reach = 0;
        bool wraps = false;
        std::int64_t granule = 1;
        bool may_split = true;
    };

    explicit AxisNeeds(const ir::Module& module) : module_(module) {}

    /// Axes that follow one level of a nest have the same needs from then on.
    void add(const ir::Function& function, const NestPlan& plan);
    Needs of(int array_type, int axis) { return nodes_[root({array_type, axis})].needs; }

private:
    using Key = std::pair<int, int>;

    struct Node {
        Key parent;
        Needs needs;
    };

    Key root(Key key);

    const ir::Module& module_;
    std::map<Key, Node> nodes_;
};

}  // namespace layc::passes::distribute
