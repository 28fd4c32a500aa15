#include "passes/loops/spread_over_threads.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "ir/array_operations.hpp"
#include "ir/evaluate.hpp"
#include "passes/lower/descriptor.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr std::int64_t max_chunks = 256;
/// In simple instructions: enough to hide handing a chunk to a thread.
constexpr double min_chunk_cost = 16384;
/// Scalars of partial results that one variable may have, over all chunks.
constexpr std::int64_t max_partials = 1 << 20;
/// What clearing and merging one element of a spare costs.
constexpr double spare_element_cost = 8;

/// A storage that iterations share, and how.
struct Shared {
    /// The operation of each accumulated leaf. Empty if the array is pushed to.
    std::map<int, Opcode> combines;
    /// For a variable, its partial results by chunk; for an array, the spares.
    StorageId partials = StorageId::None;
    Value spares = Value::None;
};

class Spreader {
public:
    Spreader(const Module& module, Function& function, Region& outer, Builder::Position loop)
        : module_(module), function_(function), outer_(outer), loop_(loop), builder_(module, function, outer, loop) {
        builder_.location = loop->location;
    }

    void run() {
        find_shared();
        const Value first = loop_->operands[0];
        const Value begin = loop_->immediate == 0 ? first : builder_.both(first, builder_.index(-loop_->immediate));
        const Value end = loop_->operands[1];
        const Value trips = builder_.select(builder_.less(begin, end), builder_.sub(end, begin), builder_.index(0));
        const double cost = std::max(1.0, analysis::scalar_cost(function_, loop_->body())) / (loop_->lanes > 1 ? 4 : 1);
        const Value size = chunk_size(trips, cost);
        const Value chunks = divide_up(trips, size);
        const Value workers = worker_count(chunks, trips, cost);
        for (auto& [storage, shared] : shared_) prepare(storage, shared, workers);

        // Equal iterations are best dealt out in fixed runs, which then stay in their cores' caches.
        const bool is_ordered =
            !analysis::effects_of(loop_->body()).has_loop ||
            std::any_of(shared_.begin(), shared_.end(), [](auto& entry) { return entry.second.combines.empty(); });
        Op& spread = builder_.insert({.code = Opcode::Chunks,
                                      .operands = {chunks, workers},
                                      .regions = std::vector<Region>(1),
                                      .immediate = is_ordered ? 1 : 0});
        const Value chunk = function_.new_value(Scalar::I64, "chunk");
        const Value worker = function_.new_value(Scalar::I64, "worker");
        spread.body().arguments = {chunk, worker};
        function_.define(spread);
        for (auto& [storage, shared] : shared_) merge(storage, shared, chunks, workers);

        builder_.inside(spread.body(), [&] {
            std::map<StorageId, StorageId> privates;
            for (auto& [storage, shared] : shared_) privates[storage] = make_private(storage, shared, worker);
            const Value offset = builder_.mul(chunk, size);
            loop_->operands[0] = builder_.add(begin, offset);
            loop_->operands[1] =
                builder_.add(loop_->operands[0], builder_.apply(Opcode::Min, {size, builder_.sub(trips, offset)}));
            if (begin != first) loop_->operands[0] = builder_.apply(Opcode::Max, {loop_->operands[0], first});
            walk_inside(*loop_, [&](Op& op) {
                const auto shared = shared_.find(op.storage);
                if (shared == shared_.end()) return;
                const auto& combines = shared->second.combines;
                if (combines.empty() || (is_access(op.code) && combines.contains(op.leaf)))
                    op.storage = privates[op.storage];
            });
            spread.body().ops.splice(spread.body().ops.end(), outer_.ops, loop_);
            for (auto& [storage, shared] : shared_) {
                if (shared.partials == StorageId::None) continue;
                for_each_slot(builder_, extents_of_local(storage), [&, storage = storage](const Values& at) {
                    builder_.store(shared_[storage].partials, 0, joined({chunk}, at),
                                   builder_.load(privates[storage], 0, at));
                });
            }
            builder_.yield();
        });
    }

private:
    std::vector<std::int64_t> extents_of_local(StorageId local) const { return function_.storage(local).extents; }

