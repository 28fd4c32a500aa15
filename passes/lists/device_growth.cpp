#include "passes/lists/device_growth.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "ir/array_operations.hpp"

namespace layc::passes::lists {

using namespace ir;

namespace {

constexpr std::int64_t least_room = 1024;
/// Iterations that gave up would have taken more, so the next try has this many times what was asked for.
constexpr std::int64_t room_factor = 4;
/// What the start of a run has bits for.
constexpr std::int64_t most_slots = (std::int64_t{1} << 33) - 1;

bool contains(const Op& whole, Opcode code) {
    bool found = whole.code == code;
    walk_inside(whole, [&](const Op& op) { found |= op.code == code; });
    return found;
}

void resize_arena(Builder& builder, StorageId arena, Value length) {
    builder.check(builder.less_equal(length, builder.index(most_slots)),
                  out_of_memory_text(builder.function().storage(arena).name));
    builder.insert({.code = Opcode::Resize, .operands = {length}, .storage = arena});
}

/// Runs one operation until it has had room enough.
class Retrier {
public:
    /// The work has been taken out of its region, and goes back where the builder is.
    Retrier(Module& module, Builder& host, const Arenas& arenas, Region& work)
        : module_(module), function_(host.function()), arenas_(arenas), host_(host), work_(work) {}

    void run() {
        Op& op = work_.ops.front();
        walk_inside(op, [&](const Op& inner) {
            if (inner.code == Opcode::Take) supplies_[inner.storage];
            if (inner.code == Opcode::Append) lengths_[inner.storage];
        });
        save(analysis::effects_of(op));
        Values rooms;
        for (auto& [arena, supply] : supplies_) {
            supply.used = host_.extent(arena, 0);
            const Value capacity = host_.insert({.code = Opcode::Capacity, .storage = arena}, Scalar::I64);
            rooms.push_back(host_.apply(Opcode::Max, {host_.sub(capacity, supply.used), host_.index(least_room)}));
            supply.counter = scratch_array(module_, function_, function_.storage(arena).name, {Leaf{}});
        }
        const Values results = op.results;
        for (Value& result : op.results) {
            types_.push_back(function_.type(result));
            result = function_.new_value(types_.back());
        }
        function_.define(op);
        Op& scope = host_.scope(types_, [&](Label done) {
            host_.loop(rooms, [&](const Values& tried) { return attempt(tried, done); });
            return zeros();
        });
        scope.results = results;
        function_.define(scope);
    }

private:
    struct Supply {
        Value used = Value::None;
        Value room = Value::None;
        StorageId counter = StorageId::None;
    };

    struct Copy {
        analysis::Place place;
        StorageId storage;
        Values extents;
    };

    Values zeros() {
        Values values;
        for (const Type type : types_) values.push_back(host_.constant(type, 0));
        return values;
    }

    /// A place that is only stored to needs no copy: the next try stores all that this one did.
    void save(const analysis::Effects& effects) {
        for (auto& [array, length] : lengths_) length = host_.extent(array, 0);
        for (const analysis::Place& place : effects.written) {
            if (!effects.read.contains(place) || effects.declared.contains(place.first)) continue;
            const Storage storage = function_.storage(place.first);
            Copy& copy = copies_.emplace_back(Copy{place});
            if (storage.is_array()) {
                copy.storage = scratch_array(module_, function_, storage.name, {module_.leaf(storage, place.second)},
                                             module_.rank(storage));
                copy.extents = extents_of(host_, place.first);
                host_.insert({.code = Opcode::Allocate, .operands = copy.extents, .storage = copy.storage});
            } else {
                copy.storage = host_.declare(storage.type, storage.extents, storage.name);
            }
            transfer(place, {copy.storage, 0}, copy.extents);
        }
    }

    void transfer(analysis::Place from, analysis::Place to, const Values& extents) {
        for_each_index(host_, extents, true, [&](const Values& element) {
            for_each_slot(host_, module_.leaf(function_.storage(from.first), from.second).extents,
                          [&](const Values& inner) {
                              const Values at = joined(element, inner);
                              host_.store(to.first, to.second, at, host_.load(from.first, from.second, at));
                          });
        });
    }

