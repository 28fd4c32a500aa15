#include "passes/distribute/spread_nest.hpp"

#include <algorithm>
#include <unordered_map>

#include "ir/array_operations.hpp"
#include "ir/borders.hpp"
#include "passes/distribute/shared_results.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes::distribute {

using namespace ir;
using Border = IndexForm::Border;

namespace {

/// A test of whether an index is inside its array, as `boundary zero` and the index's own check make it.
struct InsideTest {
    Op* comparison;
    StorageId array;
    const NearAccess* access;
    std::size_t level;
};

/// Only where neighbours are read.
std::vector<InsideTest> inside_tests(const Function& function, const NestPlan& plan, Op& nest) {
    std::multimap<Value, InsideTest> by_index;
    bool has_neighbours = false;
    for (const auto& [array, use] : plan.uses) {
        std::set<std::pair<Value, std::size_t>> seen;
        for (const NearAccess& access : use.accesses) {
            for (std::size_t level = 0; level < plan.levels.size(); ++level) {
                const IndexForm& form = access.forms[level];
                const Value index = access.op->operands[use.axes[level]];
                has_neighbours |= constant_reach(form, plan.levels[level]) != 0;
                if (form.border == Border::None && form.offset && seen.emplace(index, level).second)
                    by_index.emplace(index, InsideTest{nullptr, array, &access, level});
            }
        }
    }
    std::vector<InsideTest> tests;
    walk_inside(nest, [&](Op& op) {
        const bool is_lower = op.code == Opcode::LessEqual && function.constant(op.operands[0]) == Bits{0};
        const Op* extent = op.code == Opcode::Less ? function.defined_by(op.operands[1], Opcode::Extent) : nullptr;
        if (!has_neighbours || (!is_lower && extent == nullptr)) return;
        for (auto [entry, end] = by_index.equal_range(op.operands[is_lower ? 1 : 0]); entry != end; ++entry) {
            const auto& [comparison, array, access, level] = entry->second;
            if (!is_lower && (extent->storage != array || extent->immediate != plan.uses.at(array).axes[level]))
                continue;
            return tests.push_back({&op, array, access, level});
        }
    });
    return tests;
}

class NestSpreader {
public:
    NestSpreader(Module& module, Function& function, const RankArrays& arrays, AxisNeeds& needs, const NestPlan& plan,
                 Region& region, Builder::Position nest)
        : module_(module),
          function_(function),
          arrays_(arrays),
          needs_(needs),
          plan_(plan),
          region_(region),
          nest_(nest),
          builder_(module, function, region, nest) {
        builder_.location = nest->location;
    }

    void run(bool trusts_claims) {
        if (trusts_claims) tests_ = inside_tests(function_, plan_, *nest_);
        Builder after(module_, function_, region_, std::next(nest_));
        after.location = nest_->location;
        SharedResults results(module_, arrays_, plan_, builder_, *nest_);
        gather();
        describe_loop();
        builder_.scope({}, [&](Label done) {
            builder_.loop({}, [&](const Values&) {
                const Value has_box = RankArrays::ask(builder_, Request::NextBox);
                builder_.when(builder_.equal(has_box, builder_.index(0)), [&] { builder_.leave(done); });
                enter_box();
                builder_.region().ops.splice(builder_.region().ops.end(), region_.ops, nest_);
                return Values{};
            });
            return Values{};
        });
        note_definitions(nest_->body());
        localize_tests();
        localize_accesses();
        redirect_gathered();
        results.join(after);
    }

private:
    Value number(std::int64_t value) { return builder_.index(value); }

    void gather() {
        for (const auto& [array, loads] : plan_.gathered) {
            std::set<std::int64_t> leaves;
            for (const Op* load : loads) leaves.insert(tracked_leaf(module_, function_, *load));
            std::vector<std::int64_t> table{std::ssize(leaves)};
            table.insert(table.end(), leaves.begin(), leaves.end());
            arrays_.ask(builder_, Request::Gather, array, table);
            wholes_[array] = RankArrays::bind(builder_, array);
        }
    }

