#include "analysis/ownership.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/iteration_pair.hpp"

namespace layc::analysis {

using namespace ir;

namespace {

// In the solver's units. A proof that runs out fails, which is always safe.
constexpr std::int64_t work_for_one_question = 1'000'000;
constexpr std::int64_t work_for_one_proof = 40'000'000;
constexpr std::size_t most_guards = 6;
constexpr int most_guards_searched = 32;
constexpr std::size_t most_values_searched = 64;
/// Above this many pairs of accesses, their offsets are first tried all at once.
constexpr std::size_t many_pairs = 16;

/// An index as a base and a constant offset, whose sum cannot have wrapped because the index is in range.
std::pair<Value, Wide> split_offset(const Function& function, Value index) {
    const Op* widening = function.defined_by(index, Opcode::Convert);
    const Value sum = widening != nullptr ? widening->operands[0] : index;
    const Type type = function.type(sum);
    const Op* op = function.definition(sum);
    const auto scaling = op != nullptr && is_signed(type.scalar) ? scaling_of(function, *op) : std::nullopt;
    if (!scaling || scaling->scale != 1 || magnitude(scaling->shift) > largest_extent) return {index, 0};
    // Wrapping upwards ends below zero. Wrapping downwards ends near the type's top, which only i64 puts out of reach.
    if (scaling->shift < 0 && type.scalar != Scalar::I64) return {index, 0};
    return {scaling->operand, scaling->shift};
}

/// An operation that may be taken not to wrap, and the variable for its laps.
struct Candidate {
    int laps = 0;
    const Op* op = nullptr;
};

struct Member {
    const Op* op = nullptr;
    Values bases;
    std::vector<Wide> offsets;

    bool writes() const { return op->code != Opcode::Load; }
};

/// Accesses whose indices differ only by constants. Any two families need one question for each difference of offsets.
struct Family {
    std::vector<Affine> bases;
    std::vector<Choice> guards;
    std::vector<Member> members;
    /// One member for each set of offsets, a writing one if there is any.
    std::map<std::vector<Wide>, Member> distinct;
    /// Of the offsets, on each axis.
    std::vector<Interval> spread;
    bool writes = false;
    /// The laps that are taken to be zero.
    std::set<int> assumed;
};

class Proof {
public:
    Proof(const LoopBody& body, IndexModel& model, Wide reach, bool may_assume)
        : body_(body), function_(body.function()), model_(model), reach_(reach), may_assume_(may_assume) {}

    void add(const GuardedAccess& access, const std::vector<std::size_t>& axes, bool with_guards) {
        Member member{access.op};
        std::vector<Affine> bases;
        for (const std::size_t axis : axes) {
            const auto [base, offset] = split_offset(function_, access.op->indices()[axis]);
            member.bases.push_back(base);
            member.offsets.push_back(offset);
            bases.push_back(model_.number(base).form);
        }
        const int guard = with_guards ? access.guard : -1;
        const auto [entry, is_new] = family_numbers_.emplace(std::pair(bases, guard), families_.size());
        if (is_new) families_.push_back({bases, guards_from(guard)});
        Family& family = families_[entry->second];
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const Interval point{member.offsets[axis], member.offsets[axis]};
            if (is_new) family.spread.push_back(point);
            family.spread[axis] = hull(family.spread[axis], point);
        }
        Member& chosen = family.distinct.emplace(member.offsets, member).first->second;
        if (!chosen.writes() && member.writes()) chosen = member;
        family.writes |= member.writes();
        family.members.push_back(std::move(member));
    }

    std::size_t family_count() const { return families_.size(); }
    bool has_guards() const {
        return std::any_of(families_.begin(), families_.end(), [](const Family& each) { return !each.guards.empty(); });
    }

    Ownership run() {
        for (Family& writer : families_) {
            if (!writer.writes) continue;
            for (Family& other : families_) {
                if (const auto collision = compare(writer, other)) return {collision};
                if (other.writes) continue;
                if (const auto collision = compare(other, writer)) return {collision};
            }
        }
        return {std::nullopt, assumptions()};
    }

private:
    std::vector<Choice> guards_from(int index) {
        std::vector<Choice> guards;
        for (int step = 0; index >= 0 && step < most_guards_searched && guards.size() < most_guards; ++step) {
            const Guard& guard = body_.guard(index);
            Choice choice = model_.consequences(guard.condition, guard.holds);
            if (choice.size() != 1 || !choice.front().empty()) guards.push_back(std::move(choice));
            index = guard.outer;
        }
        return guards;
    }

