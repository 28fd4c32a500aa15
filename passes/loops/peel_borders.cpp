#include "passes/loops/peel_borders.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "analysis/affine.hpp"
#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/nests.hpp"
#include "passes/loops/check_prediction.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Affine;

constexpr std::int64_t max_border = 8;
/// The body is copied twice.
constexpr int max_peeled_size = 600;
constexpr int max_form_depth = 6;
/// Vectors have to start on whole blocks of an `aosoa`, and on whole words of bit fields.
constexpr std::int64_t aligned_border = 64;

/// `low < high` or `low <= high`, in every iteration between the borders.
struct Claim {
    Opcode comparison;
    Value low;
    Value high;
};

struct Borders {
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// An index that moves by more than one element, as in a loop over blocks, and the extent that it is to stay within.
struct StridedIndex {
    analysis::LinearAddress sum;
    Value extent;
};

class Peeler {
public:
    Peeler(Builder& builder, const Op& loop) : builder_(builder), function_(builder.function()), loop_(loop) {
        ValueMap map;
        interior_ = &Builder(builder.module(), function_, scratch_).clone(loop, map);
    }

    std::optional<Values> run() {
        find_steering_values();
        Substitution settled(function_);
        settle(interior_->body(), settled);
        if (borders_.first + borders_.last == 0 && strided_.empty() && !settles_an_index(settled)) return std::nullopt;
        if (borders_.first > 0 && has_blocked_arrays()) borders_.first = aligned_border;

        const Value begin = loop_.operands[0];
        const Value end = loop_.operands[1];
        const Value zero = builder_.index(0);
        const Value count = builder_.select(builder_.less(begin, end), builder_.sub(end, begin), zero);
        Value first = builder_.index(borders_.first);
        Value last = builder_.sub(count, builder_.index(borders_.last));
        for (const StridedIndex& index : strided_) narrow(index, first, last);
        first = builder_.apply(Opcode::Min, {count, first});
        const Value between = builder_.select(builder_.less(first, last), builder_.sub(last, first), zero);
        const Value start = interior_->operands[0] = builder_.add(begin, first);
        interior_->operands[1] = builder_.add(start, between);
        const Value holds = predict_claims();
        if (holds == Value::None) return std::nullopt;

        const Value taken = builder_.select(holds, between, zero);

        Values carried(loop_.operands.begin() + 2, loop_.operands.end());
        if (borders_.first > 0 || !strided_.empty()) carried = emit(loop_, begin, start, carried);
        carried = emit(*interior_, start, builder_.add(start, taken), carried);
        return emit(loop_, builder_.add(start, taken), end, carried);
    }

private:
    Values emit(const Op& loop, Value begin, Value end, Values carried) {
        ValueMap map;
        Op& copy = builder_.clone(loop, map);
        carried.insert(carried.begin(), {begin, end});
        copy.operands = std::move(carried);
        copy.cold = &loop != interior_;
        return copy.results;
    }

    /// Narrows a range of iterations, counted from the loop's first, to those in which the index is inside.
    void narrow(const StridedIndex& index, Value& first, Value& last) {
        const Value variable = interior_->body().arguments[0];
        Value at_begin = builder_.index(index.sum.constant);
        for (const auto& [term, factor] : index.sum.terms)
            at_begin = builder_.add(at_begin,
                                    builder_.mul(term == variable ? loop_.operands[0] : term, builder_.index(factor)));
        const std::int64_t stride = index.sum.terms.at(variable);
        const auto steps_to = [&](Value place) {
            const Value distance = builder_.add(builder_.sub(place, at_begin), builder_.index(stride - 1));
            return builder_.apply(Opcode::Div, {distance, builder_.index(stride)});
        };
        first = builder_.apply(Opcode::Max, {first, steps_to(builder_.index(0))});
        last = builder_.apply(Opcode::Min, {last, steps_to(index.extent)});
    }

