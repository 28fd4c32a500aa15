#include "passes/lists/items.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "passes/lists/shared_pushes.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes::lists {

using namespace ir;

namespace {

/// What the immediate of an access to an item says is known of its slot.
enum Side : std::int64_t { either_side, in_element, in_arena };

/// In operations. Larger loops are not copied.
constexpr int max_split_size = 400;
/// The run that a first push takes.
constexpr std::int64_t first_capacity = 4;
/// Guesses for where no profile tells: of a bound or of the inline slots, and for a list with neither.
constexpr float typical_share = 0.75F;
constexpr float typical_unbounded_length = 8;
/// Inline slots are meant to hold most lists.
constexpr float spilling_share = 0.05F;

class ItemLowering {
public:
    ItemLowering(const Module& module, Function& function, const Arenas& arenas)
        : module_(module), function_(function), arenas_(arenas) {}

    void run() {
        rewrite(module_, function_,
                [&](Builder& builder, Op& op) { return op.code == Opcode::For ? split(builder, op) : std::nullopt; });
        rewrite(module_, function_, [&](Builder& builder, Op& op) -> std::optional<Values> {
            const std::optional<ListPlace> list = list_of(module_, function_, op);
            if (op.code == Opcode::Grow) return Values{grow(builder, op, *list)};
            if (list && op.leaf == list->length && op.code == Opcode::Store) clear_fresh_run(builder, *list);
            if (!list || op.leaf == list->length) return std::nullopt;
            return access_item(builder, op, *list);
        });
    }

private:
    /// The accesses to items in the slot that the loop counts.
    std::vector<std::pair<Op*, ListPlace>> accesses_along(Op& loop) const {
        std::vector<std::pair<Op*, ListPlace>> found;
        walk_inside(loop, [&](Op& op) {
            const std::optional<ListPlace> list = list_of(module_, function_, op);
            if (list && op.leaf != list->length && op.operands[list->indices.size()] == loop.body().arguments[0])
                found.emplace_back(&op, *list);
        });
        return found;
    }

    bool is_length_of(Value value, const ListPlace& list) const {
        const Op* widening = function_.defined_by(value, Opcode::Convert);
        const Op* load = widening != nullptr ? function_.defined_by(widening->operands[0], Opcode::Load) : nullptr;
        return load != nullptr && load->storage == list.array && load->leaf == list.length &&
               load->operands == list.indices;
    }

    std::optional<Values> split(Builder& builder, Op& loop) const {
        auto accesses = accesses_along(loop);
        if (accesses.empty()) return std::nullopt;
        const auto layout_of = [&](const auto& access) -> const ListLayout& { return arenas_.layout(access.second); };
        for (const auto& access : accesses) {
            if (is_length_of(loop.operands[1], access.second))
                access.first->padded_slots = layout_of(access).inline_slots;
        }
        const auto mixed = std::ranges::find_if(accesses, [&](const auto& access) {
            return layout_of(access).arena && layout_of(access).inline_slots > 0;
        });
        if (mixed == accesses.end() || analysis::effects_of(loop).size > max_split_size) {
            if (!loop.trips) loop.trips = typical_length(accesses[0].second);
            return std::nullopt;
        }
        const std::int64_t count = layout_of(*mixed).inline_slots;
        const Value boundary = builder.index(count);
        const Value begin = loop.operands[0];
        const Value end = loop.operands[1];
        const auto copy_for = [&](Side side, Value first, Value last, const Values& carried) -> Op& {
            for (const auto& access : accesses) {
                if (layout_of(access).inline_slots == count) access.first->immediate = side;
            }
            loop.operands = joined({first, last}, carried);
            ValueMap unchanged;
            return builder.clone(loop, unchanged);
        };
        Op& near = copy_for(in_element, begin, builder.apply(Opcode::Min, {end, boundary}),
                            {loop.operands.begin() + 2, loop.operands.end()});
        const auto slots = static_cast<float>(count);
        near.trips = std::min(loop.trips.value_or(slots * typical_share), slots);
        std::vector<Type> types;
        for (const Value result : near.results) types.push_back(builder.type(result));
        const auto far = [&] {
            Op& rest = copy_for(in_arena, builder.apply(Opcode::Max, {begin, boundary}), end, near.results);
            rest.synthetic = true;
            rest.trips = std::max(loop.trips.value_or(0) - slots, slots * typical_share);
            return rest.results;
        };
        Op& branch = builder.branch(builder.less(boundary, end), types, far, [&] { return near.results; });
        branch.synthetic = branch.by_lane = true;
        branch.pass_rate = loop.trips.value_or(0) > slots ? 1 : spilling_share;
        return branch.results;
    }

    float typical_length(const ListPlace& list) const {
        const std::int64_t bound = module_.leaf(function_.storage(list.array), list.length).list->bound;
        return bound == max_list_length ? typical_unbounded_length : static_cast<float>(bound) * typical_share;
    }

    /// The element is being appended, so it must only be stored to: it may not be in its array yet.
    bool is_fresh(const ListPlace& list) const {
        return function_.defined_by(list.indices[0], Opcode::Append) != nullptr;
    }

