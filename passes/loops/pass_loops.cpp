#include "passes/loops/pass_loops.hpp"

#include <algorithm>
#include <set>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "ir/words.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

struct PathStep {
    Region* region;
    Builder::Position op;
};

/// From the function's body down to a loop.
using LoopPath = std::vector<PathStep>;

bool is_any_loop(const Op& op) { return op.code == Opcode::For || op.code == Opcode::Loop; }

/// The accesses to named arrays that move with the loop's inner loops, or 0 if it makes no passes.
int count_sweeping_accesses(const Module& module, const Function& function, const Op& loop) {
    enum Follows : char { Pass = 1, Sweep = 2 };
    std::vector<char> follows(function.values.size());
    for (const Value argument : loop.body().arguments) follows[index_of(argument)] = Pass;
    const auto joint = [&](std::span<const Value> values) {
        int all = 0;
        for (const Value value : values) all |= follows[index_of(value)];
        return static_cast<char>(all);
    };
    int count = 0;
    bool picks_parts = false;
    const bool has_parallel_loop = analysis::effects_of(loop).has_parallel_loop;
    walk_inside(loop, [&](const Op& op) {
        for (const Value result : op.results) follows[index_of(result)] = joint(op.operands);
        if (op.code == Opcode::For)
            follows[index_of(op.body().arguments[0])] = static_cast<char>(joint(op.operands) | Sweep);
        if (!is_access(op.code) || !function.storage(op.storage).is_array()) return;
        const Storage& array = function.storage(op.storage);
        const char element = joint(op.indices().first(module.rank(array)));
        if (module.array_types[array.array_type].name.empty() && op.code != Opcode::Load) return;
        picks_parts |= element == (Pass | Sweep) && op.code != Opcode::Update;
        // Such a loop may itself be the one to put on lanes.
        picks_parts |= element == Pass && op.code == Opcode::Load && !has_parallel_loop;
        count += element == Sweep && !module.array_types[array.array_type].name.empty() ? 1 : 0;
    });
    return picks_parts ? 0 : count;
}

class PassLoopSearch {
public:
    PassLoopSearch(const Module& module, Function& function) : module_(module), function_(function) {
        search(function.body);
    }

    const LoopPath& best() const { return best_; }

private:
    void search(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            path_.push_back({&region, op});
            if (!is_any_loop(*op)) {
                for (Region& inner : op->regions) search(inner);
            } else if (!op->parallel && !op->synthetic && op->results.empty()) {
                const int accesses = count_sweeping_accesses(module_, function_, *op);
                if (accesses > most_) most_ = accesses, best_ = path_;
            }
            path_.pop_back();
        }
    }

    const Module& module_;
    Function& function_;
    LoopPath path_;
    LoopPath best_;
    int most_ = 0;
};

/// What comes before the loop is in two parts. That which only computes from the arguments is repeated on each call, so
/// that constants stay constants. The rest runs once, and what it gave is saved.
class Resumption {
public:
    Resumption(const Module& module, Function& function, LoopPath path)
        : module_(module),
          function_(function),
          path_(std::move(path)),
          reshaped_(analysis::effects_of(function.body).reshaped),
          left_(add_words(Storage::Kind::Result, "left")),
          given_(add_words(Storage::Kind::Argument, "given")),
          renaming_(function) {}

    PassLoop run() {
        Region start;
        Builder entry(module_, function_, start);
        resumes_ = entry.invert(entry.equal(given(entry, PassLoop::IsStopped), entry.index(0)));
        const StorageId passes = entry.declare(Scalar::I64, {}, "passes");
        entry.store(passes, entry.index(0));
        for (const PathStep& step : path_) divide_what_precedes(step);

        Label stop = Label::None;
        Op& whole = entry.scope({}, [&](Label label) { return stop = label, Values{}; });
        add_stop(passes, stop);
        whole.body().ops.swap(function_.body.ops);
        function_.body.ops.splice(function_.body.ops.begin(), start.ops);

        for (const StorageId words : {left_, given_}) function_.storage(words).extents = {result_.word_count};
        for (const StorageId storage : used_once_) {
            if (function_.storage(storage).kind != Storage::Kind::LocalArray) continue;
            function_.storage(storage).kind = Storage::Kind::ArrayParameter;
            function_.parameters.push_back(storage);
            result_.arrays.push_back(function_.storage(storage));
        }
        return result_;
    }

private:
    StorageId add_words(Storage::Kind kind, std::string name) {
        return function_.parameters.emplace_back(function_.new_storage({.kind = kind, .name = std::move(name)}));
    }

