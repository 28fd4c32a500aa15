#include "passes/lists/shared_pushes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/array_operations.hpp"

namespace layc::passes::lists {

using namespace ir;

namespace {

/// The pushes of one loop to one list field.
class PushLog {
public:
    PushLog(Module& module, Function& function, const ListLayout& layout, StorageId array)
        : module_(module),
          function_(function),
          layout_(layout),
          array_(array),
          length_(module.leaf(function.storage(array), layout.length)) {}

    void run(Region& region, Builder::Position loop, bool is_on_gpu) {
        walk_inside(*loop, [&](const Op& op) {
            if (is_own(op) && op.code == Opcode::Grow) sites_.push_back(op.location);
        });
        std::vector<Leaf> leaves;
        for (const int item : layout_.items) {
            Leaf& leaf = leaves.emplace_back(module_.leaf(function_.storage(array_), item));
            leaf.extents.erase(leaf.extents.begin(), leaf.extents.begin() + leaf.list->axis + 1);
        }
        leaves.push_back({"list", Scalar::I64});
        if (notes_sites()) leaves.push_back({"site", Scalar::I32});
        log_ = scratch_array(module_, function_, module_.place_name(function_.storage(array_), layout_.length), leaves);

        Builder before(module_, function_, region, loop);
        before.location = loop->location;
        empty(before, log_);
        extents_ = extents_of(before, array_);
        for (const std::int64_t extent : length_.extents) extents_.push_back(before.index(extent));
        redirect(loop->body());

        Builder after(module_, function_, region, std::next(loop));
        after.location = sites_.front();
        if (is_on_gpu) sort(after);
        Op& replay = after.for_range(after.index(0), after.extent(log_, 0), [&](Value entry) {
            is_on_gpu ? replay_run(after, entry) : replay_entry(after, entry);
        });
        replay.synthetic = true;
        replay.parallel = is_on_gpu;
    }

private:
    int key_leaf() const { return static_cast<int>(layout_.items.size()); }
    /// Only a full list has to say which push failed.
    bool notes_sites() const { return sites_.size() > 1 && length_.list->bound < max_list_length; }

    bool is_own(const Op& op) const {
        const auto list = op.storage == array_ ? list_of(module_, function_, op) : std::nullopt;
        return list && list->length == layout_.length;
    }

    static void empty(Builder& builder, StorageId array) {
        builder.insert({.code = Opcode::Resize, .operands = {builder.index(0)}, .storage = array});
    }

    void redirect(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            for (Region& inner : op->regions) redirect(inner);
            if (!is_own(*op)) continue;
            const Values list = list_of(module_, function_, *op)->indices;
            op->storage = log_;
            if (op->code == Opcode::Store) {
                op->operands.erase(op->operands.begin(), op->operands.begin() + std::ssize(list));
                op->leaf = static_cast<int>(std::ranges::find(layout_.items, op->leaf) - layout_.items.begin());
                continue;
            }
            *op = {.code = Opcode::Append, .results = op->results, .location = op->location, .storage = log_};
            Builder after(module_, function_, region, std::next(op));
            after.location = op->location;
            Value key = list[0];
            for (std::size_t axis = 1; axis < list.size(); ++axis)
                key = after.add(after.mul(key, extents_[axis]), list[axis]);
            after.store(log_, key_leaf(), op->results, key);
            if (notes_sites()) after.store(log_, key_leaf() + 1, op->results, after.integer(Scalar::I32, next_site_++));
        }
    }

    void replay_entry(Builder& builder, Value entry) const {
        ListPlace list{array_, layout_.length, extents_};
        Value key = builder.load(log_, key_leaf(), {entry});
        for (std::size_t axis = extents_.size(); --axis > 0;) {
            list.indices[axis] = builder.apply(Opcode::Rem, {key, extents_[axis]});
            key = builder.apply(Opcode::Div, {key, extents_[axis]});
        }
        list.indices[0] = key;
        for (std::int64_t site = 1; notes_sites() && site < std::ssize(sites_); ++site) {
            const Value is_other = builder.apply(
                Opcode::NotEqual, {builder.load(log_, key_leaf() + 1, {entry}), builder.integer(Scalar::I32, site)});
            const Value has_room = builder.less(list_length(builder, list), builder.index(length_.list->bound));
            builder.check(builder.either(is_other, has_room), full_list_text(builder, list)).location = sites_[site];
        }
        const Values item = joined(list.indices, {push_to_list(builder, list)});
        for (int leaf = 0; leaf < key_leaf(); ++leaf) {
            for_each_slot(builder, module_.leaf(function_.storage(log_), leaf).extents, [&](const Values& inner) {
                builder.store(array_, layout_.items[leaf], joined(item, inner),
                              builder.load(log_, leaf, joined({entry}, inner)));
            });
        }
    }

