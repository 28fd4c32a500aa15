#include "passes/lists/compaction.hpp"

#include <set>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes::lists {

using namespace ir;

namespace {

/// What the extents of an arena hold.
enum ArenaExtent { used_slots, slots_when_compacted, items_when_compacted };

enum class When {
    Now,
    /// It has grown by a quarter.
    Grown,
    /// It has doubled, in the midst of serial work that may well go on to push more.
    Doubled,
};

/// Smaller arenas are not worth it.
constexpr std::int64_t least_growth = 64;
/// A list that is being refilled keeps twice its items and this many slots.
constexpr std::int64_t kept_slots = 8;

class Compactor {
public:
    Compactor(Module& module, Builder& builder, const Arenas& arenas, const ListPlace& field, bool is_on_gpu)
        : module_(module),
          builder_(builder),
          arenas_(arenas),
          field_(field),
          layout_(arenas.layout(field)),
          arena_(arenas.arena(field.array, layout_)),
          is_on_gpu_(is_on_gpu) {
        extents_ = extents_of(builder, field.array);
        inner_extents_ = module.leaf(builder.function().storage(field.array), field.length).extents;
        lists_ = builder.index(product(inner_extents_));
        for (const Value extent : extents_) lists_ = builder.mul(lists_, extent);
    }

    void run(When when) {
        if (when == When::Now) return compact(false);
        const Value before = builder_.extent(arena_, slots_when_compacted);
        const Value growth = builder_.sub(builder_.extent(arena_, used_slots), before);
        Op& branch = builder_.when(builder_.less(allowance(before, when), growth), [&] { compact(true); });
        branch.cold = branch.synthetic = true;
    }

private:
    Value share_of(Value count, int shift) { return builder_.apply(Opcode::Shr, {count, builder_.index(shift)}); }

    Value allowance(Value slots, When when) {
        return builder_.add(share_of(builder_.add(slots, lists_), when == When::Grown ? 2 : 0),
                            builder_.index(least_growth));
    }

    void for_each_list(const std::function<void(const ListPlace&, Value items, Run)>& body) {
        for_each_index(builder_, extents_, is_on_gpu_, [&](const Values& element) {
            for_each_slot(builder_, inner_extents_, [&](const Values& inner) {
                const ListPlace list{field_.array, field_.length, joined(element, inner)};
                const Value beyond = builder_.sub(list_length(builder_, list), builder_.index(layout_.inline_slots));
                body(list, builder_.apply(Opcode::Max, {beyond, builder_.index(0)}), arenas_.load_run(builder_, list));
            });
        });
    }

    Value roomy_capacity(Value items, Run run) {
        return builder_.apply(Opcode::Min,
                              {run.capacity, builder_.add(builder_.add(items, items), builder_.index(kept_slots))});
    }

    StorageId zeroed_variable(const char* name) {
        const StorageId variable = builder_.declare(Scalar::I64, {}, name);
        builder_.store(variable, builder_.index(0));
        return variable;
    }

    void add(StorageId total, Value count) {
        if (!is_on_gpu_) return void(builder_.store(total, builder_.add(builder_.load(total), count)));
        builder_.update(Opcode::Add, total, 0, {}, count).code = Opcode::Accumulate;
    }

    void compact(bool leaves_room) {
        Function& function = builder_.function();
        const StorageId all_items = zeroed_variable("items");
        const StorageId all_roomy = zeroed_variable("slots");
        for_each_list([&](const ListPlace&, Value items, Run run) {
            add(all_items, items);
            add(all_roomy, roomy_capacity(items, run));
        });
        const Value live = builder_.load(all_items);
        const Value earlier = builder_.extent(arena_, items_when_compacted);
        const Value is_refilled = builder_.both(builder_.boolean(leaves_room),
                                                builder_.less_equal(live, builder_.add(earlier, share_of(earlier, 3))));
        const Value slots = builder_.select(is_refilled, builder_.load(all_roomy), live);

        // Nothing can fail once the first list has moved.
        StorageId next = StorageId::None;
        if (is_on_gpu_) {
            next = scratch_array(module_, function, function.storage(arena_).name, {Leaf{}});
            builder_.insert({.code = Opcode::Allocate, .operands = {builder_.index(1)}, .storage = next});
        } else {
            next = zeroed_variable("next");
        }
        Storage local = function.storage(arena_);
        local.kind = Storage::Kind::LocalArray;
        const StorageId fresh = function.new_storage(std::move(local));
        const Value room = leaves_room ? allowance(slots, When::Grown) : builder_.index(0);
        builder_.insert({.code = Opcode::Renew, .operands = {slots, room, live}, .storage = fresh, .other = arena_});
        for_each_list([&](const ListPlace& list, Value items, Run run) {
            const Value capacity = builder_.select(is_refilled, roomy_capacity(items, run), items);
            const Value start = is_on_gpu_ ? fetch_and_add(builder_, next, capacity) : builder_.load(next);
            if (!is_on_gpu_) add(next, capacity);
            copy_slots(builder_, arena_, run.start, fresh, start, items);
            arenas_.store_run(builder_, list, {start, capacity});
        });
        builder_.insert({.code = Opcode::Swap, .storage = arena_, .other = fresh});
        builder_.insert({.code = Opcode::Release, .storage = fresh});
    }

    Module& module_;
    Builder& builder_;
    const Arenas& arenas_;
    ListPlace field_;
    ListLayout layout_;
    StorageId arena_;
    bool is_on_gpu_;
    Values extents_;
    std::vector<std::int64_t> inner_extents_;
    Value lists_;
};

/// Finds the places for compactions.
class CompactionPlacer {
public:
    CompactionPlacer(Module& module, Function& function, const Arenas& arenas, bool is_on_gpu)
        : module_(module), function_(function), arenas_(arenas), is_on_gpu_(is_on_gpu) {}

