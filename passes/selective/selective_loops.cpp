#include "passes/selective/selective_loops.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/loop_cost.hpp"
#include "analysis/multiples.hpp"
#include "ir/array_operations.hpp"
#include "passes/rewrite.hpp"
#include "passes/selective/cold_rows.hpp"
#include "passes/selective/sink_loads.hpp"
#include "passes/vectorize/choose_vector_loops.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Survivors in a batch: enough for the first prefetches to arrive, and few enough for their rows to stay in cache.
constexpr std::int64_t batch_size = 128;
/// Iterations that run densely after a batch with too many survivors.
constexpr std::int64_t dense_run = 1 << 15;
/// The body is copied, and small loops are over before the filter pays.
constexpr int max_body_size = 1500;
constexpr double min_known_trips = 1024;
/// Below this, in bytes read or simple instructions, masked vectors do the guarded work as fast as it can be skipped.
constexpr double min_guarded_cost = 32;

class SelectiveLoop {
public:
    SelectiveLoop(Module& module, Builder& builder, const Options& options, const Op& loop)
        : module_(module), builder_(builder), function_(builder.function()), options_(options) {
        Builder aside(module, function_, scratch_);
        ValueMap map;
        Op& copy = aside.clone(loop, map);
        sink_loads(copy.body());
        loop_ = &copy;
        trial_ = emit_row_filter(aside, copy, aside.index(0));
        sparseness_ = loop.lanes > 1 ? 8 : 2;
    }

    bool pays() const {
        if (trial_.planes.empty() || trial_.share >= 1) return false;
        if (options_.vectorize == Vectorize::Always) return true;
        bool is_measured = false;
        double guarded_cost = 0;
        walk_inside(*loop_, [&](const Op& op) {
            is_measured |= op.pass_rate.has_value();
            guarded_cost += analysis::scalar_cost(function_, op) + (op.code == Opcode::Append ? min_guarded_cost : 0);
            if (is_access(op.code) && !op.indices().empty() && !trial_.planes.contains({op.storage, op.leaf}))
                guarded_cost += byte_size(module_.scalar(function_.storage(op.storage), op.leaf));
        });
        // A guess is worth trying, since the loop falls back.
        if (trial_.share > (is_measured ? 1.0 / static_cast<double>(sparseness_) : 0.6)) return false;
        return loop_->lanes == 1 || guarded_cost >= min_guarded_cost;
    }

    Values emit() {
        const Value begin = loop_->operands[0];
        const Value end = loop_->operands[1];
        // The filter reads whole steps of its planes, whatever guards their loads have in the body.
        Value limit = end;
        for (const auto& [array, leaf] : trial_.planes) limit = least(limit, builder_.extent(array, 0));
        limit = rounded_down(builder_.apply(Opcode::Max, {limit, builder_.index(0)}));
        const Value start = builder_.apply(Opcode::Max, {least(begin, limit), builder_.index(0)});
        const Value first_step = rounded_down(builder_.add(start, builder_.index(filter_lanes - 1)));
        const auto unless_past_limit = [&](Value at) { return builder_.select(builder_.less(at, limit), at, end); };

        selection_ = builder_.declare(Scalar::I64, {batch_size + filter_lanes}, "selection");
        std::vector<Type> types;
        for (const Value result : loop_->results) types.push_back(function_.type(result));
        const Values initial(loop_->operands.begin() + 2, loop_->operands.end());
        const auto round = [&](Label done, const Values& state) {
            const Value from = state[1];
            Values carried = run_densely(state[0], from, {state.begin() + 2, state.end()});
            builder_.when(builder_.equal(from, end), [&] { builder_.leave(done, carried); });
            const Values found = select_batch(from, limit);
            carried = run_selected(found[1], carried);
            const Value is_dense =
                builder_.less(builder_.sub(found[0], from), builder_.mul(found[1], builder_.index(sparseness_)));
            const Value run = builder_.select(is_dense, builder_.index(dense_run), builder_.index(0));
            return joined({found[0], unless_past_limit(builder_.add(found[0], run))}, carried);
        };
        remark();
        return repeat(joined({begin, unless_past_limit(first_step)}, initial), types, round);
    }

private:
    Value least(Value a, Value b) { return builder_.apply(Opcode::Min, {a, b}); }
    Value rounded_down(Value index) { return builder_.both(index, builder_.index(-filter_lanes)); }

    /// A loop that ends by leaving its label with results of these types.
    Values repeat(const Values& initial, const std::vector<Type>& types,
                  const std::function<Values(Label, const Values&)>& round) {
        const auto fill = [&](Label done) {
            builder_.loop(initial, [&](const Values& state) { return round(done, state); });
            Values never;
            for (const Type type : types) never.push_back(builder_.constant(type, 0));
            return never;
        };
        return builder_.scope(types, fill).results;
    }

    Op& copy_of_loop(Value begin, Value end, const Values& carried) {
        ValueMap map;
        Op& copy = builder_.clone(*loop_, map);
        copy.operands = joined({begin, end}, carried);
        return copy;
    }