    /// Takes on a test of `0 <= index && index < extent`, whose borders only the run can tell.
    bool assume_inside(const Op& both) {
        const Op* low = function_.defined_by(both.operands[0], Opcode::LessEqual);
        const Op* high = function_.defined_by(both.operands[1], Opcode::Less);
        if (low == nullptr || high == nullptr || function_.constant(low->operands[0]) != Bits{0} ||
            low->operands[1] != high->operands[0] || function_.type(high->operands[0]) != Scalar::I64)
            return false;
        const Value variable = interior_->body().arguments[0];
        const analysis::Variation loop(*interior_, {});
        const analysis::LinearAddress sum = analysis::linear_sum(function_, high->operands[0]);
        const auto is_simple = [&](const auto& term) {
            return term.first == variable ? term.second > 1 : !loop.is_inside(term.first);
        };
        if (!sum.terms.contains(variable) || !std::ranges::all_of(sum.terms, is_simple) ||
            loop.is_inside(high->operands[1]))
            return false;
        strided_.push_back({sum, high->operands[1]});
        claims_.push_back(both.result());
        return true;
    }

    /// A comparison that only checks use is left to version_checked_loops.
    void find_steering_values() {
        std::vector<const Op*> ops;
        walk_inside(*interior_, [&](const Op& op) { ops.push_back(&op); });
        for (const Op* op : std::views::reverse(ops)) {
            if (op->code == Opcode::Check || (op->code == Opcode::And && !steering_.contains(op->result()))) continue;
            steering_.insert(op->operands.begin(), op->operands.end());
        }
    }

    /// Even without borders, it is worth a test before the loop to learn that an index needs no `boundary`.
    bool settles_an_index(Substitution& settled) const {
        bool found = false;
        walk_inside(*interior_, [&](const Op& op) {
            if (op.code != Opcode::Load) return;
            for (const Value index : op.indices()) {
                const Op* choice = function_.defined_by(index, Opcode::Select);
                const Op* both = choice != nullptr ? function_.defined_by(choice->operands[0], Opcode::And) : nullptr;
                found |= both != nullptr && function_.constant(settled[both->operands[1]]) == Bits{1};
            }
        });
        return found;
    }

    bool has_blocked_arrays() const {
        bool found = false;
        walk_inside(loop_, [&](const Op& op) {
            if (!is_access(op.code) || !function_.storage(op.storage).is_array()) return;
            const ArrayType& type = builder_.module().array_types[function_.storage(op.storage).array_type];
            const Group& group = type.layout.groups[type.layout.placements[op.leaf].group];
            found |= type.rank == 1 && (group.block_length > 1 || group.has_bit_fields);
        });
        return found;
    }

    /// A guess at the value, with this for the loop's index: nothing wraps, and all arrays have one extent.
    Affine form(Value value, const Affine& index, int depth = 0) const {
        if (value == interior_->body().arguments[0]) return index;
        if (const auto bits = function_.constant(value)) return static_cast<std::int64_t>(*bits);
        const Op* op = depth < max_form_depth ? function_.definition(value) : nullptr;
        const auto of = [&](std::size_t operand) { return form(op->operands[operand], index, depth + 1); };
        switch (op != nullptr ? op->code : Opcode::Yield) {
            case Opcode::Extent: return Affine::variable(0);
            case Opcode::Add: return of(0) + of(1);
            case Opcode::Sub: return of(0) - of(1);
            case Opcode::Convert:
                if (is_integer(function_.type(op->operands[0]).scalar)) return of(0);
                [[fallthrough]];
            default: return Affine::variable(static_cast<int>(index_of(value)) + 1);
        }
    }

    /// The borders that the claim is likely to need, if they are narrow.
    std::optional<Borders> borders_for(const Claim& claim) const {
        const auto slack = [&](const Affine& index) {
            return form(claim.high, index) - form(claim.low, index) - (claim.comparison == Opcode::Less ? 1 : 0);
        };
        const Affine slope = slack(1) - slack(0);
        if (slope != Affine(1) && slope != Affine(-1)) return std::nullopt;
        const bool rises = slope.constant > 0;
        const Affine least = slack(rises ? form(loop_.operands[0], 0) : form(loop_.operands[1], 0) - 1);
        if (!least.is_constant() || least.constant < -max_border) return std::nullopt;
        const auto width = static_cast<std::int64_t>(std::max<analysis::Wide>(-least.constant, 0));
        return rises ? Borders{width, 0} : Borders{0, width};
    }

