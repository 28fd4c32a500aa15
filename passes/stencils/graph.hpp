// The body of a nest as pure expressions of its indices. Equal expressions are one node, so an expression that is moved
// to a neighbouring point finds what it shares with the other points.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "ir/module.hpp"

namespace layc::passes::stencils {

inline constexpr int max_axes = 4;
/// An index further from the loop's than this counts as any other arithmetic.
inline constexpr std::int64_t max_reach = 64;
/// The expressions hold for indices nearer to zero than this, where not even an `i32` wraps.
inline constexpr std::int64_t farthest_index = std::int64_t{1} << 30;

enum class NodeId : std::uint32_t { None = 0xffffffff };
using Nodes = std::vector<NodeId>;
/// A step along each axis.
using Point = std::array<std::int64_t, max_axes>;

struct Expression {
    enum class Kind {
        Operation,  ///< arithmetic, an Extent or a Load
        Outside,    ///< immediate: a value from before the nest
        Index,      ///< leaf: the axis; immediate: what is added to its index
        Staged,     ///< its operand, which a buffer holds for the whole row, `immediate` columns away
    };

    Kind kind = Kind::Operation;
    ir::Opcode code = ir::Opcode::Identity;
    ir::Scalar type = ir::Scalar::I64;
    Nodes operands;
    std::int64_t immediate = 0;
    ir::StorageId storage = ir::StorageId::None;
    int leaf = 0;
    bool fast = false;
    /// A Load that the source runs only under a condition, so its indices may be out of range.
    bool is_guarded = false;

    auto operator<=>(const Expression&) const = default;
};

struct Node : Expression {
    /// A bit for each axis whose index it depends on, and the least and greatest offset of that index.
    unsigned axes = 0;
    Point low{};
    Point high{};
    /// It depends on a Load that moves with the indices.
    bool reads = false;
    int depth = 0;
    /// When the source loads the last value that it needs.
    int time = 0;

    bool is(ir::Opcode opcode) const { return kind == Kind::Operation && code == opcode; }
    bool moves_along(int axis) const { return (axes >> axis & 1) != 0; }
    /// Whether all that it reads lies at one offset along this axis.
    bool has_one_offset(int axis) const { return moves_along(axis) && low[axis] == high[axis]; }
};

class Graph {
public:
    using Memo = std::unordered_map<NodeId, NodeId>;

    Graph(const ir::Module& module, const ir::Function& function) : module_(module), function_(function) {}

    const ir::Module& module() const { return module_; }
    const ir::Function& function() const { return function_; }
    const Node& operator[](NodeId id) const { return nodes_[ir::index_of(id)]; }
    std::optional<ir::Bits> constant_of(NodeId id) const;

    /// Folds constants, and sums of an index and a constant. A new node's time is at least the one given.
    NodeId make(Expression expression, int time = 0);
    NodeId constant(ir::Scalar type, ir::Bits bits);
    NodeId integer(std::int64_t value) { return constant(ir::Scalar::I64, value); }
    NodeId outside(ir::Value value);
    NodeId index(int axis, std::int64_t offset);
    /// Of the type of its last operand.
    NodeId apply(ir::Opcode code, Nodes operands, bool fast = false);
    /// The bound of one index of an access.
    NodeId extent(ir::StorageId storage, int leaf, int position);

    /// The same node with other operands.
    NodeId rebuilt(NodeId id, const std::function<NodeId(NodeId)>& operand);
    /// Its value at a neighbouring point.
    NodeId shifted(NodeId id, const Point& step);
    NodeId shifted(NodeId id, int axis, std::int64_t step);

    /// All that the roots need, short of what buffers hold. A value is used as soon after its loads as it can be, which
    /// keeps few registers live however many results are built at once.
    Nodes schedule(const Nodes& roots) const;

private:
    NodeId folded(const Expression& expression);
    NodeId folded_sum(NodeId first, std::int64_t addend);
    NodeId widened_index(NodeId narrow);
    NodeId table_entry(const Expression& load);

    const ir::Module& module_;
    const ir::Function& function_;
    std::deque<Node> nodes_;
    std::map<Expression, NodeId> known_;
    std::map<Point, Memo> shifts_;
};

}  // namespace layc::passes::stencils