    /// A GPU may put the element together in memory that is not zero.
    void clear_fresh_run(Builder& builder, const ListPlace& list) const {
        if (is_fresh(list) && arenas_.layout(list).arena)
            arenas_.store_run(builder, list, {builder.index(0), builder.index(0)});
    }

    Values access_item(Builder& builder, const Op& op, const ListPlace& list) {
        const ListLayout& layout = arenas_.layout(list);
        const auto slot = op.operands.begin() + std::ssize(list.indices);
        const auto insert = [&](StorageId storage, int leaf, Values operands) {
            Op access{.code = op.code, .operands = std::move(operands), .storage = storage, .leaf = leaf};
            if (storage == op.storage) access.padded_slots = op.padded_slots;
            const Scalar code = module_.scalar(function_.storage(storage), leaf);
            if (op.code == Opcode::Address) return Values{builder.insert(std::move(access), Scalar::Pointer)};
            if (op.code == Opcode::Load)
                return Values{
                    builder.convert(builder.insert(std::move(access), code), builder.type(op.result()).scalar)};
            access.operands.back() = builder.convert(access.stored(), code);
            return builder.insert(std::move(access)), Values{};
        };
        const auto near = [&] { return insert(op.storage, op.leaf, op.operands); };
        const auto far = [&] {
            const Value start = is_fresh(list) ? builder.load(fresh_starts_.at({list.indices[0], list.length}))
                                               : arenas_.load_run(builder, list).start;
            const Value index = builder.add(builder.sub(start, builder.index(layout.inline_slots)), *slot);
            const auto leaf = std::ranges::find(layout.items, op.leaf) - layout.items.begin();
            return insert(arenas_.arena(list.array, layout), static_cast<int>(leaf),
                          joined({index}, {slot + 1, op.operands.end()}));
        };
        if (!layout.arena || op.immediate == in_element) return near();
        if (layout.inline_slots == 0 || op.immediate == in_arena) return far();
        std::vector<Type> types;
        for (const Value result : op.results) types.push_back(builder.type(result));
        Op& branch = builder.branch(builder.less_equal(builder.index(layout.inline_slots), *slot), types, far, near);
        branch.synthetic = branch.by_lane = true;
        branch.pass_rate = spilling_share;
        return branch.results;
    }

    Value grow(Builder& builder, const Op& op, const ListPlace& list) {
        const ListLayout& layout = arenas_.layout(list);
        const Leaf length = module_.leaf(function_.storage(list.array), list.length);
        const Value before = is_fresh(list) ? builder.index(0) : list_length(builder, list);
        const Value after = builder.add(before, op.stored());
        const bool is_push = op.immediate == 1;
        if (is_push)
            builder.check(builder.less(before, builder.index(length.list->bound)), full_list_text(builder, list));
        if (layout.arena) {
            if (is_fresh(list)) {
                const StorageId start = fresh_starts_[{list.indices[0], list.length}] =
                    builder.declare(Scalar::I64, {}, "start");
                builder.store(start, builder.index(0));
            }
            const Value inline_slots = builder.index(layout.inline_slots);
            Op& branch = builder.when(builder.less(inline_slots, after), [&] {
                make_room(builder, list, builder.sub(before, inline_slots), builder.sub(after, inline_slots),
                          is_push ? first_capacity : 0);
            });
            branch.synthetic = branch.by_lane = true;
            branch.pass_rate = layout.inline_slots == 0 ? 1 : spilling_share;
        }
        builder.store(list.array, list.length, list.indices, builder.convert(after, length.scalar));
        return before;
    }

    /// For `needed` items in the arena, of which it has `held` so far.
    void make_room(Builder& builder, const ListPlace& list, Value held, Value needed, std::int64_t least) const {
        const ListLayout& layout = arenas_.layout(list);
        const StorageId arena = arenas_.arena(list.array, layout);
        const Run run = is_fresh(list) ? Run{builder.index(0), builder.index(0)} : arenas_.load_run(builder, list);
        Op& branch = builder.when(builder.less(run.capacity, needed), [&] {
            const std::int64_t most =
                module_.leaf(function_.storage(list.array), list.length).list->bound - layout.inline_slots;
            const Value doubled =
                builder.apply(Opcode::Max, {builder.add(run.capacity, run.capacity), builder.index(least)});
            const Value capacity =
                builder.apply(Opcode::Max, {builder.apply(Opcode::Min, {doubled, builder.index(most)}), needed});
            const Value start = builder.insert(
                {.code = Opcode::Take, .operands = {capacity, run.start, run.capacity}, .storage = arena}, Scalar::I64);
            if (is_fresh(list)) {
                builder.store(fresh_starts_.at({list.indices[0], list.length}), start);
            } else {
                copy_slots(builder, arena, run.start, arena, start,
                           builder.select(builder.equal(start, run.start), builder.index(0), held));
            }
            arenas_.store_run(builder, list, {start, capacity});
        });
        branch.cold = branch.synthetic = true;
    }

    const Module& module_;
    Function& function_;
    const Arenas& arenas_;
    /// By the index of a fresh element and the list's length: a variable with the start of its run.
    std::map<std::pair<Value, int>, StorageId> fresh_starts_;
};

}  // namespace

void lower_items(const Module& module, Function& function, const Arenas& arenas) {
    ItemLowering(module, function, arenas).run();
}

}  // namespace layc::passes::lists
