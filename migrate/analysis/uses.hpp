#pragma once

#include "migrate/analysis/flow.hpp"

namespace layc::migrate {

/// `P[i].x`, `p->x` or `(*p).x`.
struct Access {
    NodeId node = none;
    NodeId pointer = none;
    /// What is added to the pointer, if it is subscripted.
    NodeId index = none;
    const Column* column = nullptr;
};

/// An element that is read or assigned whole.
struct Whole {
    NodeId node = none;
    NodeId pointer = none;
};

/// All that is done with pointers into the array.
struct Uses {
    std::vector<Access> accesses;
    std::map<NodeId, Whole> wholes;
    /// By call: the arguments that point into the array, and that the callee will take for plain structs.
    std::map<NodeId, Nodes> staged_arguments;
};

/// Refuses the uses that are none of these and not harmless.
Uses find_uses(const Context& context, const Flow& flow);

/// The subscripts that lead from an array member to one component, or nothing if the access goes no such way.
Nodes component_subscripts(const Program& program, const Access& access);

}  // namespace layc::migrate