    /// A leaf needs a private form if it is only accumulated into, and not plainly at this loop's own index.
    void find_shared() {
        struct Use {
            std::optional<Opcode> combine;
            bool is_only_accumulated = true;
            std::uint64_t own_axes = ~std::uint64_t{0};
        };
        std::map<analysis::Place, Use> uses;
        const std::set<StorageId> declared = analysis::effects_of(*loop_).declared;
        walk_inside(*loop_, [&](const Op& op) {
            if (op.code == Opcode::Append) shared_[op.storage];
            if (!is_access(op.code) || declared.contains(op.storage)) return;
            Use& use = uses[{op.storage, op.leaf}];
            use.is_only_accumulated &= op.code == Opcode::Accumulate && use.combine.value_or(op.combine) == op.combine;
            use.combine = op.combine;
            std::uint64_t own_axes = 0;
            for (const Value index : op.indices())
                own_axes = own_axes << 1 | (index == loop_->body().arguments[0] ? 1 : 0);
            use.own_axes &= own_axes;
        });
        for (const auto& [place, use] : uses) {
            if (use.is_only_accumulated && use.own_axes == 0)
                shared_[place.first].combines[place.second] = *use.combine;
        }
        for (const auto& [storage, shared] : shared_) {
            if (!function_.storage(storage).is_array()) variable_slots_ += product(function_.storage(storage).extents);
        }
    }

    std::int64_t chunk_limit() const {
        return std::clamp<std::int64_t>(max_partials / (variable_slots_ + 1), 1, max_chunks);
    }

    Value divide_up(Value count, Value size) {
        const Value rounded = builder_.add(count, builder_.add(size, builder_.index(-1)));
        const Value quotient =
            builder_.apply(Opcode::Div, {builder_.bitcast(rounded, Scalar::U64), builder_.bitcast(size, Scalar::U64)});
        return builder_.bitcast(quotient, Scalar::I64);
    }

    /// Whole vectors, and where iterations are light whole cache lines too.
    Value chunk_size(Value trips, double cost) {
        const double wanted_cost = std::max(min_chunk_cost, spare_element_cost * static_cast<double>(variable_slots_));
        const auto smallest = static_cast<std::int64_t>(std::ceil(wanted_cost / cost));
        const std::int64_t granule = std::max<std::int64_t>({loop_->lanes, loop_->immediate, smallest >= 64 ? 64 : 1});
        const Value even = divide_up(trips, builder_.index(chunk_limit()));
        const Value size = builder_.apply(Opcode::Max, {even, builder_.index(std::max<std::int64_t>(smallest, 1))});
        return builder_.both(builder_.add(size, builder_.index(granule - 1)), builder_.index(-granule));
    }

    /// Fewer where spares would cost more than the work that they take on.
    Value worker_count(Value chunks, Value trips, double cost) {
        const Value threads = builder_.insert(
            {.code = Opcode::Call, .immediate = static_cast<std::int64_t>(Routine::Workers)}, Scalar::I64);
        Value workers = builder_.apply(Opcode::Min, {threads, chunks});
        for (const auto& [storage, shared] : shared_) {
            if (!function_.storage(storage).is_array() || shared.combines.empty()) continue;
            double slots = 0;
            for (const auto& [leaf, combine] : shared.combines) {
                slots += static_cast<double>(module_.leaf(function_.storage(storage), leaf).slot_count());
            }
            Value worth = builder_.mul(builder_.convert(trips, Scalar::F64),
                                       builder_.real(Scalar::F64, cost / spare_element_cost / slots));
            for (const Value extent : extents_of(builder_, storage)) {
                worth = builder_.apply(Opcode::Div, {worth, builder_.convert(extent, Scalar::F64)});
            }
            const Value affordable =
                builder_.apply(Opcode::Max, {builder_.convert(worth, Scalar::I64), builder_.index(1)});
            workers = builder_.apply(Opcode::Min, {workers, affordable});
        }
        return workers;
    }

    Value spare_of(const Shared& shared, Value worker) {
        const Value bytes = builder_.mul(worker, builder_.index(descriptor::size * descriptor::spare_spacing));
        return builder_.apply(Opcode::Offset, {shared.spares, bytes});
    }

    StorageId bind(StorageId array, Value address) {
        Storage bound = function_.storage(array);
        bound.kind = Storage::Kind::Bound;
        const StorageId id = function_.new_storage(std::move(bound));
        builder_.insert({.code = Opcode::Bind, .operands = {address}, .storage = id});
        return id;
    }

    void for_each_spare(StorageId array, const Shared& shared, Value workers,
                        const std::function<void(StorageId)>& body) {
        builder_
            .for_range(builder_.index(1), workers, [&](Value worker) { body(bind(array, spare_of(shared, worker))); })
            .synthetic = true;
    }

    void for_each_scalar(StorageId array, int leaf, const std::function<void(const Values&)>& body) {
        for_each_index(builder_, extents_of(builder_, array), false, [&](const Values& element) {
            for_each_slot(builder_, module_.leaf(function_.storage(array), leaf).extents,
                          [&](const Values& inner) { body(joined(element, inner)); });
        });
    }