    std::optional<Collision> compare(Family& earlier, Family& later) {
        std::vector<Interval> gaps(earlier.bases.size());
        if (earlier.distinct.size() * later.distinct.size() > many_pairs) {
            for (std::size_t axis = 0; axis < gaps.size(); ++axis) {
                gaps[axis] = later.spread[axis] + -earlier.spread[axis];
            }
            if (stay_apart(earlier, later, gaps)) return std::nullopt;
        }
        std::set<std::vector<Interval>> settled;
        for (const auto& [from, first] : earlier.distinct) {
            for (const auto& [to, second] : later.distinct) {
                if (!first.writes() && !second.writes()) continue;
                for (std::size_t axis = 0; axis < gaps.size(); ++axis) {
                    gaps[axis] = {to[axis] - from[axis], to[axis] - from[axis]};
                }
                if (--work_ > 0 && !settled.insert(gaps).second) continue;
                if (!stay_apart(earlier, later, gaps)) return Collision{first.op, second.op};
            }
        }
        return std::nullopt;
    }

    /// Whether the earlier bases never exceed the later ones by just these gaps. It may add to what the families
    /// assume.
    bool stay_apart(Family& earlier, Family& later, const std::vector<Interval>& gaps) {
        if (work_ <= 0) return false;
        const Affine index = model_.number(body_.index()).form;
        IterationPair pair(model_);
        const Affine first_index = pair.in(Iteration::Earlier, index);
        pair.require(pair.in(Iteration::Later, index) - first_index, {1, reach_});
        for (std::size_t axis = 0; axis < gaps.size(); ++axis) {
            const Affine first = pair.in(Iteration::Earlier, earlier.bases[axis]);
            const Affine second = pair.in(Iteration::Later, later.bases[axis]);
            pair.require(first - second, gaps[axis]);
            pair.require(first, Interval{0, largest_extent} + -earlier.spread[axis]);
            pair.require(second, Interval{0, largest_extent} + -later.spread[axis]);
        }
        for (const Choice& guard : earlier.guards) pair.require_in(Iteration::Earlier, guard);
        for (const Choice& guard : later.guards) pair.require_in(Iteration::Later, guard);
        const System& system = pair.finish();

        const auto is_refuted = [&] {
            System assuming = system;
            for (const Iteration iteration : {Iteration::Earlier, Iteration::Later}) {
                for (const int laps : (iteration == Iteration::Earlier ? earlier : later).assumed) {
                    if (const auto variable = pair.find(iteration, laps)) assuming.ranges[*variable] = {0, 0};
                }
            }
            std::int64_t work = work_for_one_question;
            const bool is_possible = may_have_solution(assuming, work);
            work_ -= work_for_one_question - work;
            return !is_possible;
        };
        if (is_refuted()) return true;
        if (!may_assume_) return false;

        // Assume all that may be, and then take back what is not needed, starting furthest from the index.
        std::vector<std::pair<Family*, int>> added;
        for (Family* family : {&earlier, &later}) {
            for (const int laps : assumable(*family)) {
                if (family->assumed.insert(laps).second) added.emplace_back(family, laps);
            }
        }
        const bool is_proved = !added.empty() && is_refuted();
        for (auto next = added.rbegin(); next != added.rend(); ++next) {
            next->first->assumed.erase(next->second);
            if (is_proved && !is_refuted()) next->first->assumed.insert(next->second);
        }
        return is_proved;
    }

    /// The laps that can be checked at every member.
    std::vector<int> assumable(const Family& family) {
        std::vector<int> common;
        for (const Candidate& candidate : candidates(family.members.front().bases)) common.push_back(candidate.laps);
        for (const Member& member : family.members) {
            std::erase_if(common, [&](int laps) { return operation_with(member, laps) == nullptr; });
        }
        return common;
    }

    const Op* operation_with(const Member& member, int laps) {
        for (const Candidate& candidate : candidates(member.bases)) {
            if (candidate.laps == laps) return candidate.op;
        }
        return nullptr;
    }

