#include "passes/cleanup/dead_code.hpp"

#include <algorithm>
#include <utility>

#include "analysis/effects.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// One walk numbers the operations and copies out what they use. Tracing then stays in a few flat arrays, which fit
/// the cache where a long function's operations do not.
class Sweeper {
public:
    Sweeper(Function& function, Stage stage)
        : function_(function),
          origins_(function.values.size()),
          live_values_(function.values.size()),
          writers_(function.storages.size()),
          leaves_(function.label_count) {
        if (stage == Stage::Unchecked) shared_ = analysis::shared_locals(function, true);
    }

    void run() {
        survey(function_.body, no_node);
        for (const Value value : function_.body.ops.back().operands) mark(value);
        while (!pending_values_.empty() || !pending_nodes_.empty()) {
            if (!pending_values_.empty()) {
                const Value value = pending_values_.back();
                pending_values_.pop_back();
                trace(value);
            } else {
                const NodeId node = pending_nodes_.back();
                pending_nodes_.pop_back();
                trace(nodes_[node]);
            }
        }
        sweep();
    }

private:
    using NodeId = std::uint32_t;
    static constexpr NodeId no_node = 0xffffffff;

    struct Node {
        Region* region;
        std::list<Op>::iterator op;
        NodeId parent;
        /// The part of `uses_` that it needs whichever of its results are live.
        std::uint32_t first_use;
        std::uint32_t end_use;
        Opcode code;
        bool is_live = false;
    };

    struct Origin {
        NodeId node = no_node;
        /// Of a merged or carried value: its place among them.
        int position = -1;
    };

    static bool is_loop(const Op& op) { return op.code == Opcode::For || op.code == Opcode::Loop; }

    static std::span<const Value> carried_by(const Op& loop) {
        return std::span(loop.body().arguments).subspan(loop.code == Opcode::For ? 1 : 0);
    }

    static std::span<const Value> always_used_by(const Op& op) {
        const bool passes_on = op.code == Opcode::Loop || op.code == Opcode::Leave || op.code == Opcode::Yield;
        return std::span(op.operands).first(passes_on ? 0 : op.code == Opcode::For ? 2 : op.operands.size());
    }

    bool is_local_write(const Op& op) const {
        return (op.code == Opcode::Declare || (is_access(op.code) && op.code != Opcode::Load)) &&
               function_.storage(op.storage).kind == Storage::Kind::Local;
    }

    void survey(Region& region, NodeId parent) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            const auto node = static_cast<NodeId>(nodes_.size());
            const auto first_use = static_cast<std::uint32_t>(uses_.size());
            for (const Value value : always_used_by(*op)) uses_.push_back(value);
            nodes_.push_back({&region, op, parent, first_use, static_cast<std::uint32_t>(uses_.size()), op->code});
            note_origins(*op, node);
            if (op->code == Opcode::Leave) leaves_[index_of(op->label)].push_back(node);
            const Effect effect = info(op->code).effect;
            if (is_local_write(*op) && !shared_.contains(op->storage)) {
                writers_[index_of(op->storage)].push_back(node);
            } else if (effect == Effect::Control ? op->code == Opcode::Loop || op->code == Opcode::Fail
                                                 : effect > Effect::Reads) {
                mark(node);
            }
            for (Region& inner : op->regions) survey(inner, node);
        }
    }

    void note_origins(const Op& op, NodeId node) {
        const auto note = [&](std::span<const Value> values, bool are_merged) {
            int position = 0;
            for (const Value value : values) origins_[index_of(value)] = {node, are_merged ? position++ : -1};
        };
        note(op.results, !op.regions.empty());
        for (const Region& inner : op.regions) note(inner.arguments, false);
        if (is_loop(op)) note(carried_by(op), true);
    }

    void mark(NodeId node) {
        if (node == no_node || nodes_[node].is_live) return;
        nodes_[node].is_live = true;
        pending_nodes_.push_back(node);
    }

    void mark(Value value) {
        if (live_values_[index_of(value)]) return;
        live_values_[index_of(value)] = true;
        pending_values_.push_back(value);
    }

    void trace(const Node& node) {
        mark(node.parent);
        for (std::uint32_t use = node.first_use; use < node.end_use; ++use) mark(uses_[use]);
        if (node.code == Opcode::Scope) {
            for (const NodeId leave : leaves_[index_of(node.op->label)]) mark(leave);
        } else if (node.code == Opcode::Load) {
            for (const NodeId writer : std::exchange(writers_[index_of(node.op->storage)], {})) mark(writer);
        }
    }

    void trace(Value value) {
        const auto [node, position] = origins_[index_of(value)];
        mark(node);
        if (position < 0) return;
        const Op& op = *nodes_[node].op;
        if (is_loop(op)) {
            const auto carried = carried_by(op);
            mark(carried[position]);
            mark(op.operands[op.operands.size() - carried.size() + position]);
        }
        for (const Region& region : op.regions) {
            if (region.ops.back().code == Opcode::Yield) mark(region.ops.back().operands[position]);
        }
        if (op.code != Opcode::Scope) return;
        for (const NodeId leave : leaves_[index_of(op.label)]) mark(nodes_[leave].op->operands[position]);
    }

    /// Drops the dead ones among the last `live.size()` values.
    static void filter(Values& values, const std::vector<bool>& live) {
        const std::size_t first = values.size() - live.size();
        std::size_t kept = first;
        for (std::size_t index = 0; index < live.size(); ++index) {
            if (live[index]) values[kept++] = values[first + index];
        }
        values.resize(kept);
    }

    void drop_dead_values(Op& op) const {
        std::vector<bool> live;
        for (const Value value : is_loop(op) ? carried_by(op) : std::span<const Value>(op.results))
            live.push_back(live_values_[index_of(value)]);
        if (std::find(live.begin(), live.end(), false) == live.end()) return;
        if (is_loop(op)) filter(op.operands, live);
        if (is_loop(op)) filter(op.body().arguments, live);
        if (op.code != Opcode::Loop) filter(op.results, live);
        for (Region& region : op.regions) {
            if (region.ops.back().code == Opcode::Yield) filter(region.ops.back().operands, live);
        }
        if (op.code != Opcode::Scope) return;
        for (const NodeId leave : leaves_[index_of(op.label)]) filter(nodes_[leave].op->operands, live);
    }

    /// Backwards, so that an operation is erased only after those inside it were visited.
    void sweep() {
        for (std::size_t index = nodes_.size(); index-- > 0;) {
            const Node& node = nodes_[index];
            if (is_terminator(node.code)) continue;
            if (!node.is_live) {
                node.region->ops.erase(node.op);
            } else if (info(node.code).effect == Effect::Control) {
                drop_dead_values(*node.op);
            }
        }
    }

    Function& function_;
    std::set<StorageId> shared_;
    std::vector<Node> nodes_;
    Values uses_;
    std::vector<Origin> origins_;
    std::vector<bool> live_values_;
    /// For each local, until it is found to be read.
    std::vector<std::vector<NodeId>> writers_;
    std::vector<std::vector<NodeId>> leaves_;
    Values pending_values_;
    std::vector<NodeId> pending_nodes_;
};

}  // namespace

void remove_dead_code(Function& function, Stage stage) { Sweeper(function, stage).run(); }

}  // namespace layc::passes