    void prepare(StorageId storage, Shared& shared, Value workers) {
        const Storage original = function_.storage(storage);
        if (!original.is_array()) {
            std::vector<std::int64_t> extents = original.extents;
            extents.insert(extents.begin(), chunk_limit());
            shared.partials = builder_.declare(original.type, extents, original.name + ".partials");
            return;
        }
        shared.spares = builder_.insert({.code = Opcode::Spares}, Scalar::Pointer);
        if (shared.combines.empty()) return;
        for_each_spare(storage, shared, workers, [&](StorageId spare) {
            builder_.insert({.code = Opcode::Allocate, .operands = extents_of(builder_, storage), .storage = spare});
            for (const auto& entry : shared.combines) {
                const Scalar scalar = module_.scalar(original, entry.first);
                const Bits neutral = neutral_element(entry.second, scalar);
                if (neutral == 0) continue;
                for_each_scalar(spare, entry.first, [&](const Values& at) {
                    builder_.store(spare, entry.first, at, builder_.constant(scalar, neutral));
                });
            }
        });
    }

    StorageId make_private(StorageId storage, const Shared& shared, Value worker) {
        const Storage original = function_.storage(storage);
        if (original.is_array()) {
            const Value own = builder_.insert({.code = Opcode::Descriptor, .storage = storage}, Scalar::Pointer);
            return bind(storage,
                        builder_.select(builder_.equal(worker, builder_.index(0)), own, spare_of(shared, worker)));
        }
        const StorageId local = builder_.declare(original.type, original.extents, original.name);
        const Value neutral =
            builder_.constant(original.type, neutral_element(shared.combines.at(0), original.type.scalar));
        for_each_slot(builder_, original.extents, [&](const Values& at) { builder_.store(local, 0, at, neutral); });
        return local;
    }

    void accumulate(Opcode combine, StorageId storage, int leaf, const Values& at, Value value) {
        builder_.update(combine, storage, leaf, at, value).code = Opcode::Accumulate;
    }

    void merge(StorageId storage, const Shared& shared, Value chunks, Value workers) {
        if (shared.partials != StorageId::None) {
            const auto add_chunk = [&](Value chunk) {
                for_each_slot(builder_, extents_of_local(storage), [&](const Values& at) {
                    accumulate(shared.combines.at(0), storage, 0, at,
                               builder_.load(shared.partials, 0, joined({chunk}, at)));
                });
            };
            builder_.for_range(builder_.index(0), chunks, add_chunk).synthetic = true;
            return;
        }
        for_each_spare(storage, shared, workers, [&](StorageId spare) {
            if (shared.combines.empty()) append_all(spare, storage);
            for (const auto& entry : shared.combines) {
                for_each_scalar(spare, entry.first, [&](const Values& at) {
                    accumulate(entry.second, storage, entry.first, at, builder_.load(spare, entry.first, at));
                });
            }
            builder_.insert({.code = Opcode::Release, .storage = spare});
        });
    }

    void append_all(StorageId from, StorageId to) {
        const Value before = builder_.extent(to, 0);
        builder_.insert(
            {.code = Opcode::Resize, .operands = {builder_.add(before, builder_.extent(from, 0))}, .storage = to});
        const auto leaves = static_cast<int>(module_.array_types[function_.storage(to).array_type].leaves.size());
        for_each_index(builder_, extents_of(builder_, from), false, [&](const Values& element) {
            for (int leaf = 0; leaf < leaves; ++leaf) {
                for_each_slot(builder_, module_.leaf(function_.storage(to), leaf).extents, [&](const Values& inner) {
                    const Value value = builder_.load(from, leaf, joined(element, inner));
                    builder_.store(to, leaf, joined({builder_.add(before, element[0])}, inner), value);
                });
            }
        });
    }

    const Module& module_;
    Function& function_;
    Region& outer_;
    Builder::Position loop_;
    Builder builder_;
    std::map<StorageId, Shared> shared_;
    std::int64_t variable_slots_ = 0;
};

void spread_in(const Module& module, Function& function, Region& region) {
    for (auto next = region.ops.begin(); next != region.ops.end();) {
        const auto op = next++;
        if (op->code == Opcode::For && op->cold) continue;
        if (op->parallel) {
            // A loop that carries values lay inside a parallel one, which has since become serial.
            if (op->results.empty()) Spreader(module, function, region, op).run();
            continue;
        }
        for (Region& inner : op->regions) spread_in(module, function, inner);
    }
}

}  // namespace

void spread_over_threads(const Module& module, Function& function) { spread_in(module, function, function.body); }

}  // namespace layc::passes
