#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "ir/function.hpp"

namespace layc::analysis {

/// How a value differs from lane to lane.
struct Shape {
    bool is_varying = false;
    /// Otherwise lane k holds lane 0's value plus k * stride, wrapping in the value's type.
    std::int64_t stride = 0;

    static Shape varying() { return {true, 0}; }
    bool is_uniform() const { return !is_varying && stride == 0; }
    bool operator==(const Shape&) const = default;
};

/// Whether it is an If whose first region runs on scalars, for one lane after another.
bool runs_by_lane(const ir::Op& op);

/// What happens when consecutive iterations of one For run side by side in lanes: which values differ between them,
/// and where control parts them. The loop's carried values count as varying.
class LaneShapes {
public:
    LaneShapes(const ir::Function& function, const ir::Op& loop);

    Shape of(ir::Value value) const;
    bool are_uniform(std::span<const ir::Value> values) const;
    /// Whether lanes may part at this If, run this For for different counts, or leave this Scope at different times.
    bool diverges(const ir::Op& op) const;
    /// Whether the label is of a Scope that diverges.
    bool diverges(ir::Label label) const { return divergent_scopes_.contains(label); }
    /// Whether each iteration has a local of its own.
    bool is_private(ir::StorageId storage) const { return private_.contains(storage); }

private:
    void visit(const ir::Region& region, const ir::Op& owner);
    void visit_leave(const ir::Op& leave);
    Shape computed(const ir::Op& op) const;
    void merge(ir::Value value, Shape shape);
    void merge(std::span<const ir::Value> into, std::span<const ir::Value> from, bool is_divergent);

    const ir::Function& function_;
    std::unordered_map<ir::Value, Shape> shapes_;
    std::set<ir::Label> divergent_scopes_;
    std::set<ir::StorageId> private_;
    std::vector<const ir::Op*> enclosing_;
    bool changed_ = false;
};

}  // namespace layc::analysis
