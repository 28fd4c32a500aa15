#include "passes/selective/row_filter.hpp"

#include <algorithm>
#include <map>

#include "analysis/loop_cost.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Costs are in bytes streamed from memory. A condition pays if it costs less than the survivors that it may save.
constexpr double survivor_cost = 200;
constexpr double vector_operation_cost = 0.25;
constexpr std::int64_t max_scanned_row_bits = 128;

/// What the filter knows of a value.
struct Known {
    /// A vector, a scalar that all lanes share, or None.
    Value exact = Value::None;
    /// Of a bool that is not exact: the lanes where it may be true, and may be false. None is all of them.
    Value may_hold = Value::None;
    Value may_fail = Value::None;
    /// The expected share of lanes where both are so.
    double doubt = 1;
    double cost = 0;
};

/// The lanes at one point of the body.
struct Path {
    Value may_reach;
    Value must_reach;
    /// The expected shares of `may_reach`, and of the iterations that really get here.
    double share = 1;
    double real_share = 1;
};

class FilterEmitter {
public:
    FilterEmitter(Builder& builder, const Op& loop, Value first)
        : builder_(builder),
          function_(builder.function()),
          loop_(loop),
          effects_(analysis::effects_of(loop.body())),
          index_(loop.body().arguments[0]),
          all_(builder.constant({Scalar::Bool, filter_lanes}, 1)),
          none_(builder.constant({Scalar::Bool, filter_lanes}, 0)),
          needed_(none_) {
        for (const Value argument : loop.body().arguments) known_[argument] = {};
        known_[index_] = {.exact = builder.ramp(first, 1, filter_lanes), .doubt = 0};
        walk_inside(loop, [&](const Op& op) {
            for (const Value result : op.results) known_[result] = {};
            if (!is_access(op.code)) return;
            const bool is_own = !op.indices().empty() && op.indices()[0] == index_;
            if (op.code != Opcode::Load && !is_own) written_elsewhere_.emplace(op.storage, op.leaf);
            if (!is_sum(op)) not_only_summed_.emplace(op.storage, op.leaf);
        });
        for (std::size_t index = 0; index < loop.results.size(); ++index) find_changes(loop.body(), index, index);
    }

    RowFilter run() {
        Path path{all_, all_};
        const double share = visit(loop_.body(), path);
        for (const auto& [op, lanes] : tallies_) count(*op, both(lanes, invert(needed_)));
        RowFilter filter{builder_.apply(Opcode::MaskBits, {needed_}), share};
        std::set<Value> seen;
        find_planes(needed_, seen, filter.planes);
        for (const auto& [op, lanes] : tallies_) find_planes(lanes, seen, filter.planes);
        return filter;
    }

private:
    // Masks, folded here so that what is certain stays recognisable.

    Value both(Value a, Value b) {
        return a == all_ || b == none_ ? b : b == all_ || a == none_ || a == b ? a : builder_.both(a, b);
    }
    Value either(Value a, Value b) {
        return a == none_ || b == all_ ? b : b == none_ || a == all_ || a == b ? a : builder_.either(a, b);
    }
    Value invert(Value a) { return a == all_ ? none_ : a == none_ ? all_ : builder_.invert(a); }

    Known known(Value value) const {
        const auto found = known_.find(value);
        return found != known_.end() ? found->second : Known{.exact = value, .doubt = 0};
    }

    Value vector(Value exact) {
        if (builder_.type(exact) == Scalar::Bool && function_.constant(exact))
            return *function_.constant(exact) != 0 ? all_ : none_;
        return builder_.splat(exact, filter_lanes);
    }

    Value may_be(bool truth, Value condition) {
        const Known facts = known(condition);
        if (facts.exact != Value::None) return truth ? vector(facts.exact) : invert(vector(facts.exact));
        const Value lanes = truth ? facts.may_hold : facts.may_fail;
        return lanes != Value::None ? lanes : all_;
    }

    bool is_uniform(Value value) const {
        return known(value).exact != Value::None && !builder_.type(known(value).exact).is_vector();
    }

    // Effects.

