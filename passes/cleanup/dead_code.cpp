#include "passes/cleanup/dead_code.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/effects.hpp"

namespace layc::passes {
namespace {

using namespace ir;

class Sweeper {
public:
    Sweeper(Function& function, Stage stage)
        : function_(function),
          live_values_(function.values.size()),
          live_locals_(function.storages.size()),
          writers_(function.storages.size()) {
        if (stage == Stage::Unchecked) shared_ = analysis::shared_locals(function, true);
    }

    void run() {
        survey(function_.body, nullptr);
        mark(function_.body.ops.back());
        mark_all(function_.body.ops.back().operands);
        while (!pending_values_.empty() || !pending_ops_.empty()) {
            if (!pending_values_.empty()) {
                const Value value = pending_values_.back();
                pending_values_.pop_back();
                trace(value);
            } else {
                const Op* op = pending_ops_.back();
                pending_ops_.pop_back();
                trace(*op);
            }
        }
        sweep(function_.body, {});
    }

private:
    bool is_local_write(const Op& op) const {
        return (op.code == Opcode::Declare || (is_access(op.code) && op.code != Opcode::Load)) &&
               function_.storage(op.storage).kind == Storage::Kind::Local;
    }

    void survey(const Region& region, const Op* parent) {
        for (const Op& op : region.ops) {
            parents_[&op] = parent;
            if (op.code == Opcode::Scope) scopes_[op.label] = &op;
            if (op.code == Opcode::Leave) leaves_[scopes_.at(op.label)].push_back(&op);
            const Effect effect = info(op.code).effect;
            if (is_local_write(op) && !shared_.contains(op.storage)) {
                writers_[index_of(op.storage)].push_back(&op);
            } else if (effect == Effect::Control ? op.code == Opcode::Loop || op.code == Opcode::Fail
                                                 : effect > Effect::Reads) {
                mark(op);
            }
            for (const Region& inner : op.regions) survey(inner, &op);
        }
    }

    void mark(const Op& op) {
        if (live_ops_.insert(&op).second) pending_ops_.push_back(&op);
    }

    void mark(Value value) {
        if (live_values_[index_of(value)]) return;
        live_values_[index_of(value)] = true;
        pending_values_.push_back(value);
    }

    void mark_all(std::span<const Value> values) {
        for (const Value value : values) mark(value);
    }

    void trace(const Op& op) {
        if (const Op* parent = parents_.at(&op)) mark(*parent);
        switch (op.code) {
            case Opcode::For: return mark_all(std::span(op.operands).first(2));
            case Opcode::Scope:
                for (const Op* leave : leaves_[&op]) mark(*leave);
                return;
            case Opcode::Loop:
            case Opcode::Leave:
            case Opcode::Yield: return;
            default: mark_all(op.operands);
        }
        if (op.code == Opcode::Load && !live_locals_[index_of(op.storage)]) {
            live_locals_[index_of(op.storage)] = true;
            for (const Op* writer : writers_[index_of(op.storage)]) mark(*writer);
        }
    }

    static std::span<const Value> carried_by(const Op& loop) {
        return std::span(loop.body().arguments).subspan(loop.code == Opcode::For ? 1 : 0);
    }

    void trace(Value value) {
        const Op* op = function_.definition(value);
        if (op == nullptr) return;
        mark(*op);
        if (op->regions.empty() || is_outlined(op->code)) return;
        const bool is_loop = op->code == Opcode::For || op->code == Opcode::Loop;
        std::size_t position = std::find(op->results.begin(), op->results.end(), value) - op->results.begin();
        if (is_loop) {
            const auto carried = carried_by(*op);
            if (position == op->results.size())
                position = std::find(carried.begin(), carried.end(), value) - carried.begin();
            if (position == carried.size()) return;
            mark(carried[position]);
            mark(op->operands[op->operands.size() - carried.size() + position]);
        }
        for (const Region& region : op->regions) {
            if (region.ops.back().code == Opcode::Yield) mark(region.ops.back().operands[position]);
        }
        for (const Op* leave : leaves_[op]) mark(leave->operands[position]);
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

    void sweep(Region& region, const std::vector<bool>& yielded) {
        region.ops.remove_if([&](const Op& op) { return !is_terminator(op.code) && !live_ops_.contains(&op); });
        for (Op& op : region.ops) {
            if (op.code == Opcode::Yield) filter(op.operands, yielded);
            if (op.code == Opcode::Leave) filter(op.operands, live_by_label_.at(op.label));
            if (op.regions.empty()) continue;
            const bool is_loop = op.code == Opcode::For || op.code == Opcode::Loop;
            std::vector<bool> live;
            for (const Value value : is_loop ? carried_by(op) : std::span<const Value>(op.results)) {
                live.push_back(live_values_[index_of(value)]);
            }
            if (is_loop) filter(op.operands, live);
            if (is_loop) filter(op.body().arguments, live);
            if (op.code != Opcode::Loop) filter(op.results, live);
            if (op.code == Opcode::Scope) live_by_label_[op.label] = live;
            for (Region& inner : op.regions) sweep(inner, live);
        }
    }

    Function& function_;
    std::set<StorageId> shared_;
    std::vector<bool> live_values_;
    std::vector<bool> live_locals_;
    std::vector<std::vector<const Op*>> writers_;
    std::unordered_set<const Op*> live_ops_;
    std::unordered_map<const Op*, const Op*> parents_;
    std::unordered_map<Label, const Op*> scopes_;
    std::unordered_map<const Op*, std::vector<const Op*>> leaves_;
    std::unordered_map<Label, std::vector<bool>> live_by_label_;
    Values pending_values_;
    std::vector<const Op*> pending_ops_;
};

}  // namespace

void remove_dead_code(Function& function, Stage stage) { Sweeper(function, stage).run(); }

}  // namespace layc::passes