    Values run_densely(Value begin, Value end, const Values& carried) {
        // This changes no value, but keeps what is known of the first index for lowering.
        if (analysis::is_multiple_of(function_, loop_->operands[0], options_.machine.lanes()))
            begin = builder_.both(begin, builder_.index(-options_.machine.lanes()));
        return copy_of_loop(begin, end, carried).results;
    }

    /// Gives the index where the filter stopped, and the number of survivors.
    Values select_batch(Value from, Value limit) {
        return repeat({from, builder_.index(0)}, {Scalar::I64, Scalar::I64}, [&](Label done, const Values& state) {
            const Value first = rounded_down(state[0]);
            const Value survivors = emit_row_filter(builder_, *loop_, first).survivors;
            builder_.location = loop_->location;
            const Value count = compact(survivors, first, state[1]);
            const Value next = builder_.add(first, builder_.index(filter_lanes));
            const Value is_full = builder_.less_equal(builder_.index(batch_size), count);
            builder_.when(builder_.either(is_full, builder_.equal(next, limit)),
                          [&] { builder_.leave(done, {next, count}); });
            return Values{next, count};
        });
    }

    Value compact(Value survivors, Value first, Value count) {
        const auto cold = leaves_to_prefetch(module_, function_, *loop_, trial_, options_.machine.cache_line);
        const auto take_one = [&](Label done, const Values& state) {
            const Value rest = state[0];
            builder_.when(builder_.equal(rest, builder_.constant(Scalar::U64, 0)),
                          [&] { builder_.leave(done, {state[1]}); });
            const Value lane = builder_.convert(builder_.apply(Opcode::TrailingZeros, {rest}), Scalar::I64);
            const Value index = builder_.add(first, lane);
            builder_.store(selection_, 0, {state[1]}, index);
            for (const auto& [array, leaf] : cold) {
                const Values inner(module_.leaf(function_.storage(array), leaf).extents.size(), builder_.index(0));
                builder_.insert(
                    {.code = Opcode::Prefetch, .operands = joined({index}, inner), .storage = array, .leaf = leaf});
            }
            return Values{builder_.both(rest, builder_.sub(rest, builder_.constant(Scalar::U64, 1))),
                          builder_.add(state[1], builder_.index(1))};
        };
        return repeat({survivors, count}, {Scalar::I64}, take_one).front();
    }

    Values run_selected(Value count, const Values& carried) {
        Op& loop = copy_of_loop(builder_.index(0), count, carried);
        const Value position = loop.body().arguments[0];
        const Value index =
            Builder(module_, function_, loop.body(), loop.body().ops.begin()).load(selection_, 0, {position});
        Substitution substitution(function_);
        substitution.set(position, index);
        walk_inside(loop, [&](Op& op) { substitution.apply(op); });
        loop.body().ops.front().operands = {position};
        choose_lanes_again(module_, function_, options_, loop);
        return loop.results;
    }

    void remark() {
        std::vector<std::string> names;
        for (const auto& [array, leaf] : trial_.planes)
            names.push_back(module_.place_name(function_.storage(array), leaf));
        for (Remark& remark : module_.remarks) {
            if (remark.function != function_.name || remark.location != loop_->location) continue;
            // Its dense form is only a fallback now.
            if (remark.text.starts_with("warning: ")) remark.text.erase(0, remark.text.find(' ') + 1);
            remark.text += fmt::format("; selective: where few pass, runs only the survivors of a scan of {}",
                                       fmt::join(names, ", "));
            return;
        }
    }

    Module& module_;
    Builder& builder_;
    Function& function_;
    const Options& options_;
    /// Holds the loop with its loads sunk, and a filter that is never run.
    Region scratch_;
    const Op* loop_ = nullptr;
    RowFilter trial_;
    /// The dense form is faster once more than one iteration in this many survives.
    std::int64_t sparseness_ = 0;
    StorageId selection_ = StorageId::None;
};

bool may_be_selective(const Function& function, const Op& op) {
    if (op.code != Opcode::For || op.synthetic || op.body().ops.back().code != Opcode::Yield) return false;
    if (function.constant(op.operands[0]) && function.constant(op.operands[1]) &&
        analysis::expected_trips(function, op) < min_known_trips)
        return false;
    bool has_threads = false;
    walk_inside(op, [&](const Op& inner) { has_threads |= is_outlined(inner.code); });
    return !has_threads && analysis::effects_of(op).size <= max_body_size;
}

}  // namespace

void make_loops_selective(Module& module, Function& function, const Options& options) {
    if (options.machine.lanes() == 1 || options.vectorize == Vectorize::Never) return;
    Substitution results(function);
    const std::function<void(Region&)> visit = [&](Region& region) {
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (op->code == Opcode::For && op->cold) continue;
            if (may_be_selective(function, *op)) {
                Builder builder(module, function, region, op);
                builder.location = op->location;
                SelectiveLoop selective(module, builder, options, *op);
                if (selective.pays()) {
                    results.set(op->results, selective.emit());
                    region.ops.erase(op);
                    walk(region, [&](Op& each) { results.apply(each); });
                    continue;
                }
            }
            if (op->lanes > 1) continue;
            for (Region& inner : op->regions) visit(inner);
        }
    };
    visit(function.body);
}

}  // namespace layc::passes