    /// Finds where the value that the region yields in this position stops being the carried one.
    void find_changes(const Region& region, std::size_t position, std::size_t carried) {
        const Op& yield = region.ops.back();
        if (yield.code != Opcode::Yield) return;
        const Value value = yield.operands[position];
        const Value before = loop_.body().arguments[carried + 1];
        if (value == before) return;
        const Op* op = known_.contains(value) ? function_.definition(value) : nullptr;
        if (op != nullptr && op->code == Opcode::If) {
            const auto result = std::ranges::find(op->results, value) - op->results.begin();
            for (const Region& side : op->regions) find_changes(side, result, carried);
        } else if (op != nullptr && op->code == Opcode::Select && std::ranges::count(op->operands, before) == 1 &&
                   op->operands[0] != before) {
            changes_when_.emplace(op, op->operands[2] == before);
        } else {
            changing_yields_.insert(&yield);
        }
    }

    /// Whether anything of it outlasts the iteration. A Loop may never end.
    bool has_effect(const Op& op) const {
        if (op.code == Opcode::Leave) return effects_.exits.contains(op.label);
        if (op.code == Opcode::Yield) return changing_yields_.contains(&op);
        const analysis::Effects effects = analysis::effects_of(op);
        bool may_hang = op.code == Opcode::Loop;
        walk_inside(op, [&](const Op& inner) { may_hang |= inner.code == Opcode::Loop; });
        return may_hang || effects.checks > 0 || effects.prints || !effects.reshaped.empty() ||
               !effects.exits.empty() || std::ranges::any_of(effects.written, [&](const analysis::Place& place) {
                   return !effects_.declared.contains(place.first);
               });
    }

    bool is_sum(const Op& op) const {
        return op.code == Opcode::Accumulate && (op.combine == Opcode::Add || op.combine == Opcode::Sub) &&
               is_integer(function_.type(op.stored()).scalar);
    }

    bool is_tally(const Op& op) const {
        return is_sum(op) && effects_.exits.empty() && !not_only_summed_.contains({op.storage, op.leaf}) &&
               !effects_.declared.contains(op.storage) &&
               std::ranges::all_of(op.operands, [&](Value operand) { return is_uniform(operand); });
    }

    void count(const Op& tally, Value lanes) {
        const Value number = builder_.apply(Opcode::Popcount, {builder_.apply(Opcode::MaskBits, {lanes})});
        Op sum = tally;
        for (Value& operand : sum.operands) operand = known(operand).exact;
        sum.operands.back() = builder_.mul(sum.stored(), builder_.convert(number, builder_.type(sum.stored()).scalar));
        if (!function_.storage(sum.storage).is_array() && has_slot(sum)) return void(builder_.insert(sum));
        builder_.when(builder_.apply(Opcode::Any, {lanes}), [&] { builder_.insert(sum); });
    }

    /// Returns the expected share of lanes that the region makes needed, and leaves those that go on in `path`.
    double visit(const Region& region, Path& path) {
        double share = 0;
        const auto need_where = [&](Value condition, bool truth, double chance) {
            needed_ = either(needed_, both(path.may_reach, may_be(truth, condition)));
            share += path.share * std::max(chance, known(condition).doubt);
        };
        for (const Op& op : region.ops) {
            builder_.location = op.location;
            const auto [first_change, last_change] = changes_when_.equal_range(&op);
            for (auto change = first_change; change != last_change; ++change)
                need_where(op.operands[0], change->second, 0.5);
            if (op.code == Opcode::If) {
                share += visit_branch(op, path);
            } else if (op.code == Opcode::Scope) {
                // Whatever leaves it is taken to arrive after it.
                Path inside = path;
                share += visit(op.body(), inside);
                if (!analysis::effects_of(op).exits.empty()) path.must_reach = none_;
            } else if (op.code == Opcode::Check) {
                need_where(op.operands[0], false, 0);
            } else if (is_tally(op)) {
                if (path.may_reach != path.must_reach)
                    needed_ = either(needed_, both(path.may_reach, invert(path.must_reach)));
                share += std::max(0.0, path.share - path.real_share);
                tallies_.emplace_back(&op, path.must_reach);
            } else if (has_effect(op)) {
                needed_ = either(needed_, path.may_reach);
                share = path.share;
                // They all run in full, so what is said of them from here on does not matter.
                break;
            } else if (op.regions.empty() && op.results.size() == 1) {
                known_[op.result()] = evaluate(op, survivor_cost * path.real_share);
            }
        }
        share = std::min(share, path.share);
        if (region.ops.back().code == Opcode::Leave) path = {none_, none_, 0, 0};
        return share;
    }