    /// The arrays' index in this iteration.
    static Value anchored(Builder& builder, const SplitLevel& level, Value iteration) {
        return builder.add(builder.mul(iteration, builder.index(level.scale)), level.anchor.emit(builder));
    }

    void describe_loop() {
        RankArrays::tell(builder_, Request::BeginLoop, {number(std::ssize(plan_.levels)), number(plan_.flags)});
        for (std::size_t index = 0; index < plan_.levels.size(); ++index) {
            const SplitLevel& level = plan_.levels[index];
            const Value first = anchored(builder_, level, level.loop->operands[0]);
            const Value last = anchored(builder_, level, builder_.sub(level.loop->operands[1], number(1)));
            const Value end = builder_.add(level.scale > 0 ? last : first, number(1));
            RankArrays::tell(builder_, Request::SetRange,
                             {number(static_cast<std::int64_t>(index)), level.scale > 0 ? first : last, end});
        }
        for (const auto& [array, use] : plan_.uses) {
            std::vector<std::int64_t> table(std::size_t{2} * max_levels);
            Values reaches;
            for (std::size_t level = 0; level < plan_.levels.size(); ++level) {
                const auto has_border = [&](const NearAccess& access) {
                    return access.forms[level].border != Border::None;
                };
                table[level] = use.axes[level];
                table[max_levels + level] = std::ranges::any_of(use.accesses, has_border) ? 1 : 0;
                reaches.push_back(reach_of(use, level));
                check_narrow_indices(array, use, level);
            }
            table.push_back(std::ssize(use.leaves));
            for (const auto& [leaf, flags] : use.leaves) table.insert(table.end(), {leaf, flags});
            arrays_.ask(builder_, Request::Use, array, table, reaches);
        }
        RankArrays::ask(builder_, Request::StartLoop);
    }

    Value reach_of(const ArrayUse& use, std::size_t level) {
        std::int64_t constant = 0;
        Value reach = number(0);
        for (const NearAccess& access : use.accesses) {
            const IndexForm& form = access.forms[level];
            if (const auto known = constant_reach(form, plan_.levels[level])) {
                constant = std::max(constant, *known);
                continue;
            }
            const Value low = form.low.minus(plan_.levels[level].anchor).emit(builder_);
            const Value back = builder_.apply(Opcode::Neg, {builder_.apply(Opcode::Max, {low, number(-INT64_MAX)})});
            const Value ahead = form.high.minus(plan_.levels[level].anchor).emit(builder_);
            reach = builder_.apply(Opcode::Max, {reach, builder_.apply(Opcode::Max, {back, ahead})});
        }
        return builder_.apply(Opcode::Max, {reach, number(constant)});
    }

    /// An index that wrapped could be anywhere.
    void check_narrow_indices(StorageId array, const ArrayUse& use, std::size_t level) {
        constexpr std::int64_t far_from_wrapping = 1 << 30;
        std::set<Scalar> types;
        for (const NearAccess& access : use.accesses) types.insert(access.forms[level].narrowest);
        types.erase(Scalar::I64);
        const SplitLevel& split = plan_.levels[level];
        const Value first = split.loop->operands[0];
        const Value end = split.loop->operands[1];
        for (const Scalar type : types) {
            const std::int64_t limit = far_from_wrapping / std::abs(split.scale);
            const std::int64_t low = std::max(static_cast<std::int64_t>(lowest(type)), -limit);
            const std::int64_t high = std::min(static_cast<std::int64_t>(highest(type)) + 1, limit);
            const Value start = builder_.apply(Opcode::Abs, {split.anchor.emit(builder_)});
            const Value is_small =
                builder_.less_equal(builder_.apply(Opcode::Max, {start, builder_.extent(array, use.axes[level])}),
                                    number(far_from_wrapping));
            const Value fits =
                builder_.both(builder_.less_equal(number(low), first), builder_.less_equal(end, number(high)));
            builder_
                .check(builder_.either(builder_.less_equal(end, first), builder_.both(is_small, fits)),
                       {"with --mpi this loop's indices into '" + function_.storage(array).name +
                        "' are too large for " + std::string(name_of(type)) + "; make them i64"})
                .synthetic = true;
        }
    }