    /// Takes on all of the claims or none.
    bool assume(Builder& inside, std::initializer_list<Claim> claims) {
        Borders wider = borders_;
        for (const Claim& claim : claims) {
            const auto needed = borders_for(claim);
            if (!needed) return false;
            wider = {std::max(wider.first, needed->first), std::max(wider.last, needed->last)};
        }
        borders_ = wider;
        for (const Claim& claim : claims) claims_.push_back(inside.apply(claim.comparison, {claim.low, claim.high}));
        return true;
    }

    /// What an operation on two integers is between the borders, or Value::None.
    Value settled_value(Builder& inside, const Op& op) {
        constexpr Opcode below = Opcode::Less;
        constexpr Opcode up_to = Opcode::LessEqual;
        const Value a = op.operands[0];
        const Value b = op.operands[1];
        const auto holds = [&](Opcode comparison, Value low, Value high) {
            return assume(inside, {{comparison, low, high}});
        };
        switch (op.code) {
            case Opcode::Min: return holds(up_to, a, b) ? a : holds(up_to, b, a) ? b : Value::None;
            case Opcode::Max: return holds(up_to, a, b) ? b : holds(up_to, b, a) ? a : Value::None;
            case Opcode::Less:
            case Opcode::LessEqual:
                if (holds(op.code, a, b)) return builder_.boolean(true);
                return holds(op.code == below ? up_to : below, b, a) ? builder_.boolean(false) : Value::None;
            case Opcode::Equal:
            case Opcode::NotEqual:
                return holds(below, a, b) || holds(below, b, a) ? builder_.boolean(op.code == Opcode::NotEqual)
                                                                : Value::None;
            case Opcode::Rem: {
                if (assume(inside, {{up_to, builder_.constant(function_.type(a), 0), a}, {below, a, b}})) return a;
                const Value wrapped = inside.sub(a, b);
                return assume(inside, {{up_to, b, a}, {below, wrapped, b}}) ? wrapped : Value::None;
            }
            default: return Value::None;
        }
    }

    void settle(Region& region, Substitution& settled) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            settled.apply(*op);
            for (Region& inner : op->regions) settle(inner, settled);
            if (op->code == Opcode::And && steering_.contains(op->result()) && assume_inside(*op))
                settled.set(op->result(), builder_.boolean(true));
            if (!is_arithmetic(op->code) || op->operands.size() != 2 ||
                !is_integer(function_.type(op->operands[0]).scalar) ||
                (is_comparison(op->code) && !steering_.contains(op->result())))
                continue;
            Builder inside(builder_.module(), function_, region, op);
            inside.location = op->location;
            if (const Value value = settled_value(inside, *op); value != Value::None) settled.set(op->result(), value);
        }
    }

    Value predict_claims() {
        CheckPredictor predictor(builder_, *interior_);
        const std::vector<const Op*> nest{interior_};
        Value all = builder_.boolean(true);
        for (const Value claim : claims_) {
            const Value passes = predictor.predict(claim, nest).passes;
            if (passes == Value::None) return passes;
            all = builder_.both(all, passes);
        }
        return all;
    }

    Builder& builder_;
    Function& function_;
    const Op& loop_;
    /// Holds the loop as it is between the borders.
    Region scratch_;
    Op* interior_ = nullptr;
    std::unordered_set<Value> steering_;
    Borders borders_;
    Values claims_;
    std::vector<StridedIndex> strided_;
};

}  // namespace

bool peel_borders(const Module& module, Function& function) {
    bool found = false;
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::For || op.synthetic || op.body().ops.back().code != Opcode::Yield) return std::nullopt;
        const analysis::Effects effects = analysis::effects_of(op.body());
        bool has_long_loop = false;
        walk_inside(op, [&](const Op& inner) {
            has_long_loop |= inner.code == Opcode::Loop ||
                             (inner.code == Opcode::For && analysis::expected_trips(function, inner) > 2 * max_border);
        });
        if (has_long_loop || effects.prints || !effects.exits.empty() || effects.size > max_peeled_size ||
            analysis::expected_trips(function, op) < 4 * max_border)
            return std::nullopt;
        auto results = Peeler(builder, op).run();
        found |= results.has_value();
        return results;
    });
    return found;
}

}  // namespace layc::passes