    Value given(Builder& builder, std::int64_t word) const { return builder.load(given_, 0, {builder.index(word)}); }
    void leave(Builder& builder, std::int64_t word, Value value) const {
        builder.store(left_, 0, {builder.index(word)}, to_word(builder, value));
    }

    /// Whether it is cheap, cannot fail, and may run before all that runs only once.
    bool is_repeatable(const Op& op) const {
        const auto is_late = [&](Value value) { return computed_once_.contains(value); };
        if (std::ranges::any_of(op.operands, is_late)) return false;
        if (op.code == Opcode::Extent) return !reshaped_.contains(op.storage);
        if (is_access(op.code)) {
            // Any other index relies on a check.
            const auto is_safe = [&](Value index) {
                const Op* loop = function_.defined_by(index, Opcode::For);
                return loop != nullptr ? loop->synthetic : function_.constant(index).has_value();
            };
            const Storage& storage = function_.storage(op.storage);
            return !storage.is_array() && storage.kind != Storage::Kind::Result && !used_once_.contains(op.storage) &&
                   op.code != Opcode::Update && is_in_range(op) && std::ranges::all_of(op.indices(), is_safe);
        }
        if (op.code == Opcode::For && op.synthetic && function_.constant(op.operands[1]))
            return std::ranges::all_of(op.body().ops, [&](const Op& inner) { return is_repeatable(inner); });
        return is_arithmetic(op.code) || op.code == Opcode::Declare || op.code == Opcode::Yield;
    }

    bool is_in_range(const Op& access) const {
        const auto fits = [&](Value index, std::int64_t extent) {
            return function_.constant(index).value_or(0) < static_cast<Bits>(extent);
        };
        return std::ranges::equal(access.indices(), function_.storage(access.storage).extents, fits);
    }

    void divide_what_precedes(const PathStep& step) {
        Region once;
        std::vector<const Op*> checks;
        for (auto next = step.region->ops.begin(); next != step.op;) {
            const auto op = next++;
            if (op->code == Opcode::Declare) variables_.push_back(op->storage);
            if (is_repeatable(*op)) continue;
            const auto note = [&](const Op& part) {
                for (const StorageId storage : {part.storage, part.other}) {
                    if (storage != StorageId::None && function_.storage(storage).kind <= Storage::Kind::Local)
                        used_once_.insert(storage);
                }
            };
            note(*op), walk_inside(*op, note);
            computed_once_.insert(op->results.begin(), op->results.end());
            if (op->code == Opcode::Check) checks.push_back(&*op);
            once.ops.splice(once.ops.end(), step.region->ops, op);
        }
        if (once.ops.empty()) return;
        written_once_.merge(analysis::effects_of(once).written);

        const Values needed = results_used_outside(once, *step.region);
        std::vector<Type> types;
        for (const Value value : needed) types.push_back(function_.type(value));
        const std::int64_t first_word = result_.word_count;
        Builder builder(module_, function_, *step.region, step.op);
        const auto restore = [&] {
            Values values;
            for (const Type type : types)
                values.push_back(from_word(builder, given(builder, result_.word_count++), type.scalar));
            return values;
        };
        Op& choice = builder.branch(resumes_, types, restore, [&] { return needed; });
        choice.synthetic = true;
        choice.regions[1].ops.splice(choice.regions[1].ops.begin(), once.ops);
        for (std::size_t index = 0; index < needed.size(); ++index)
            saved_.emplace_back(first_word + static_cast<std::int64_t>(index), choice.results[index]);
        computed_once_.insert(choice.results.begin(), choice.results.end());

        // They cannot fail again, but tell later passes what holds.
        for (const Op* check : checks) {
            if (std::ranges::none_of(check->operands, [&](Value value) { return computed_once_.contains(value); }))
                builder.insert(*check);
        }
        renaming_.set(needed, choice.results);
        const auto rename = [&](Op& op) { renaming_.apply(op); };
        for (auto op = step.op; op != step.region->ops.end(); ++op) rename(*op), walk_inside(*op, rename);
    }

