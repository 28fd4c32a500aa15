#pragma once

#include <map>

#include <set>
#include "analysis/lane_shapes.hpp"
#include "ir/builder.hpp"

namespace layc::passes {

/// Writes a loop's body once for a whole vector of its iterations.
///
/// A uniform or strided value stays a scalar, that of lane 0; only varying ones become vectors. The mask of live lanes
/// and everything that control merges go through locals, which promote_locals then makes SSA. Code with effects runs
/// only while some lane is live, so that its uniform part needs no mask.
///
/// Control is in lane_control.cpp and everything else in lane_operations.cpp.
class LaneEmitter {
public:
    /// `mask` is Value::None if every lane has an iteration.
    LaneEmitter(ir::Builder& builder, const analysis::LaneShapes& shapes, int lanes, ir::Value mask);

    /// Emits the body for the iterations from `first` on, and returns the new carried vectors.
    ir::Values emit_body(const ir::Op& loop, ir::Value first, const ir::Values& carried);

private:
    /// A local for each of some merged values, in the form that its shape asks for.
    struct Variables {
        ir::Values sources;
        std::vector<ir::StorageId> locals;
    };
    struct Exit {
        Variables results;
        /// The new label of a Scope that does not diverge; otherwise the mask of lanes that have reached its end.
        ir::Label label;
        ir::StorageId arrived;
    };
    using OnYield = std::function<void(const ir::Values&)>;

    ir::Value value(ir::Value source) const;
    ir::Value vector(ir::Value source);
    /// A scalar if it is uniform, and otherwise a vector.
    ir::Value index(ir::Value source);
    ir::Value active();
    ir::Value nothing_active();
    ir::Type mask_type() const { return {ir::Scalar::Bool, lanes_}; }

    Variables declare(std::span<const ir::Value> sources);
    void assign(const Variables& variables, std::span<const ir::Value> sources, bool only_active = false);
    void bind(const Variables& variables);

    /// Whether fewer lanes may be live after the operation than before.
    bool narrows(const ir::Op& op) const;
    bool needs_live_lane(const ir::Region& region) const;
    void emit_region(const ir::Region& region, const OnYield& on_yield);
    void emit_ops(const ir::Region& region, const OnYield& on_yield, ir::Label skip);
    void emit_leave(ir::Label label, const ir::Values& values);
    void emit_uniform_if(const ir::Op& op);
    void emit_divergent_if(const ir::Op& op);
    void emit_scope(const ir::Op& op);
    void emit_uniform_loop(const ir::Op& op);
    void emit_divergent_for(const ir::Op& op);

    void emit_operation(const ir::Op& op);
    /// Whether lanes that are not live have places of their own at this access, which may be read and written back.
    bool has_padding(const ir::Op& access) const;
    void emit_access(const ir::Op& op);
    void emit_check(const ir::Op& op);
    void emit_append(const ir::Op& op);
    /// Runs an operation without results on scalars for each live lane in turn.
    void emit_per_lane(const ir::Op& op);
    /// The same for a region without exits, which gives these results.
    void emit_per_lane(const ir::Region& region, const Variables& results);
    void for_each_live_lane(const std::function<void(ir::Value)>& run_lane);
    /// Gives a function from a lane's number to that lane's scalar.
    std::function<ir::Value(ir::Value)> spill(ir::Value source);
    ir::Value lane_numbers();

    ir::Builder& builder_;
    ir::Function& function_;
    const analysis::LaneShapes& shapes_;
    int lanes_;
    ir::StorageId active_;
    /// Known here, whatever the data.
    bool all_active_;
    ir::ValueMap values_;
    /// The indices of inner loops that all lanes have entered, and the vector loop's own if it counts from 0.
    std::set<ir::Value> common_indices_;
    std::map<ir::Label, Exit> exits_;
    /// An iteration's own fixed arrays, with the lane as a last index.
    std::map<ir::StorageId, ir::StorageId> privates_;
};

}  // namespace layc::passes