    void run() {
        const bool is_accessor = function_.kind == Function::Kind::Accessor;
        const Fields rest = visit(function_.body);
        insert(function_.body, std::prev(function_.body.ops.end()), rest, is_accessor ? When::Doubled : When::Grown);
        rewrite(module_, function_, [&](Builder& builder, Op& op) -> std::optional<Values> {
            if (op.code != Opcode::Renew || !op.operands.empty()) return std::nullopt;
            for (const ListLayout& list : std::vector(arenas_.lists(op.storage))) {
                if (list.arena)
                    Compactor(module_, builder, arenas_, {op.storage, list.length}, is_on_gpu_).run(When::Now);
            }
            return Values{};
        });
    }

private:
    /// List fields with arenas, each with where it is lengthened.
    using Fields = std::map<analysis::Place, Location>;

    Fields grown_in(const Op& whole) const {
        Fields fields;
        const auto note = [&](const Op& op) {
            if (op.code == Opcode::Grow && arenas_.layout({op.storage, op.leaf}).arena)
                fields.try_emplace({op.storage, op.leaf}, op.location);
        };
        note(whole);
        walk_inside(whole, note);
        return fields;
    }

    /// Whether a serial loop can leave behind slots that no item needs. Without `counts_shortening`, ever more of them.
    static bool may_leak(const Op& loop, const Fields& fields, bool counts_shortening) {
        bool found = false;
        walk_inside(loop, [&](const Op& op) {
            for (const auto& [field, location] : fields) {
                const bool shortens = op.code == Opcode::Store && op.leaf == field.second && counts_shortening;
                found |=
                    op.storage == field.first && (shortens || op.code == Opcode::Resize || op.code == Opcode::Swap);
            }
        });
        return found;
    }

    /// An inner loop that replaces elements may run for too long to wait for the next round of the outer one.
    void guard_inner_loops(Op& loop) {
        std::vector<std::pair<Op*, Fields>> leaking;
        walk_inside(loop, [&](Op& inner) {
            if (inner.code != Opcode::For && inner.code != Opcode::Loop) return;
            if (Fields fields = grown_in(inner); may_leak(inner, fields, false))
                leaking.emplace_back(&inner, std::move(fields));
        });
        for (const auto& [inner, fields] : leaking)
            insert(inner->body(), inner->body().ops.begin(), fields, When::Doubled);
    }

    /// Returns the fields that are lengthened outside of the region's loops.
    Fields visit(Region& region) {
        Fields rest;
        const std::set<StorageId> bound_outside = bound_;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (op->code == Opcode::Bind) enter_bound(region, op);
            Fields fields = grown_in(*op);
            if (fields.empty()) continue;
            if (op->code != Opcode::For && op->code != Opcode::Loop) {
                for (Region& inner : op->regions) rest.merge(visit(inner));
                if (op->code == Opcode::Grow) rest.merge(fields);
                continue;
            }
            const analysis::Effects effects = analysis::effects_of(op->body());
            const bool drives_loops = !op->parallel && effects.has_parallel_loop;
            // On a GPU, a loop that resizes no array is worth more as a single launch.
            if (drives_loops || (!op->parallel && may_leak(*op, fields, !is_on_gpu_))) {
                if (!drives_loops) guard_inner_loops(*op);
                // At the start, where every way round the loop passes.
                insert(op->body(), op->body().ops.begin(), drives_loops ? visit(op->body()) : fields, When::Doubled);
            }
            // A `break` would jump past what follows the loop.
            op->code == Opcode::For&& effects.exits.empty() ? insert(region, next, fields, When::Grown)
                                                            : rest.merge(fields);
        }
        bound_ = bound_outside;
        return rest;
    }

    /// The end of its region is not sure to be reached, so what it leaves behind is looked at when it is next bound.
    void enter_bound(Region& region, Builder::Position bind) {
        if (arenas_.lists(bind->storage).empty()) return;
        bound_.insert(bind->storage);
        const std::vector<StorageId>& arenas = arenas_.arenas(bind->storage);
        const auto is_last_arena = [&](const Op& op) { return op.code == Opcode::Bind && op.storage == arenas.back(); };
        if (arenas.empty()) return;
        Fields fields;
        for (auto op = bind; op != region.ops.end(); ++op) fields.merge(grown_in(*op));
        std::erase_if(fields, [&](const auto& field) { return field.first.first != bind->storage; });
        insert(region, std::next(std::find_if(bind, region.ops.end(), is_last_arena)), fields, When::Doubled);
    }

    void insert(Region& region, Builder::Position before, const Fields& fields, When when) {
        Builder builder(module_, function_, region, before);
        for (const auto& [field, location] : fields) {
            if (function_.storage(field.first).kind == Storage::Kind::Bound && !bound_.contains(field.first)) continue;
            builder.location = location;
            Compactor(module_, builder, arenas_, {field.first, field.second}, is_on_gpu_).run(when);
        }
    }

    Module& module_;
    Function& function_;
    const Arenas& arenas_;
    bool is_on_gpu_;
    /// The Bound arrays that exist where the visit is.
    std::set<StorageId> bound_;
};

}  // namespace

void add_compactions(Module& module, Function& function, const Arenas& arenas, bool is_on_gpu) {
    CompactionPlacer(module, function, arenas, is_on_gpu).run();
}

}  // namespace layc::passes::lists
