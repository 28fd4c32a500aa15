#include "passes/cleanup/simplify.hpp"

#include <algorithm>
#include <map>

#include "analysis/effects.hpp"
#include "passes/cleanup/available_values.hpp"
#include "passes/cleanup/fold.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

constexpr std::size_t max_speculated_ops = 6;

class Simplifier {
public:
    Simplifier(const Module& module, Function& function, Stage stage, const std::vector<bool>& is_left)
        : module_(module),
          function_(function),
          stage_(stage),
          substitution_(function),
          is_left_(is_left),
          available_(function.values.size()),
          shapes_(function.storages.size()) {}

    bool run() {
        simplify(function_.body);
        function_.body.ops.splice(function_.body.ops.begin(), constants_.ops);
        return changed_control_;
    }

private:
    Value constant(Type type, Bits bits) {
        const auto [entry, is_new] = constant_values_.try_emplace({type.scalar, type.lanes, bits});
        if (is_new) entry->second = Builder(module_, function_, constants_).constant(type, bits);
        return entry->second;
    }

    /// The first of its kind keeps its value, so that a function does not gain new ones on every walk.
    Position gather_constant(Region& region, Position op) {
        const Type type = function_.type(op->result());
        const auto [entry, is_new] =
            constant_values_.try_emplace({type.scalar, type.lanes, op->immediate}, op->result());
        if (!is_new) return replace(region, op, {entry->second});
        const auto next = std::next(op);
        op->location = {};
        function_.values[index_of(op->result())].name.clear();
        constants_.ops.splice(constants_.ops.end(), region.ops, op);
        return next;
    }

    /// Good until the next call.
    AvailableValues::Key key_of(const Op& op, Opcode code, Type type, std::span<const Value> operands) {
        // Vectors and tables are never handed to threads, so each Chunks or Launch makes its own.
        std::vector<std::int64_t>& key = key_;
        key = {static_cast<int>(code),
               static_cast<int>(type.scalar),
               type.lanes,
               type.is_vector() || code == Opcode::Table ? chunks_ : 0,
               op.immediate,
               op.fast,
               op.unordered};
        if (op.storage != StorageId::None) {
            key.push_back(static_cast<std::int64_t>(op.storage));
            key.push_back(shapes_[index_of(op.storage)]);
            if (code == Opcode::Load) key.insert(key.end(), {op.leaf, contents_[{op.storage, op.leaf}]});
        }
        key.insert(key.end(), op.numbers.begin(), op.numbers.end());
        for (const Value operand : operands) key.push_back(static_cast<std::int64_t>(operand));
        return key;
    }

    void assume(Value condition, bool holds) {
        if (stage_ == Stage::Lowered || function_.constant(condition) || !known_.emplace(condition, holds).second)
            return;
        assumed_.push_back(condition);
        const Op* op = function_.definition(condition);
        if (op != nullptr && op->code == Opcode::Not) assume(op->operands[0], !holds);
        if (op != nullptr && op->code == (holds ? Opcode::And : Opcode::Or)) {
            for (const Value part : op->operands) assume(part, holds);
        }
    }

    /// Makes earlier loads and shapes that these effects change unavailable, by moving on to new versions.
    void forget(const analysis::Effects& effects) {
        for (const analysis::Place& place : effects.written) ++contents_[place];
        for (const StorageId storage : effects.reshaped) ++shapes_[index_of(storage)];
        for (const StorageId storage : effects.declared) ++shapes_[index_of(storage)];
    }

    void simplify(Region& region, Value condition = Value::None, bool holds = false) {
        const std::size_t available = available_.size();
        const std::size_t assumed = assumed_.size();
        if (condition != Value::None) assume(condition, holds);
        for (auto op = region.ops.begin(); op != region.ops.end();) {
            for (Value& operand : op->operands) {
                operand = substitution_[operand];
                if (const auto known = known_.find(operand); known != known_.end()) {
                    operand = constant(Scalar::Bool, known->second ? 1 : 0);
                }
            }
            op = op->regions.empty() ? plain(region, op) : control(region, op);
        }
        available_.keep(available);
        for (; assumed_.size() > assumed; assumed_.pop_back()) known_.erase(assumed_.back());
    }

    Position replace(Region& region, Position op, const Values& results) {
        substitution_.set(op->results, results);
        return region.ops.erase(op);
    }

    /// These return where to go on.
    Position plain(Region& region, Position op) {
        switch (op->code) {
            case Opcode::Constant: return gather_constant(region, op);
            case Opcode::Identity: return replace(region, op, op->operands);
            case Opcode::Check:
                if (function_.constant(op->operands[0]) == Bits{1}) return region.ops.erase(op);
                assume(op->operands[0], true);
                return std::next(op);
            default: break;
        }
        if (op->masked && function_.constant(op->mask()) == Bits{1}) {
            op->masked = false;
            op->operands.pop_back();
        }
        if (info(op->code).effect > Effect::ReadsShape && op->code != Opcode::Load && !op->read_only) {
            if (op->storage != StorageId::None) forget(analysis::effects_of(*op));
            if (op->code == Opcode::Store && !op->masked && stage_ == Stage::Logical) {
                available_.find_or_add(key_of(*op, Opcode::Load, function_.type(op->stored()), op->indices()),
                                       op->stored());
            }
            return std::next(op);
        }

        Region added;
        Builder builder(module_, function_, added);
        builder.location = op->location;
        if (const Value folded = fold(builder, *op, stage_); folded != Value::None) {
            replace_with(*op, folded);
            const auto first = added.ops.empty() ? op : added.ops.begin();
            region.ops.splice(op, added.ops);
            return first;
        }
        const Value first =
            available_.find_or_add(key_of(*op, op->code, function_.type(op->result()), op->operands), op->result());
        return first == op->result() ? std::next(op) : replace(region, op, {first});
    }