    double visit_branch(const Op& op, Path& path) {
        const Value condition = op.operands[0];
        const double doubt = known(condition).doubt;
        const Value may[] = {may_be(true, condition), may_be(false, condition)};
        const double chances[] = {share_of_first_side(op), 1 - share_of_first_side(op)};
        Path sides[2];
        double share = 0;
        for (const int side : {0, 1}) {
            const Value may_reach = both(path.may_reach, may[side]);
            const bool is_certain = path.may_reach == path.must_reach && known(condition).exact != Value::None;
            sides[side] = {may_reach, is_certain ? may_reach : both(path.must_reach, invert(may[1 - side])),
                           path.share * (chances[side] + doubt * chances[1 - side]), path.real_share * chances[side]};
            share += visit(op.regions[side], sides[side]);
        }
        share = std::min(share, path.share);
        for (std::size_t index = 0; index < op.results.size(); ++index) {
            const Op& first = op.regions[0].ops.back();
            const Op& second = op.regions[1].ops.back();
            if (first.code != Opcode::Yield || second.code != Opcode::Yield) continue;
            known_[op.results[index]] = choice(condition, first.operands[index], second.operands[index], chances[0]);
        }
        if (!analysis::effects_of(op).exits.empty()) {
            path = {either(sides[0].may_reach, sides[1].may_reach), either(sides[0].must_reach, sides[1].must_reach),
                    std::min(path.share, sides[0].share + sides[1].share), sides[0].real_share + sides[1].real_share};
        }
        return share;
    }

    // Values.

    Known choice(Value condition, Value first, Value second, double chance) {
        const Known facts[] = {known(condition), known(first), known(second)};
        Known result;
        if (std::ranges::all_of(facts, [](const Known& each) { return each.exact != Value::None; })) {
            result.exact = builder_.select(vector(facts[0].exact), vector(facts[1].exact), vector(facts[2].exact));
            result.doubt = 0;
        } else if (function_.type(first) == Scalar::Bool) {
            const auto may = [&](bool truth) {
                const Value sides[] = {may_be(truth, first), may_be(truth, second)};
                if (sides[0] == sides[1]) return sides[0];
                return either(both(may_be(true, condition), sides[0]), both(may_be(false, condition), sides[1]));
            };
            result.may_hold = may(true);
            result.may_fail = may(false);
            result.doubt = std::min(1.0, facts[0].doubt + chance * facts[1].doubt + (1 - chance) * facts[2].doubt);
        }
        return result;
    }

    Known evaluate(const Op& op, double budget) {
        if (op.code == Opcode::Load) return load(op, budget);
        if (op.code == Opcode::Extent && !effects_.reshaped.contains(op.storage)) return on_scalars(op);
        if (!is_arithmetic(op.code)) return {};
        if (std::ranges::all_of(op.operands, [&](Value operand) { return is_uniform(operand); })) return on_scalars(op);

        Known result{.doubt = 0, .cost = vector_operation_cost * analysis::scalar_cost(function_, op)};
        double dearest = 0;
        for (const Value operand : op.operands) {
            if (known(operand).exact == Value::None) return logic(op);
            dearest = std::max(dearest, known(operand).cost);
        }
        result.cost += dearest;
        if (result.cost > budget) return logic(op);
        Op wide = op;
        for (Value& operand : wide.operands) operand = vector(known(operand).exact);
        result.exact = builder_.insert(std::move(wide), {function_.type(op.result()).scalar, filter_lanes});
        return result;
    }

    Known on_scalars(Op op) {
        const Type type = function_.type(op.result());
        for (Value& operand : op.operands) operand = known(operand).exact;
        return {.exact = builder_.insert(std::move(op), type), .doubt = 0};
    }

