#include "passes/gpu/nests.hpp"

#include <algorithm>

#include "analysis/lane_shapes.hpp"
#include "ir/positions.hpp"
#include "passes/gpu/launches.hpp"
#include "passes/gpu/uses.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

/// More iterations than this never end, and must not wrap around to few.
constexpr std::int64_t endless = std::int64_t{1} << 62;

/// One loop of the nest, or its versions with and without checks.
using Level = std::vector<Op*>;

class Flattener {
public:
    Flattener(Builder& before, Op& loop)
        : before_(before),
          function_(before.function()),
          loop_(loop),
          effects_(analysis::effects_of(loop)),
          inside_(defined_in(loop)) {}

    Values run() {
        levels_ = {{&loop_}};
        while (add_level()) {
        }
        if (effects_.reshaped.empty()) {
            // Among equals the innermost stays the fastest.
            const auto fastest = std::max_element(levels_.rbegin(), levels_.rend(), [&](auto& one, auto& other) {
                return adjacent_accesses(one) < adjacent_accesses(other);
            });
            std::rotate(std::prev(fastest.base()), fastest.base(), levels_.end());
        }
        return rewrite_nest();
    }

private:
    bool add_level() {
        Level level;
        for (Op* outer : levels_.back()) {
            const std::size_t found = level.size();
            if (!find_loops(outer->body(), level) || level.size() == found) return false;
        }
        for (const Op* inner : level) {
            if (inner->operands != level[0]->operands) return false;
            if (inside_.contains(inner->operands[0]) || inside_.contains(inner->operands[1])) return false;
        }
        levels_.push_back(std::move(level));
        return true;
    }

    /// Whether all else in the region may be repeated for each iteration of the one loop that it runs.
    bool find_loops(Region& region, Level& level) const {
        const std::size_t found = level.size();
        for (Op& op : region.ops) {
            const analysis::Effects effects = analysis::effects_of(op);
            if (!effects.has_loop) {
                const auto changes = [&](const analysis::Place& place) { return effects_.changes(place); };
                if (!effects.written.empty() || !effects.reshaped.empty() || !effects.declared.empty() ||
                    std::ranges::any_of(effects.read, changes)) {
                    return false;
                }
            } else if (level.size() > found) {
                return false;
            } else if (is_spreadable(op)) {
                level.push_back(&op);
            } else {
                if (op.code != Opcode::If && op.code != Opcode::Scope) return false;
                const auto has_loop = [](const Region& side) { return analysis::effects_of(side).has_loop; };
                if (!op.cold && std::ranges::count_if(op.regions, has_loop) > 1) return false;
                if (!std::ranges::all_of(op.regions, [&](Region& side) { return find_loops(side, level); }))
                    return false;
            }
        }
        return true;
    }

    int adjacent_accesses(const Level& level) const {
        const analysis::LaneShapes shapes(function_, *level.back());
        int count = 0;
        walk_inside(*level.back(), [&](const Op& op) {
            if (!is_access(op.code) || !function_.storage(op.storage).is_array()) return;
            const Values sorted = indices_slowest_first(before_.module(), function_, op);
            const auto indices = std::span(sorted).first(before_.module().rank(function_.storage(op.storage)));
            const analysis::Shape last = shapes.of(indices.back());
            const bool is_adjacent = !last.is_varying && std::abs(last.stride) == 1;
            count += is_adjacent && shapes.are_uniform(indices.first(indices.size() - 1)) ? 1 : 0;
        });
        return count;
    }

    Value width_of(const Op& loop) {
        const Value runs = before_.less(loop.operands[0], loop.operands[1]);
        const Value trips =
            before_.apply(Opcode::Min, {before_.bitcast(before_.sub(loop.operands[1], loop.operands[0]), Scalar::U64),
                                        before_.integer(Scalar::U64, endless)});
        // The code around an inner loop runs even if that is empty.
        return before_.select(runs, before_.bitcast(trips, Scalar::I64), before_.index(&loop == &loop_ ? 0 : 1));
    }

    Value times(Value count, Value width) {
        const Value roughly = before_.mul(before_.convert(count, Scalar::F64), before_.convert(width, Scalar::F64));
        return before_.select(before_.less(roughly, before_.real(Scalar::F64, static_cast<double>(endless))),
                              before_.mul(count, width), before_.index(endless));
    }

    Values rewrite_nest() {
        Region start;
        Builder body(before_.module(), function_, start);
        body.location = loop_.location;
        const Value item = function_.new_value(Scalar::I64, "item");
        Value rest = item;
        Value count = Value::None;
        Values indices;
        ValueMap names;
        for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
            const Op& loop = *level->front();
            const Value width = width_of(loop);
            count = count == Value::None ? width : times(count, width);
            Value index = std::next(level) == levels_.rend() ? rest : split_off(body, rest, width);
            if (function_.constant(loop.operands[0]) != Bits{0}) index = body.add(loop.operands[0], index);
            function_.values[index_of(index)].name = function_.values[index_of(loop.body().arguments[0])].name;
            indices.push_back(index);
            for (Op* version : *level) {
                names[version->body().arguments[0]] = index;
                if (version != &loop_) make_guard(*version);
            }
        }
        rename_operands(loop_, names);
        loop_.body().ops.splice(loop_.body().ops.begin(), start.ops);
        loop_.body().arguments = {item};
        loop_.operands = {before_.index(0), count};
        function_.define(loop_);
        return indices;
    }

    void make_guard(Op& loop) {
        Op guard{.code = Opcode::If,
                 .operands = {before_.less(loop.operands[0], loop.operands[1])},
                 .regions = std::vector<Region>(2),
                 .location = loop.location};
        guard.regions[0].ops.splice(guard.regions[0].ops.end(), loop.body().ops);
        guard.regions[1].ops.push_back({.code = Opcode::Yield});
        loop = std::move(guard);
    }

    Builder& before_;
    Function& function_;
    Op& loop_;
    analysis::Effects effects_;
    std::set<Value> inside_;
    /// The slowest first.
    std::vector<Level> levels_;
};

}  // namespace

Values flatten_nest(Builder& before, Op& loop) { return Flattener(before, loop).run(); }

}  // namespace layc::passes::gpu
