#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/effects.hpp"

namespace layc::passes::gpu {

/// The accesses to one place, in program order.
struct Uses {
    std::vector<ir::Op*> ops;

    bool are_all(ir::Opcode code) const;
    bool has(ir::Opcode code) const;
    /// Whether they are all Accumulates with one operation.
    bool is_one_accumulation() const;
    /// Whether for each of the indices there is an axis on which they all use it.
    bool is_owned_by(const ir::Values& indices) const;
};

/// Of the places that are declared outside the region.
std::map<analysis::Place, Uses> uses_in(ir::Region& region);

/// Whether running it could change an array or a variable from around it.
bool writes_outside(const analysis::Effects& effects);

/// The most that one run of the region pushes, or more than a byte holds.
std::int64_t most_pushes(const ir::Region& region, ir::StorageId array);

/// Whether an iteration with these effects is short and straight, so that memory sets its pace.
bool is_light(const analysis::Effects& effects);

/// Removes those operations of the region, at any depth, for which the test holds.
template <class Test>
void erase_ops(ir::Region& region, const Test& test) {
    region.ops.remove_if(test);
    for (ir::Op& op : region.ops) {
        for (ir::Region& inner : op.regions) erase_ops(inner, test);
    }
}

/// Renames the operands of an operation and of those inside it.
void rename_operands(ir::Op& op, const std::unordered_map<ir::Value, ir::Value>& names);

/// The values that an operation's regions define.
std::set<ir::Value> defined_in(const ir::Op& op);

}  // namespace layc::passes::gpu
