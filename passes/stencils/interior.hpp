#pragma once

#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

/// `index + offset < limit`, or if it is not an upper one `limit <= index + offset`.
struct Bound {
    int axis = 0;
    bool is_upper = false;
    NodeId limit = NodeId::None;
    std::int64_t offset = 0;
};

/// Rewrites expressions for the points that are clear of the border, where a `boundary`, a `% n` or a `min` on an index
/// changes nothing, and collects the bounds that make such points. All Loads come out in range for them.
class Interior {
public:
    /// It takes on bounds only along `axes`, a bit for each. With `strays` the expressions will be computed in columns
    /// where the source does not compute them.
    Interior(Stencil& stencil, unsigned axes, bool strays = false)
        : stencil_(stencil), graph_(stencil.graph), axes_(axes), strays_(strays) {}

    NodeId settled(NodeId id);
    Nodes settled(Nodes nodes);
    std::vector<Bound> bounds() const;

private:
    /// Whether it is an index that bounds may be taken on for.
    bool is_open(NodeId id) const;
    /// Whether it is the extent of an array, or the end of the index's loop, plus at least `least`.
    bool is_end(NodeId id, NodeId index, std::int64_t least) const;
    void require(NodeId index, bool is_upper, NodeId limit, std::int64_t extra = 0);
    NodeId without_border(const Node& node);
    NodeId in_range(NodeId load);

    Stencil& stencil_;
    Graph& graph_;
    unsigned axes_;
    bool strays_;
    Graph::Memo memo_;
    /// The strictest offset of each kind of bound.
    std::map<std::tuple<int, bool, NodeId>, std::int64_t> offsets_;
};

/// What the Load reads, as a step from the point, if its indices are the point's plus constants once borders are left
/// aside, or do not move.
std::optional<Point> step_of(Stencil& stencil, NodeId load);

}  // namespace layc::passes::stencils