    /// One operand may decide it.
    Known logic(const Op& op) {
        if (function_.type(op.result()) != Scalar::Bool) return {};
        const Value a = op.operands.front();
        const Value b = op.operands.back();
        const double doubt = (known(a).doubt + known(b).doubt) / 2;
        switch (op.code) {
            case Opcode::Not: return {Value::None, may_be(false, a), may_be(true, a), doubt};
            case Opcode::And:
                return {Value::None, both(may_be(true, a), may_be(true, b)), either(may_be(false, a), may_be(false, b)),
                        doubt};
            case Opcode::Or:
                return {Value::None, either(may_be(true, a), may_be(true, b)), both(may_be(false, a), may_be(false, b)),
                        doubt};
            case Opcode::Select: return choice(a, op.operands[1], b, 0.5);
            default: return {};
        }
    }

    /// Whether the access's inner indices are constants within their extents, so that it is safe on any path.
    bool has_slot(const Op& op) const {
        const Leaf leaf = builder_.module().leaf(function_.storage(op.storage), op.leaf);
        return std::ranges::equal(op.indices().last(leaf.extents.size()), leaf.extents,
                                  [&](Value index, std::int64_t extent) {
                                      return function_.constant(index).value_or(extent) < static_cast<Bits>(extent);
                                  });
    }

    /// An iteration that writes its own element is needed by then, so what is read ahead of that is not stale.
    Known load(const Op& op, double budget) {
        const Storage& storage = function_.storage(op.storage);
        if (!has_slot(op) ||
            !std::ranges::all_of(op.operands, [&](Value each) { return each == index_ || is_uniform(each); }))
            return {};
        if (!storage.is_array()) return effects_.changes({op.storage, op.leaf}) ? Known{} : on_scalars(op);
        const ArrayType& type = builder_.module().array_types[storage.array_type];
        if (type.rank != 1 || op.operands[0] != index_ || op.shared || effects_.reshaped.contains(op.storage) ||
            written_elsewhere_.contains({op.storage, op.leaf}))
            return {};
        const Placement& placement = type.layout.placements[op.leaf];
        const Group& group = type.layout.groups[placement.group];
        // A few hot leaves side by side are still read as whole registers, and then shuffled apart.
        const bool is_narrow_row = !placement.is_bit_field && group.block_bits <= max_scanned_row_bits;
        const bool is_plane = group.block_length == 1
                                  ? group.block_bits == placement.bits || is_narrow_row
                                  : group.block_length % 8 == 0 && placement.lane_stride == placement.bits;
        const double bytes = static_cast<double>(placement.bits) / byte_bits;
        if (!is_plane || bytes > budget || (placement.is_bit_field && placement.bits > 32)) return {};
        Values indices;
        for (const Value index : op.operands) indices.push_back(known(index).exact);
        return {.exact = builder_.load(op.storage, op.leaf, indices), .doubt = 0, .cost = bytes};
    }

    void find_planes(Value value, std::set<Value>& seen, std::set<analysis::Place>& planes) const {
        if (!builder_.type(value).is_vector() || !seen.insert(value).second) return;
        const Op& op = *function_.definition(value);
        if (op.code == Opcode::Load) planes.emplace(op.storage, op.leaf);
        for (const Value operand : op.operands) find_planes(operand, seen, planes);
    }

    Builder& builder_;
    Function& function_;
    const Op& loop_;
    analysis::Effects effects_;
    Value index_;
    Value all_;
    Value none_;
    Value needed_;
    /// Holds every value that the loop defines.
    std::unordered_map<Value, Known> known_;
    std::set<analysis::Place> written_elsewhere_;
    std::set<analysis::Place> not_only_summed_;
    std::set<const Op*> changing_yields_;
    /// The Selects that change a carried value, and for which truth of their conditions.
    std::multimap<const Op*, bool> changes_when_;
    std::vector<std::pair<const Op*, Value>> tallies_;
};

}  // namespace

RowFilter emit_row_filter(Builder& builder, const Op& loop, Value first) {
    return FilterEmitter(builder, loop, first).run();
}

double share_of_first_side(const Op& branch) { return branch.cold ? 0 : branch.pass_rate.value_or(0.5F); }

}  // namespace layc::passes