    static Values results_used_outside(const Region& once, const Region& rest) {
        std::set<Value> used;
        walk(rest, [&](const Op& op) { used.insert(op.operands.begin(), op.operands.end()); });
        Values results;
        for (const Op& op : once.ops)
            std::ranges::copy_if(op.results, std::back_inserter(results),
                                 [&](Value value) { return used.contains(value); });
        return results;
    }

    /// Visits each scalar of the variables that a new call would not give their values, with the index of its word.
    void for_each_saved_scalar(Builder& builder, std::int64_t& word,
                               const std::function<void(StorageId, const Values&, Value)>& visit) const {
        for (const StorageId variable : variables_) {
            const std::vector<std::int64_t> extents = function_.storage(variable).extents;
            for_each_slot(builder, extents, [&](const Values& indices) {
                Value slot = builder.index(0);
                for (std::size_t axis = 0; axis < extents.size(); ++axis)
                    slot = builder.add(builder.mul(slot, builder.index(extents[axis])), indices[axis]);
                visit(variable, indices, builder.add(slot, builder.index(word)));
            });
            word += product(extents);
        }
    }

    void add_stop(StorageId passes, Label stop) {
        Op& loop = *path_.back().op;
        const analysis::Effects effects = analysis::effects_of(loop);
        std::erase_if(variables_, [&](StorageId variable) {
            return !written_once_.contains({variable, 0}) && !effects.written.contains({variable, 0});
        });

        std::int64_t first_word = result_.word_count;
        Builder before(module_, function_, *path_.back().region, path_.back().op);
        before
            .when(resumes_,
                  [&] {
                      for_each_saved_scalar(
                          before, result_.word_count, [&](StorageId variable, const Values& at, Value word) {
                              const Scalar scalar = function_.storage(variable).type.scalar;
                              before.store(variable, 0, at, from_word(before, before.load(given_, 0, {word}), scalar));
                          });
                  })
            .synthetic = true;
        if (loop.code == Opcode::For) {
            const Value later = before.apply(Opcode::Max, {loop.operands[0], given(before, PassLoop::Position)});
            loop.operands[0] = before.select(resumes_, later, loop.operands[0]);
        }

        Builder inside(module_, function_, loop.body(), loop.body().ops.begin());
        const Value begun = inside.load(passes);
        Op& stopping = inside.when(inside.equal(begun, given(inside, PassLoop::Passes)), [&] {
            leave(inside, PassLoop::IsStopped, inside.index(1));
            Value remaining = inside.index(-1);
            if (loop.code == Opcode::For) {
                leave(inside, PassLoop::Position, loop.body().arguments[0]);
                if (effects.exits.empty()) remaining = inside.sub(loop.operands[1], loop.body().arguments[0]);
            }
            leave(inside, PassLoop::Remaining, remaining);
            for (const auto& [word, value] : saved_) leave(inside, word, value);
            for_each_saved_scalar(inside, first_word, [&](StorageId variable, const Values& at, Value word) {
                inside.store(left_, 0, {word}, to_word(inside, inside.load(variable, 0, at)));
            });
            inside.leave(stop);
        });
        stopping.synthetic = stopping.cold = true;
        stopping.pass_rate = 0;
        const Value count = inside.add(begun, inside.index(1));
        inside.store(passes, count);
        leave(inside, PassLoop::Passes, count);
    }

    const Module& module_;
    Function& function_;
    LoopPath path_;
    std::set<StorageId> reshaped_;
    StorageId left_;
    StorageId given_;
    Substitution renaming_;
    Value resumes_ = Value::None;
    /// The arrays and variables that code which runs only once has named so far, and the values that it has given.
    std::set<StorageId> used_once_;
    std::set<Value> computed_once_;
    std::set<analysis::Place> written_once_;
    /// Those that the loop can see.
    std::vector<StorageId> variables_;
    /// Each with its word.
    std::vector<std::pair<std::int64_t, Value>> saved_;
    PassLoop result_;
};

}  // namespace

std::optional<PassLoop> make_resumable(const Module& module, Function& function) {
    const LoopPath path = PassLoopSearch(module, function).best();
    if (path.empty()) return std::nullopt;
    return Resumption(module, function, path).run();
}

}  // namespace layc::passes
