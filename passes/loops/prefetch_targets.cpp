#include "passes/loops/prefetch_targets.hpp"

#include <algorithm>
#include <map>

#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "ir/array_operations.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Iterations between the prefetch of an element and the load that needs it.
constexpr std::int64_t lead = 8;
constexpr int max_hops = 3;
constexpr int max_index_size = 16;
constexpr std::size_t max_targets = 6;

class TargetPrefetcher {
public:
    TargetPrefetcher(const Module& module, Function& function, Op& loop, analysis::Effects around)
        : module_(module), function_(function), loop_(loop), around_(std::move(around)) {
        walk_inside(loop, [&](const Op& op) { inside_.insert(&op); });
    }

    bool run(std::int64_t cache_bytes) {
        bool has_varying_loop = false;
        walk_inside(loop_, [&](const Op& op) {
            has_varying_loop |=
                op.code == Opcode::Loop || (op.code == Opcode::For && !op.cold && is_inside(op.operands[1]));
            if (is_access(op.code) && is_plain_array(op)) add_target(op);
        });
        if (!has_varying_loop || targets_.empty()) return false;

        Builder builder(module_, function_, loop_.body(), loop_.body().ops.begin());
        builder.location = loop_.location;
        // What stays in the cache needs no help, and what is empty cannot be read.
        const Op& first = *targets_.front().access;
        const double bytes =
            module_.array_types[function_.storage(first.storage).array_type].layout.bytes_per_element();
        Value pays = builder.less(builder.index(static_cast<std::int64_t>(static_cast<double>(cache_bytes) / bytes)),
                                  builder.extent(first.storage, 0));
        for (const StorageId array : read_ahead_)
            pays = builder.both(pays, builder.less(builder.index(0), builder.extent(array, 0)));
        builder.when(pays, [&] { prefetch(builder); }).synthetic = true;
        return true;
    }

private:
    struct Target {
        const Op* access;
        int hops;
    };

    /// What it takes to work out an index early.
    struct Path {
        /// Loads, one after another.
        int hops = 0;
        int size = 0;
        bool moves = false;
        /// It starts an inner loop's run, as the offsets of sparse rows do. Those mostly ascend.
        bool is_run = false;
        std::set<StorageId> arrays;
    };

    bool is_inside(Value value) const { return inside_.contains(function_.definition(value)); }

    bool is_plain_array(const Op& access) const {
        return module_.rank(function_.storage(access.storage)) == 1 && !around_.reshaped.contains(access.storage) &&
               std::ranges::none_of(access.operands, [&](Value value) { return function_.type(value).is_vector(); });
    }

    /// A guess at a value that control decides: that of an inner loop's first round, or of a branch's first side.
    Value guess_for(Value value) const {
        const Op& op = *function_.definition(value);
        if (op.code == Opcode::If && op.regions[0].ops.back().code == Opcode::Yield)
            return op.regions[0].ops.back().operands[std::ranges::find(op.results, value) - op.results.begin()];
        if (op.code != Opcode::For && op.code != Opcode::Loop) return Value::None;
        const Values& arguments = op.body().arguments;
        const auto position = std::ranges::find(arguments, value) - arguments.begin();
        if (position == std::ssize(arguments)) return Value::None;
        return op.operands[position + (op.code == Opcode::For && position > 0 ? 1 : 0)];
    }

    std::optional<Path> path_to(Value value, int depth = 0) const {
        if (value == loop_.body().arguments[0]) return Path{.moves = true};
        if (value == Value::None || depth > max_index_size || function_.definition(value) == &loop_)
            return std::nullopt;
        if (!is_inside(value)) return Path{};
        const Op& op = *function_.definition(value);
        if (!op.regions.empty()) {
            std::optional<Path> path = path_to(guess_for(value), depth + 1);
            if (path) path->is_run |= op.code == Opcode::For && value == op.body().arguments[0];
            return path;
        }
        if (op.code == Opcode::Load) {
            // Another thread may be writing what the loop writes.
            if (!is_plain_array(op) || around_.changes({op.storage, op.leaf})) return std::nullopt;
            std::optional<Path> path = element_path(op, depth + 1);
            if (!path) return std::nullopt;
            path->arrays.insert(op.storage);
            return Path{path->hops + 1, path->size + 1, path->moves, false, std::move(path->arrays)};
        }
        if (!is_arithmetic(op.code) || analysis::scalar_cost(function_, op) > 1) return std::nullopt;
        Path whole{.size = 1};
        for (const Value operand : op.operands) {
            std::optional<Path> part = path_to(operand, depth + 1);
            if (!part || (whole.size += part->size) > max_index_size) return std::nullopt;
            whole.hops = std::max(whole.hops, part->hops);
            whole.moves |= part->moves;
            whole.is_run |= part->is_run;
            whole.arrays.merge(part->arrays);
        }
        return whole;
    }