    /// Returns the rooms for the next one.
    Values attempt(const Values& rooms, Label done) {
        auto room = rooms.begin();
        for (auto& [arena, supply] : supplies_) {
            supply.room = *room++;
            // If a run error ends the loop, the arena still covers what it has taken.
            resize_arena(host_, arena, host_.add(supply.used, supply.room));
            host_.insert({.code = Opcode::Allocate, .operands = {host_.index(1)}, .storage = supply.counter});
        }
        Op& op = work_.ops.front();
        const Op& scope = host_.scope(types_, [&](Label label) {
            take_from_room(op, label, op.parallel);
            host_.region().ops.splice(host_.region().ops.end(), work_.ops);
            return op.results;
        });

        Values taken;
        Values next;
        Value fits = host_.boolean(true);
        for (const auto& [arena, supply] : supplies_) {
            taken.push_back(host_.load(supply.counter, 0, {host_.index(0)}));
            const Value is_enough = host_.less_equal(taken.back(), supply.room);
            fits = host_.both(fits, is_enough);
            next.push_back(host_.select(is_enough, supply.room, host_.mul(taken.back(), host_.index(room_factor))));
        }
        host_.when(fits, [&] {
            auto count = taken.begin();
            for (const auto& [arena, supply] : supplies_) resize_arena(host_, arena, host_.add(supply.used, *count++));
            for (const Copy& copy : copies_) {
                if (!copy.extents.empty()) host_.insert({.code = Opcode::Release, .storage = copy.storage});
            }
            host_.leave(done, scope.results);
        });
        for (const Copy& copy : copies_) transfer({copy.storage, 0}, copy.place, copy.extents);
        for (const auto& [array, length] : lengths_) {
            arenas_.empty_from(host_, array, length, true);
            host_.insert({.code = Opcode::Resize, .operands = {length}, .storage = array});
        }
        return next;
    }

    /// Nothing that follows a failed Take may run in its iteration, or it could raise an error that the program has
    /// not. So an inner loop stays parallel only if it `is_last` in the parallel one around it.
    void take_from_room(Op& op, Label give_up, bool is_last) {
        if (!contains(op, Opcode::Take)) return;
        op.parallel &= is_last;
        if (op.parallel) {
            Region body;
            body.ops.swap(op.body().ops);
            Builder inside(module_, function_, op.body());
            inside.scope({}, [&](Label label) {
                give_up = label;
                inside.region().ops.swap(body.ops);
                return Values{};
            });
            inside.yield();
            return take_in_region(op.body().ops.front().body(), give_up, true);
        }
        for (Region& inner : op.regions)
            take_in_region(inner, give_up, is_last && op.code != Opcode::For && op.code != Opcode::Loop);
    }

    void take_in_region(Region& region, Label give_up, bool is_last) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (op->code != Opcode::Take) {
                take_from_room(*op, give_up,
                               is_last && std::next(op) != region.ops.end() && std::next(op)->code == Opcode::Yield);
                continue;
            }
            const Supply& supply = supplies_.at(op->storage);
            Builder device(module_, function_, region, op);
            device.location = op->location;
            const Value first = fetch_and_add(device, supply.counter, op->operands[0]);
            Op& branch = device.when(device.less(supply.room, device.add(first, op->operands[0])), [&] {
                Values values;
                for (const Type type : types_) values.push_back(device.constant(type, 0));
                device.leave(give_up, values);
            });
            branch.cold = true;
            replace_with(*op, device.add(supply.used, first));
        }
    }

    Module& module_;
    Function& function_;
    const Arenas& arenas_;
    Builder& host_;
    Region& work_;
    /// Of the work's results. A parallel loop has none.
    std::vector<Type> types_;
    std::map<StorageId, Supply> supplies_;
    /// Of the arrays that it appends to.
    std::map<StorageId, Value> lengths_;
    std::vector<Copy> copies_;
};

/// Whether one thread of the GPU can run all of a serial loop.
bool is_one_launch(const Op& op) {
    bool is_looping = false;
    bool needs_host = false;
    const auto note = [&](const Op& each) {
        is_looping |= (each.code == Opcode::For || each.code == Opcode::Loop) && contains(each, Opcode::Take);
        needs_host |= each.parallel || each.code == Opcode::Print ||
                      (info(each.code).effect == Effect::Reshapes && each.code != Opcode::Take);
    };
    note(op);
    walk_inside(op, note);
    return is_looping && !needs_host && op.code != Opcode::Loop && analysis::effects_of(op).exits.empty();
}

/// Where the host `steps` through a serial loop, copying whole arrays in each round would cost more than it saves.
void grow_in(Module& module, Function& function, const Arenas& arenas, Region& region, bool steps) {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        if (!contains(*op, Opcode::Take)) continue;
        Builder host(module, function, region, op->code == Opcode::Take ? op : next);
        host.location = op->location;
        if (op->code == Opcode::Take) {
            const Value start = host.extent(op->storage, 0);
            resize_arena(host, op->storage, host.add(start, op->operands[0]));
            replace_with(*op, start);
        } else if (op->parallel || (!steps && is_one_launch(*op))) {
            Region work;
            work.ops.splice(work.ops.end(), region.ops, op);
            Retrier(module, host, arenas, work).run();
        } else {
            const bool is_loop = op->code == Opcode::For || op->code == Opcode::Loop;
            bool drives_loops = false;
            walk_inside(*op, [&](const Op& inner) { drives_loops |= inner.parallel && !inner.synthetic; });
            for (Region& inner : op->regions)
                grow_in(module, function, arenas, inner, steps || (is_loop && !drives_loops));
        }
    }
}

}  // namespace

void grow_from_host(Module& module, Function& function, const Arenas& arenas) {
    grow_in(module, function, arenas, function.body, false);
}

}  // namespace layc::passes::lists