    /// Puts the region's operations in the place of the one that owns it.
    Position splice(Region& region, Position op, Region& inner) {
        changed_control_ = true;
        if (inner.ops.back().code == Opcode::Yield) {
            substitution_.set(op->results, inner.ops.back().operands);
            inner.ops.pop_back();
        } else {
            region.ops.erase(std::next(op), region.ops.end());
        }
        region.ops.splice(std::next(op), inner.ops);
        return region.ops.erase(op);
    }

    Position control(Region& region, Position op) {
        if (op->code == Opcode::If) return branch(region, op);
        if (op->code == Opcode::Scope) {
            if (!is_left_[index_of(op->label)]) return splice(region, op, op->body());
            simplify(op->body());
            return std::next(op);
        }
        if (op->code == Opcode::For && is_empty_range(op->operands[0], op->operands[1])) {
            changed_control_ = true;
            return replace(region, op, Values(op->operands.begin() + 2, op->operands.end()));
        }
        forget(analysis::effects_of(*op));
        chunks_ += is_outlined(op->code) ? 1 : 0;
        simplify(op->body());
        if (!is_outlined(op->code)) drop_unchanging(*op);
        return std::next(op);
    }

    bool is_empty_range(Value begin, Value end) const {
        const auto first = function_.constant(begin);
        const auto last = function_.constant(end);
        return begin == end || (first && last && static_cast<std::int64_t>(*first) >= static_cast<std::int64_t>(*last));
    }

    /// A carried value that never changes is its initial one.
    void drop_unchanging(Op& loop) {
        const Op& yield = loop.body().ops.back();
        if (yield.code != Opcode::Yield) return;
        const std::size_t count = yield.operands.size();
        bool found = false;
        for (std::size_t index = 0; index < count; ++index) {
            const Value initial = loop.operands[loop.operands.size() - count + index];
            const Value carried = loop.body().arguments[loop.body().arguments.size() - count + index];
            if (yield.operands[index] != carried && yield.operands[index] != initial) continue;
            found = true;
            substitution_.set(carried, initial);
            if (loop.code == Opcode::For) substitution_.set(loop.results[index], initial);
        }
        if (found) walk_inside(loop, [&](Op& op) { substitution_.apply(op); });
        changed_control_ |= found;
    }

    Position branch(Region& region, Position op) {
        const Value condition = op->operands[0];
        if (const auto bits = function_.constant(condition)) return splice(region, op, op->regions[*bits != 0 ? 0 : 1]);
        // The checked version of a loop must stay right whatever led to it, since fusion widens its condition.
        simplify(op->regions[0], op->cold ? Value::None : condition, true);
        simplify(op->regions[1], condition, false);
        const Op& first = op->regions[0].ops.back();
        const Op& second = op->regions[1].ops.back();
        if (first.code != Opcode::Yield || second.code != Opcode::Yield) {
            if (first.code == Opcode::Yield || second.code == Opcode::Yield)
                assume(condition, first.code == Opcode::Yield);
            return std::next(op);
        }
        if (stage_ != Stage::Lowered && is_small(*op)) return flatten(region, op);
        for (std::size_t index = 0; index < op->results.size(); ++index) {
            if (first.operands[index] == second.operands[index])
                substitution_.set(op->results[index], first.operands[index]);
        }
        return std::next(op);
    }

    bool is_small(const Op& op) const {
        if (op.cold || op.regions[0].ops.size() + op.regions[1].ops.size() > max_speculated_ops + 2) return false;
        return std::all_of(op.regions.begin(), op.regions.end(), [&](const Region& side) {
            return std::all_of(side.ops.begin(), std::prev(side.ops.end()), [&](const Op& inner) {
                return analysis::is_speculable(function_, inner) && inner.code != Opcode::Div &&
                       inner.code != Opcode::Sqrt;
            });
        });
    }

    Position flatten(Region& region, Position op) {
        Region flat;
        Values sides[2];
        for (const std::size_t side : {0, 1}) {
            sides[side] = op->regions[side].ops.back().operands;
            op->regions[side].ops.pop_back();
            flat.ops.splice(flat.ops.end(), op->regions[side].ops);
        }
        Builder builder(module_, function_, flat);
        builder.location = op->location;
        for (std::size_t index = 0; index < op->results.size(); ++index) {
            const Value condition = builder.splat(op->operands[0], function_.type(op->results[index]).lanes);
            substitution_.set(op->results[index], builder.select(condition, sides[0][index], sides[1][index]));
        }
        region.ops.splice(std::next(op), flat.ops);
        return region.ops.erase(op);
    }

    const Module& module_;
    Function& function_;
    Stage stage_;
    Substitution substitution_;
    const std::vector<bool>& is_left_;
    Region constants_;
    std::map<std::tuple<Scalar, int, Bits>, Value> constant_values_;
    AvailableValues available_;
    std::vector<std::int64_t> key_;
    std::unordered_map<Value, bool> known_;
    Values assumed_;
    std::vector<int> shapes_;
    std::map<analysis::Place, int> contents_;
    int chunks_ = 0;
    bool changed_control_ = false;
};

}  // namespace

bool simplify(const Module& module, Function& function, Stage stage, const std::vector<bool>& is_left) {
    return Simplifier(module, function, stage, is_left).run();
}

}  // namespace layc::passes