    std::optional<Path> element_path(const Op& access, int depth) const {
        std::optional<Path> path = path_to(access.operands[0], depth);
        return path && path->is_run && path->hops <= 1 ? std::nullopt : path;
    }

    void add_target(const Op& access) {
        std::optional<Path> path = element_path(access, 0);
        if (!path || !path->moves || path->hops == 0 || path->hops > max_hops || targets_.size() == max_targets) return;
        const Layout& layout = module_.array_types[function_.storage(access.storage).array_type].layout;
        if (!groups_.emplace(access.storage, layout.placements[access.leaf].group, path->hops).second) return;
        targets_.push_back({&access, path->hops});
        read_ahead_.merge(path->arrays);
    }

    /// Each hop runs a lead behind the one before, whose line has arrived by then.
    void prefetch(Builder& builder) const {
        const int hops = std::ranges::max(targets_, {}, &Target::hops).hops;
        for (const auto& [access, own_hops] : targets_) {
            const Value index = loop_.body().arguments[0];
            ValueMap early{{index, builder.add(index, builder.index(lead * (hops - own_hops + 1)))}};
            builder.insert({.code = Opcode::Prefetch,
                            .operands = first_slot(builder, *access, compute(builder, access->operands[0], early)),
                            .storage = access->storage,
                            .leaf = access->leaf});
        }
    }

    static Values first_slot(Builder& builder, const Op& access, Value element) {
        Values indices(access.indices().size(), builder.index(0));
        indices[0] = element;
        return indices;
    }

    Value compute(Builder& builder, Value value, ValueMap& early) const {
        if (early.contains(value)) return early[value];
        if (!is_inside(value)) return value;
        const Op& op = *function_.definition(value);
        if (!op.regions.empty()) return compute(builder, guess_for(value), early);
        if (op.code != Opcode::Load) {
            for (const Value operand : op.operands) early[operand] = compute(builder, operand, early);
            return builder.clone(op, early).result();
        }
        // No check has seen this index yet.
        const Value wanted = builder.bitcast(compute(builder, op.operands[0], early), Scalar::U64);
        const Value last = builder.bitcast(builder.sub(builder.extent(op.storage, 0), builder.index(1)), Scalar::U64);
        const Value element = builder.bitcast(builder.apply(Opcode::Min, {wanted, last}), Scalar::I64);
        const Value loaded = early[value] = builder.load(op.storage, op.leaf, first_slot(builder, op, element));
        function_.definition(loaded)->shared = op.shared;
        return loaded;
    }

    const Module& module_;
    Function& function_;
    Op& loop_;
    /// Of the loop, or of all threads that it is a part of.
    analysis::Effects around_;
    std::set<const Op*> inside_;
    std::vector<Target> targets_;
    /// Each with its hops.
    std::set<std::tuple<StorageId, int, int>> groups_;
    std::set<StorageId> read_ahead_;
};

bool prefetch_targets_in(const Module& module, Function& function, Region& region, const Op* threads,
                         std::int64_t cache_bytes) {
    bool found = false;
    for (Op& op : region.ops) {
        if (op.code == Opcode::For && op.cold) continue;
        bool is_inner = false;
        for (Region& inner : std::span(op.regions).subspan(op.cold && op.code == Opcode::If ? 1 : 0))
            is_inner |=
                prefetch_targets_in(module, function, inner, op.code == Opcode::Chunks ? &op : threads, cache_bytes);
        found |= is_inner;
        if (op.code != Opcode::For || is_inner || op.synthetic) continue;
        const analysis::Effects effects = analysis::effects_of(op.body());
        if (!effects.has_loop || effects.has_parallel_loop) continue;
        found |= TargetPrefetcher(module, function, op, threads != nullptr ? analysis::effects_of(*threads) : effects)
                     .run(cache_bytes);
    }
    return found;
}

}  // namespace

bool prefetch_targets(const Module& module, Function& function, const Machine& machine) {
    return prefetch_targets_in(module, function, function.body, nullptr, machine.caches[1]);
}

}  // namespace layc::passes