    /// The first entry for a list replays them all.
    void replay_run(Builder& builder, Value first) const {
        const auto key_at = [&](Value entry) { return builder.load(log_, key_leaf(), {entry}); };
        const Value key = key_at(first);
        const Value previous =
            key_at(builder.apply(Opcode::Max, {builder.sub(first, builder.index(1)), builder.index(0)}));
        const Value starts = builder.either(builder.equal(first, builder.index(0)), builder.less(previous, key));
        const auto replay_all = [&](Label done) {
            Op& loop = builder.for_range(first, builder.extent(log_, 0), [&](Value entry) {
                builder.when(builder.less(key, key_at(entry)), [&] { builder.leave(done); });
                replay_entry(builder, entry);
            });
            loop.synthetic = true;
            return Values{};
        };
        builder.when(starts, [&] { builder.scope({}, replay_all); });
    }

    /// By one bit of the list's number after another. Appending keeps the order within each half.
    void sort(Builder& builder) const {
        const StorageId sorted = function_.new_storage(function_.storage(log_));
        Value lists = builder.index(1);
        for (const Value extent : extents_) lists = builder.mul(lists, extent);
        const auto append_where = [&](Value bit, Value wanted) {
            for_each_index(builder, {builder.extent(log_, 0)}, true, [&](const Values& entry) {
                builder.when(builder.equal(builder.both(builder.load(log_, key_leaf(), entry), bit), wanted), [&] {
                    const Value place = builder.insert({.code = Opcode::Append, .storage = sorted}, Scalar::I64);
                    copy_element(builder, log_, log_, entry, [&](int leaf, Values at) {
                        const Value value = builder.load(log_, leaf, at);
                        at[0] = place;
                        builder.store(sorted, leaf, at, value);
                    });
                });
            });
        };
        builder.scope({}, [&](Label done) {
            builder.loop({builder.index(1)}, [&](const Values& bit) {
                builder.when(builder.less_equal(lists, bit[0]), [&] { builder.leave(done); });
                empty(builder, sorted);
                append_where(bit[0], builder.index(0));
                append_where(bit[0], bit[0]);
                builder.insert({.code = Opcode::Swap, .storage = log_, .other = sorted});
                return Values{builder.add(bit[0], bit[0])};
            });
            return Values{};
        });
    }

    Module& module_;
    Function& function_;
    ListLayout layout_;
    StorageId array_;
    Leaf length_;
    StorageId log_ = StorageId::None;
    /// The array's, and then those of the fixed arrays around the list.
    Values extents_;
    std::vector<Location> sites_;
    int next_site_ = 0;
};

/// A list that an outer loop owns and reads takes the pushes of inner loops one after another.
void keep_pushes_in_order(Op& loop) {
    walk_inside(loop, [](Op& inner) {
        walk_inside(inner, [&](const Op& op) { inner.parallel &= op.code != Opcode::Grow || !op.shared; });
    });
}

void defer_in(Module& module, Function& function, const Arenas& arenas, Region& region, bool is_on_gpu) {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto loop = next++;
        if (!loop->parallel) {
            for (Region& inner : loop->regions) defer_in(module, function, arenas, inner, is_on_gpu);
            continue;
        }
        struct Use {
            bool is_shared = false;
            bool is_only_pushed = true;
        };
        std::map<std::pair<StorageId, int>, Use> uses;
        walk_inside(*loop, [&](const Op& op) {
            const std::optional<ListPlace> list = list_of(module, function, op);
            if (!list) return;
            Use& use = uses[{list->array, list->length}];
            use.is_shared |= op.code == Opcode::Grow && op.shared;
            use.is_only_pushed &= is_part_of_push(module, function, op);
        });
        for (const auto& [place, use] : uses) {
            if (!use.is_shared || !use.is_only_pushed) continue;
            PushLog(module, function, arenas.layout({place.first, place.second}), place.first)
                .run(region, loop, is_on_gpu);
        }
        keep_pushes_in_order(*loop);
    }
}

}  // namespace

void defer_shared_pushes(Module& module, Function& function, const Arenas& arenas, bool is_on_gpu) {
    defer_in(module, function, arenas, function.body, is_on_gpu);
}

std::vector<std::string> full_list_text(const Builder& builder, const ListPlace& list) {
    const Storage& array = builder.function().storage(list.array);
    return {fmt::format("the list '{}' is full: its bound is {}", builder.module().place_name(array, list.length),
                        builder.module().leaf(array, list.length).list->bound)};
}

}  // namespace layc::passes::lists