    void enter_box() {
        for (const auto& [array, use] : plan_.uses) {
            const StorageId local = RankArrays::bind(builder_, array, std::ssize(locals_));
            locals_[array] = {local, extents_of(builder_, local)};
        }
        for (const SplitLevel& level : plan_.levels) {
            spans_.push_back(RankArrays::span(builder_, static_cast<int>(spans_.size())));
            level.scale == 1 ? run_over_indices(level, spans_.back()) : run_over_steps(level, spans_.back());
        }
    }

    void run_over_indices(const SplitLevel& level, const Span& span) {
        Op& loop = *level.loop;
        const Value written = loop.body().arguments[0];
        const Value distance = builder_.sub(span.shift, level.anchor.emit(builder_));
        loop.operands[0] = span.first;
        loop.operands[1] = span.end;
        own_indices_.push_back(loop.body().arguments[0] = function_.new_value(Scalar::I64, "here"));
        function_.define(loop);
        Builder(module_, function_, loop.body(), loop.body().ops.begin())
            .insert({.code = Opcode::Add,
                     .operands = {own_indices_.back(), distance},
                     .results = {written},
                     .location = loop.location});
    }

    void run_over_steps(const SplitLevel& level, const Span& span) {
        Op& loop = *level.loop;
        const Value start = builder_.sub(anchored(builder_, level, loop.operands[0]), span.shift);
        const auto steps_to = [&](Value distance) {
            const std::int64_t step = std::abs(level.scale);
            return builder_.add(loop.operands[0],
                                builder_.apply(Opcode::Div, {builder_.add(distance, number(step - 1)), number(step)}));
        };
        const auto distance_to = [&](Value index) {
            return level.scale > 0 ? builder_.sub(index, start) : builder_.add(builder_.sub(start, index), number(1));
        };
        const Value first = steps_to(distance_to(level.scale > 0 ? span.first : span.end));
        loop.operands[1] = steps_to(distance_to(level.scale > 0 ? span.end : span.first));
        loop.operands[0] = first;
        Builder inside(module_, function_, loop.body(), loop.body().ops.begin());
        inside.location = loop.location;
        own_indices_.push_back(inside.sub(anchored(inside, level, loop.body().arguments[0]), span.shift));
    }

    void note_definitions(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            positions_[&*op] = {&region, op};
            for (Region& inner : op->regions) note_definitions(inner);
        }
    }

    Builder builder_before(const Op& op) {
        Builder builder(module_, function_, *positions_.at(&op).first, positions_.at(&op).second);
        builder.location = op.location;
        return builder;
    }

    bool wraps(StorageId array, int axis) { return needs_.of(function_.storage(array).array_type, axis).wraps; }

    Value local_index(Builder& builder, StorageId array, const NearAccess& access, std::size_t level) {
        const int axis = plan_.uses.at(array).axes[level];
        const IndexForm& form = access.forms[level];
        if (!form.offset || (form.border == Border::Clamp && wraps(array, axis)))
            return builder.sub(access.op->operands[axis], spans_[level].shift);
        const Value index =
            builder.add(own_indices_[level], form.offset->minus(plan_.levels[level].anchor).emit(builder));
        if (form.border == Border::None) return index;
        return (form.border == Border::Clamp ? clamped_index : periodic_index)(builder, index,
                                                                               locals_[array].extents[axis]);
    }

    void localize_tests() {
        for (const auto& [comparison, array, access, level] : tests_) {
            const int axis = plan_.uses.at(array).axes[level];
            if (wraps(array, axis)) continue;
            Builder builder = builder_before(*comparison);
            const Value index = local_index(builder, array, *access, level);
            comparison->operands = comparison->code == Opcode::Less ? Values{index, locals_[array].extents[axis]}
                                                                    : Values{comparison->operands[0], index};
        }
    }

