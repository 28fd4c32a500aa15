#pragma once

#include "passes/stencils/emitter.hpp"
#include "passes/stencils/tile.hpp"

namespace layc::passes::stencils {

/// The work on one tile of rows. Strip by strip, it fills the buffers and then computes the outputs, both on vectors
/// that start at multiples of their length. Only the columns beyond a border are scalar.
class RowTile {
public:
    /// A tile of several rows needs them to be clear of the border; a single row may lie anywhere.
    RowTile(ir::Builder& builder, Stencil& stencil, const Point& extents, const ir::Machine& machine);

    void emit_invariants(Emitter& emitter) const;
    /// Whether it serves the emitter's rows, between these columns.
    ir::Value applies(Emitter& emitter, ir::Value begin, ir::Value end) const;
    /// `ahead` has the indices of the rows that come next, which it prefetches.
    void emit(const Emitter& outer, const Emitter& ahead, ir::Value begin, ir::Value end);

    int lanes() const { return lanes_; }
    std::size_t buffer_count() const { return stages_.size(); }

private:
    using Columns = std::pair<ir::Value, ir::Value>;
    using Body = std::function<void(Emitter&)>;

    void find_prefetches(const Nodes& roots);
    void emit_strip(const Emitter& outer, const Emitter& ahead, Columns strip);
    void fill_buffers(const Emitter& outer, const Emitter& ahead, Columns strip);
    void store_stages(Emitter& emitter, const Nodes& contents);
    ir::Value buffer_index(ir::Value column, std::int64_t offset);
    /// Runs the body for the columns of `all` that are not in `inside`, one by one.
    void for_borders(const Emitter& outer, Columns all, Columns inside, const Body& body);
    /// Runs it for the whole vectors among the columns, and `on_edge` under a mask for the parts at the two ends.
    void for_vectors(const Emitter& outer, Columns columns, const Body& body, const Body& on_edge);
    void prefetch(const Emitter& ahead, ir::Value column, const Nodes& accesses);
    ir::Value rounded_down(ir::Value column);
    ir::Value rounded_up(ir::Value column);

    ir::Builder& builder_;
    Stencil& stencil_;
    Graph& graph_;
    const ir::Machine& machine_;
    int lanes_;
    Point extents_;
    int axis_;
    bool is_single_;

    /// For the columns within the bounds, and for any.
    std::vector<Output> outputs_;
    std::vector<Output> border_outputs_;
    std::vector<Bound> bounds_;

    Stages stages_;
    /// The offsets at which any is read.
    std::pair<std::int64_t, std::int64_t> reach_{0, 0};
    Nodes contents_;
    Nodes border_contents_;
    std::vector<Bound> stage_bounds_;
    std::int64_t strip_length_ = 0;
    std::map<NodeId, ir::StorageId> buffers_;
    /// The column that the buffers start with.
    ir::Value origin_ = ir::Value::None;

    /// As Loads: the rows that no earlier tile has touched, and those of the outputs.
    Nodes new_rows_;
    Nodes output_rows_;
    bool prefetches_while_staging_ = false;
};

}  // namespace layc::passes::stencils