    /// The arithmetic that certainly went into these values, nearest first. A cast may cut a value on purpose, and one
    /// side of a selection may not count, so neither is among it.
    const std::vector<Candidate>& candidates(const Values& bases) {
        const auto [entry, is_new] = candidates_.try_emplace(bases);
        if (!is_new) return entry->second;
        Values queue = bases;
        const auto visit = [&](Value value) {
            if (std::find(queue.begin(), queue.end(), value) == queue.end()) queue.push_back(value);
        };
        for (std::size_t next = 0; next < std::min(queue.size(), most_values_searched); ++next) {
            const Value value = queue[next];
            const Op* op = function_.definition(value);
            if (op == nullptr || !is_integer(function_.type(value).scalar)) continue;
            if (op->code == Opcode::For && value == op->body().arguments.front()) {
                for (const Value bound : {op->operands[0], op->operands[1]}) {
                    // The trip count of a stepped loop is computed in u64, where it is meant to wrap.
                    if (function_.type(unconverted(function_, bound)) != Scalar::U64) visit(bound);
                    // Its ends as they were written decide whether it runs at all.
                    const Op* trips = function_.defined_by(bound, Opcode::Select);
                    if (const Op* runs = trips != nullptr ? function_.definition(trips->operands[0]) : nullptr;
                        runs != nullptr && is_comparison(runs->code))
                        std::ranges::for_each(runs->operands, visit);
                }
            }
            if (!is_arithmetic(op->code) || op->code == Opcode::Select) continue;
            for (const Value operand : op->operands) visit(operand);
            const bool can_be_checked = op->code == Opcode::Add || op->code == Opcode::Sub || op->code == Opcode::Mul ||
                                        scaling_of(function_, *op);
            const auto laps = can_be_checked ? model_.number(value).laps : std::nullopt;
            if (laps && model_.variable(*laps).range.contains(0)) entry->second.push_back({*laps, op});
        }
        return entry->second;
    }

    std::vector<NoWrap> assumptions() {
        std::vector<NoWrap> all;
        for (const Family& family : families_) {
            for (const Member& member : family.members) {
                for (const int laps : family.assumed) {
                    const Op* op = operation_with(member, laps);
                    all.push_back({member.op, op, pace(op->operands.front()) < pace(op->operands.back())});
                }
            }
        }
        return all;
    }

    /// Larger for what changes more often: never, with the loop, or inside it.
    int pace(Value value) {
        const Affine form = model_.number(value).form;
        if (model_.is_shared(form)) return 0;
        const int index = model_.number(body_.index()).form.terms.front().variable;
        return form.factor_of(index) != 0 ? 1 : 2;
    }

    const LoopBody& body_;
    const Function& function_;
    IndexModel& model_;
    Wide reach_;
    bool may_assume_;
    std::vector<Family> families_;
    std::map<std::pair<std::vector<Affine>, int>, std::size_t> family_numbers_;
    std::map<Values, std::vector<Candidate>> candidates_;
    std::int64_t work_ = work_for_one_proof;
};

Ownership prove_anew(const LoopBody& body, IndexModel& model, Wide reach, const std::vector<GuardedAccess>& accesses,
                     bool may_assume) {
    const auto start = [&](const std::vector<std::size_t>& axes, bool with_guards, bool assuming) {
        Proof proof(body, model, reach, assuming);
        for (const GuardedAccess& access : accesses) proof.add(access, axes, with_guards);
        return proof;
    };
    std::vector<std::size_t> axes(accesses.front().op->indices().size());
    std::iota(axes.begin(), axes.end(), 0);
    // One axis on which all accesses agree usually settles it, however many ways they differ on the others.
    for (const bool assuming : {false, true}) {
        if (axes.size() < 2 || (assuming && !may_assume)) break;
        for (const std::size_t axis : axes) {
            Proof proof = start({axis}, false, assuming);
            if (proof.family_count() > 1) continue;
            if (Ownership ownership = proof.run(); !ownership.collision) return ownership;
        }
    }
    Ownership ownership = start(axes, false, may_assume).run();
    if (!ownership.collision) return ownership;
    Proof guarded = start(axes, true, may_assume);
    return guarded.has_guards() ? guarded.run() : ownership;
}

}  // namespace

Ownership OwnershipProver::prove(const std::vector<GuardedAccess>& accesses, bool may_assume) {
    for (std::size_t axis = 0; axis < accesses.front().op->indices().size(); ++axis) {
        const auto has_index = [&](const GuardedAccess& access) { return access.op->indices()[axis] == body_.index(); };
        if (std::all_of(accesses.begin(), accesses.end(), has_index)) return {};
    }
    Shape shape;
    for (const auto& [op, guard] : accesses) {
        shape.emplace_back(Values(op->indices().begin(), op->indices().end()), guard, op->code != Opcode::Load);
    }
    const auto [entry, is_new] = proofs_.try_emplace({std::move(shape), may_assume});
    if (is_new) entry->second = {accesses, prove_anew(body_, model_, reach_, accesses, may_assume)};

    auto [proved, ownership] = entry->second;
    std::map<const Op*, const Op*> twins;
    for (std::size_t at = 0; at < accesses.size(); ++at) twins[proved[at].op] = accesses[at].op;
    if (auto& collision = ownership.collision) collision = {twins[collision->first], twins[collision->second]};
    for (NoWrap& assumption : ownership.assumptions) assumption.access = twins[assumption.access];
    return ownership;
}

Value unconverted(const Function& function, Value value) {
    while (const Op* conversion = function.defined_by(value, Opcode::Convert)) value = conversion->operands[0];
    return value;
}

}  // namespace layc::analysis