    void localize_accesses() {
        for (const auto& [array, use] : plan_.uses) {
            for (const NearAccess& access : use.accesses) {
                Builder builder = builder_before(*access.op);
                for (std::size_t level = 0; level < plan_.levels.size(); ++level)
                    access.op->operands[use.axes[level]] = local_index(builder, array, access, level);
                access.op->storage = locals_[array].storage;
            }
        }
    }

    void redirect_gathered() {
        for (const auto& [array, loads] : plan_.gathered) {
            const auto use = plan_.uses.find(array);
            for (Op* load : loads) {
                const int leaf = tracked_leaf(module_, function_, *load);
                load->storage = wholes_[array];
                if (use != plan_.uses.end() && use->second.leaves.contains(leaf) &&
                    (use->second.leaves.at(leaf) & Written) != 0)
                    prefer_own_element(*load, array, use->second);
            }
        }
    }

    /// The iteration may just have written it.
    void prefer_own_element(Op& load, StorageId array, const ArrayUse& use) {
        Builder builder = builder_before(load);
        Values indices = load.operands;
        Value is_own = builder.boolean(true);
        for (std::size_t level = 0; level < spans_.size(); ++level) {
            const Value index = indices[use.axes[level]] = builder.sub(indices[use.axes[level]], spans_[level].shift);
            is_own = builder.both(is_own, builder.both(builder.less_equal(spans_[level].first, index),
                                                       builder.less(index, spans_[level].end)));
        }
        const Op& choice = builder.branch(
            is_own, {function_.type(load.result())},
            [&] { return Values{builder.load(locals_[array].storage, load.leaf, indices)}; },
            [&] { return Values{builder.load(load.storage, load.leaf, load.operands)}; });
        replace_with(load, choice.result());
    }

    struct Local {
        StorageId storage = StorageId::None;
        Values extents;
    };

    Module& module_;
    Function& function_;
    const RankArrays& arrays_;
    AxisNeeds& needs_;
    const NestPlan& plan_;
    Region& region_;
    Builder::Position nest_;
    Builder builder_;
    std::vector<InsideTest> tests_;
    std::map<StorageId, StorageId> wholes_;
    std::map<StorageId, Local> locals_;
    /// By level: the box, and the iteration's own index in this rank's memory.
    std::vector<Span> spans_;
    Values own_indices_;
    std::unordered_map<const Op*, std::pair<Region*, Builder::Position>> positions_;
};

}  // namespace

Value claims_hold(Builder& builder, const NestPlan& plan, Op& nest) {
    std::vector<std::tuple<StorageId, int, Sum, bool>> claims;
    const auto add = [&](StorageId array, int axis, const Sum& extent, bool takes_any_sign) {
        if (std::ranges::count(claims, std::tuple(array, axis, extent, takes_any_sign)) == 0)
            claims.emplace_back(array, axis, extent, takes_any_sign);
    };
    for (const auto& [array, use] : plan.uses) {
        for (const NearAccess& access : use.accesses) {
            for (std::size_t level = 0; level < plan.levels.size(); ++level) {
                for (const Sum& extent : access.forms[level].claims)
                    add(array, use.axes[level], extent, access.forms[level].border == Border::Periodic);
            }
        }
    }
    for (const auto& [comparison, array, access, level] : inside_tests(builder.function(), plan, nest)) {
        if (comparison->code == Opcode::Less)
            add(array, plan.uses.at(array).axes[level], {{{comparison->operands[1], 1}}}, false);
    }
    Value all = claims.empty() ? Value::None : builder.boolean(true);
    for (const auto& [array, axis, sum, takes_any_sign] : claims) {
        const Value extent = builder.extent(array, axis);
        Value holds = builder.equal(sum.emit(builder), extent);
        if (takes_any_sign) holds = builder.either(holds, builder.equal(Sum{}.minus(sum).emit(builder), extent));
        all = builder.both(all, holds);
    }
    return all;
}

void spread_nest(Module& module, Function& function, const RankArrays& arrays, AxisNeeds& needs, const NestPlan& plan,
                 bool trusts_claims, Region& region, Builder::Position nest) {
    NestSpreader(module, function, arrays, needs, plan, region, nest).run(trusts_claims);
}

}  // namespace layc::passes::distribute
