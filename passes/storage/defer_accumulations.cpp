#include "passes/storage/defer_accumulations.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "ir/evaluate.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

/// The accumulations into one leaf within one loop.
struct Deferral {
    std::vector<Op*> ops;
    bool is_only_accumulated = true;
};

class Deferrer {
public:
    Deferrer(Module& module, Function& function) : module_(module), function_(function) {}

    void visit(Region& region) {
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const Position op = next++;
            const bool is_outermost = op->parallel && outermost_ == nullptr;
            if (is_outermost) outermost_ = &region, outermost_loop_ = op;
            const bool is_parallel = op->parallel;
            if (is_parallel) defer_in(region, op), enclosing_.push_back(&*op);
            for (Region& inner : op->regions) visit(inner);
            if (is_parallel) enclosing_.pop_back();
            if (is_outermost) outermost_ = nullptr;
        }
    }

private:
    bool needs_totals(const Op& op) const {
        const Storage& storage = function_.storage(op.storage);
        if (!storage.is_array() || module_.array_types[storage.array_type].is_twin) return false;
        if (stores_can_show(module_, storage, op.leaf)) return true;
        const Layout& layout = module_.array_types[storage.array_type].layout;
        const auto cells = std::ranges::equal_range(layout.plan.cells, op.leaf, {}, &Cell::leaf);
        return std::ranges::any_of(cells, [&](const Cell& cell) {
            return cell.slot || cell.key_bits != 0 || cell.encoding->kind != Encoding::Kind::Plain ||
                   layout.placements[&cell - layout.plan.cells.data()].is_bit_field;
        });
    }

    void defer_in(Region& region, Position loop) {
        std::map<analysis::Place, Deferral> deferrals;
        std::unordered_set<Value> inside;
        inside.insert(loop->body().arguments.begin(), loop->body().arguments.end());
        walk_inside(*loop, [&](Op& op) {
            inside.insert(op.results.begin(), op.results.end());
            for (const Region& inner : op.regions) inside.insert(inner.arguments.begin(), inner.arguments.end());
            if (!is_access(op.code) || !needs_totals(op)) return;
            Deferral& deferral = deferrals[{op.storage, op.leaf}];
            deferral.ops.push_back(&op);
            deferral.is_only_accumulated &= op.code == Opcode::Accumulate && op.combine == deferral.ops[0]->combine;
        });
        for (const auto& [place, deferral] : deferrals) {
            if (!deferral.is_only_accumulated) continue;
            // An index that all of them share, and that is known before the loop, narrows what has to be stored.
            Values fixed(deferral.ops[0]->indices().begin(), deferral.ops[0]->indices().end());
            for (const Op* op : deferral.ops) {
                for (std::size_t axis = 0; axis < fixed.size(); ++axis) {
                    if (op->indices()[axis] != fixed[axis] || inside.contains(fixed[axis])) fixed[axis] = Value::None;
                }
            }
            defer(region, loop, deferral.ops, fixed);
        }
    }

    void defer(Region& region, Position loop, const std::vector<Op*>& ops, const Values& fixed) {
        const Op first = *ops[0];
        const Leaf leaf = module_.leaf(function_.storage(first.storage), first.leaf);
        const auto rank = static_cast<std::size_t>(module_.rank(function_.storage(first.storage)));
        const bool is_one_element = std::ranges::count(std::span(fixed).first(rank), Value::None) == 0;
        // Iterations around this loop share its totals, so each needs a part of its own.
        for (Op* outer : enclosing_)
            outer->parallel &= is_one_element || std::ranges::count(fixed, outer->body().arguments[0]) > 0;
        const std::size_t skipped = is_one_element ? rank : 0;
        const Bits neutral = neutral_element(first.combine, leaf.scalar);

        Builder before(module_, function_, region, loop);
        before.location = first.location;
        const StorageId totals =
            is_one_element ? before.declare(leaf.scalar, leaf.extents, leaf.path) : new_totals(first, leaf);
        const auto in_totals = [&](const Values& at) {
            return Values(at.begin() + static_cast<std::ptrdiff_t>(skipped), at.end());
        };
        const bool is_outermost = enclosing_.empty();
        for_each_place(before, first, fixed, is_outermost, [&](const Values& at) {
            before.store(totals, 0, in_totals(at), before.constant(leaf.scalar, neutral));
        });
        for (Op* op : ops) {
            op->operands = in_totals(op->operands);
            op->storage = totals;
            op->leaf = 0;
        }

        Builder after(module_, function_, region, std::next(loop));
        after.location = first.location;
        for_each_place(after, first, fixed, is_outermost, [&](const Values& at) {
            const Value total = after.load(totals, 0, in_totals(at));
            const Scalar word = leaf.scalar == Scalar::Bool ? Scalar::Bool : integer_of(bit_size(leaf.scalar), false);
            const Value changed =
                after.apply(Opcode::NotEqual, {after.bitcast(total, word), after.constant(word, wrap(word, neutral))});
            after.when(changed, [&] {
                const Value value = after.apply(first.combine, {after.load(first.storage, first.leaf, at), total});
                check_limits(after, first.storage, first.leaf, value);
                after.store(first.storage, first.leaf, at, value);
            });
        });
    }

    /// Allocated outside every parallel loop.
    StorageId new_totals(const Op& access, const Leaf& leaf) {
        Storage totals = function_.storage(access.storage);
        totals.kind = Storage::Kind::LocalArray;
        totals.array_type = module_.unnamed_array_type({leaf.scalar, std::nullopt, leaf.extents}, module_.rank(totals),
                                                       {Arrangement::Kind::Aos});
        const StorageId id = function_.new_storage(std::move(totals));
        Builder builder(module_, function_, *outermost_, outermost_loop_);
        builder.location = access.location;
        builder.insert({.code = Opcode::Allocate, .operands = extents_of(builder, access.storage), .storage = id});
        return id;
    }

    /// A fixed index may be out of range, since the loop need not have used it.
    void for_each_place(Builder& builder, const Op& access, const Values& fixed, bool is_parallel,
                        const std::function<void(const Values&)>& body) const {
        Values extents = extents_of(builder, access.storage);
        for (const std::int64_t extent : module_.leaf(function_.storage(access.storage), access.leaf).extents) {
            extents.push_back(builder.index(extent));
        }
        Value is_inside = builder.boolean(true);
        Values free_extents;
        for (std::size_t axis = 0; axis < fixed.size(); ++axis) {
            if (fixed[axis] == Value::None) {
                free_extents.push_back(extents[axis]);
            } else {
                const Value is_in_axis = builder.both(builder.less_equal(builder.index(0), fixed[axis]),
                                                      builder.less(fixed[axis], extents[axis]));
                is_inside = builder.both(is_inside, is_in_axis);
            }
        }
        builder.when(is_inside, [&] {
            for_each_index(builder, free_extents, is_parallel, [&](const Values& free) {
                Values at = fixed;
                auto next = free.begin();
                for (Value& index : at) index = index == Value::None ? *next++ : index;
                body(at);
            });
        });
    }

    Module& module_;
    Function& function_;
    Region* outermost_ = nullptr;
    Position outermost_loop_;
    std::vector<Op*> enclosing_;
};

}  // namespace

void defer_accumulations(Module& module, Function& function) { Deferrer(module, function).visit(function.body); }

}  // namespace layc::passes
