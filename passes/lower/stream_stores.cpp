#include "passes/lower/stream_stores.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_set>
#include <utility>

#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/multiples.hpp"
#include "passes/lower/memory_builder.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::LinearAddress;

/// With more operations for each register that it writes, a body is not bound by memory, nor worth compiling twice.
constexpr std::size_t max_size_per_write = 60;
/// A stencil also spends operations on the addresses of its rows, and needs the cache for them.
constexpr std::size_t max_row_size_per_write = 250;
/// How far a loop prefetches, in bytes over all that it reads: about what memory delivers during its latency.
constexpr std::int64_t bytes_in_flight = 2048;

/// Reads, or Writes, of one iteration that lie side by side.
struct AccessRun {
    LinearAddress address;
    std::int64_t bytes = 0;
    std::vector<const Op*> accesses;
};

class Streamer {
public:
    Streamer(const Module& module, Function& function, const Machine& machine)
        : module_(module), function_(function), machine_(machine) {}

    void run() {
        walk(function_.body, [&](Op& op) {
            if (op.code == Opcode::Write && std::exchange(op.streaming, false)) requested_.insert(&op);
        });
        if (!machine_.set().has_streaming_stores || !visit(function_.body)) return;
        add_fence(function_.body, std::prev(function_.body.ops.end()));
        rewrite(module_, function_, [](Builder& builder, Op& op) {
            if (op.code == Opcode::Chunks) builder.insert({.code = Opcode::Fence});
            return std::nullopt;
        });
    }

private:
    void add_fence(Region& region, Builder::Position before) {
        Builder(module_, function_, region, before).insert({.code = Opcode::Fence, .location = before->location});
    }

    /// Whether the region leaves streaming stores without a Fence.
    bool visit(Region& region) {
        bool streams = false;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            const bool is_counted = op->code == Opcode::For || op->code == Opcode::Chunks;
            if (op->code == Opcode::For && op->cold) continue;
            if (is_counted) nest_.push_back(&*op);
            bool inside = false;
            for (Region& inner : op->regions) inside |= visit(inner);
            if (op->code == Opcode::Chunks && std::exchange(inside, false))
                add_fence(op->body(), std::prev(op->body().ops.end()));
            // This may erase the loop.
            if (op->code == Opcode::For && !inside) inside = add_version(region, op);
            if (is_counted) nest_.pop_back();
            streams |= inside;
        }
        return streams;
    }

    std::vector<AccessRun> runs_of(const Op& loop, Opcode code) const {
        const std::int64_t register_bytes = std::int64_t{4} * machine_.lanes();
        std::vector<AccessRun> registers;
        for (const Op& op : loop.body().ops) {
            if (op.code != code || op.masked || op.immediate != byte_size(op.memory)) continue;
            const Type type = function_.type(code == Opcode::Read ? op.result() : op.stored());
            if (op.immediate * type.lanes != register_bytes) continue;
            registers.push_back({analysis::linear_address(function_, op.operands[0]), register_bytes, {&op}});
        }
        std::ranges::stable_sort(registers, {}, [](const AccessRun& each) { return each.address.constant; });
        std::vector<AccessRun> runs;
        for (AccessRun& next : registers) {
            const auto before = std::ranges::find_if(runs, [&](const AccessRun& run) {
                return run.address.differs_by_constant(next.address) &&
                       static_cast<Bits>(run.address.constant) + run.bytes == static_cast<Bits>(next.address.constant);
            });
            AccessRun& run = before != runs.end() ? *before : runs.emplace_back(AccessRun{next.address});
            run.bytes += next.bytes;
            run.accesses.push_back(next.accesses[0]);
        }
        return runs;
    }

    /// Asks for the lines that the loop's runs of this kind will reach a few iterations on.
    void add_prefetches(Op& loop, Opcode code) const {
        std::vector<AccessRun> runs;
        std::int64_t bytes = 0;
        for (AccessRun& run : runs_of(loop, code)) {
            const auto is_beside = [&](const AccessRun& other) {
                return other.address.differs_by_constant(run.address) &&
                       static_cast<Bits>(run.address.constant) - other.address.constant <
                           static_cast<Bits>(other.bytes);
            };
            if (std::ranges::any_of(runs, is_beside)) continue;
            bytes += run.bytes;
            runs.push_back(std::move(run));
        }
        Builder builder(module_, function_, loop.body(), std::prev(loop.body().ops.end()));
        builder.location = loop.location;
        for (const AccessRun& run : runs) {
            const std::int64_t ahead = run.bytes * std::max<std::int64_t>(2, bytes_in_flight / bytes);
            for (std::int64_t line = 0; line < run.bytes; line += machine_.cache_line) {
                const Value pointer = offset_by(builder, run.accesses[0]->operands[0], ahead + line);
                builder.insert({.code = Opcode::Prefetch, .operands = {pointer}});
            }
        }
    }

    /// A streaming store would only have to evict the line again.
    void drop_prefetches_of_streams(Op& loop) const {
        const auto root_of = [&](const Op& op) { return analysis::linear_address(function_, op.operands[0]).root; };
        std::set<Value> streams;
        for (const Op& op : loop.body().ops) {
            if (op.streaming) streams.insert(root_of(op));
        }
        loop.body().ops.remove_if(
            [&](const Op& op) { return op.code == Opcode::Prefetch && streams.contains(root_of(op)); });
    }

    /// Half a line that waits long for the rest goes to memory by itself, which takes twice the time.
    static void bring_together(Region& body, const AccessRun& run) {
        std::list<Op> earlier;
        for (auto next = body.ops.begin();;) {
            const auto op = next++;
            if (std::ranges::count(run.accesses, &*op) == 0) continue;
            if (earlier.size() + 1 == run.accesses.size()) return body.ops.splice(op, earlier);
            earlier.splice(earlier.end(), body.ops, op);
        }
    }

    /// Whether the run is whole lines of an array in every iteration, given that it starts on one in the first.
    bool fills_lines(const AccessRun& run, const std::unordered_set<Value>& varying) const {
        const Op* block = function_.defined_by(run.address.root, Opcode::Block);
        if (block == nullptr || !function_.storage(block->storage).is_array()) return false;
        const std::int64_t line = machine_.cache_line;
        return run.bytes % line == 0 && !varying.contains(run.address.root) &&
               std::ranges::all_of(run.address.terms, [&](const auto& term) {
                   return !varying.contains(term.first) ||
                          analysis::is_multiple_of(function_, term.first, line / std::gcd(line, term.second % line));
               });
    }

    /// The innermost loops of the nest that all move the run on.
    std::vector<const Op*> sweeping_loops(const AccessRun& run) const {
        std::set<const Op*> sources;
        Values pending{run.accesses[0]->operands[0]};
        while (!pending.empty()) {
            const Op* op = function_.definition(pending.back());
            pending.pop_back();
            if (op == nullptr || !sources.insert(op).second) continue;
            // An index moves with the start of its loop, as that of a chunk does.
            if (op->code == Opcode::For) pending.push_back(op->operands[0]);
            if (op->regions.empty()) pending.insert(pending.end(), op->operands.begin(), op->operands.end());
        }
        const auto is_source = [&](const Op* loop) { return sources.contains(loop); };
        return {nest_.rbegin(), std::find_if_not(nest_.rbegin(), nest_.rend(), is_source)};
    }

    bool is_read_in(const Op& loop, Value root) const {
        bool is_read = false;
        walk_inside(loop, [&](const Op& op) {
            if (!analysis::reads_memory(op.code)) return;
            is_read |=
                analysis::may_share_memory(function_, root, analysis::linear_address(function_, op.operands[0]).root);
        });
        return is_read;
    }

    Value is_aligned(Builder& builder, const AccessRun& run, const std::unordered_set<Value>& varying) const {
        const auto number = [&](std::int64_t value) { return builder.integer(Scalar::U64, value); };
        Value address = builder.bitcast(run.address.root, Scalar::U64);
        address = builder.add(address, number(run.address.constant % machine_.cache_line));
        for (const auto& [term, factor] : run.address.terms) {
            if (varying.contains(term) || factor % machine_.cache_line == 0) continue;
            address = builder.add(address, builder.mul(builder.bitcast(term, Scalar::U64), number(factor)));
        }
        return builder.equal(builder.both(address, number(machine_.cache_line - 1)), number(0));
    }

    static Value bytes_swept(Builder& builder, const AccessRun& run, const std::vector<const Op*>& loops) {
        Value bytes = builder.index(run.bytes);
        for (const Op* loop : loops) {
            const Values& bounds = loop->operands;
            bytes = builder.mul(bytes, loop->code == Opcode::Chunks ? bounds[0] : builder.sub(bounds[1], bounds[0]));
        }
        return bytes;
    }

    bool add_version(Region& region, Builder::Position loop) {
        std::vector<AccessRun> runs = runs_of(*loop, Opcode::Write);
        if (runs.empty()) return false;
        std::unordered_set<Value> varying(loop->body().arguments.begin(), loop->body().arguments.end());
        for (const Op& op : loop->body().ops) varying.insert(op.results.begin(), op.results.end());
        std::erase_if(runs, [&](const AccessRun& run) { return !fills_lines(run, varying); });

        const auto is_requested = [&](const AccessRun& run) { return requested_.contains(run.accesses[0]); };
        const bool by_request = std::ranges::any_of(runs, is_requested);
        const analysis::Effects effects = analysis::effects_of(loop->body());
        std::size_t writes = 0;
        for (const AccessRun& run : runs) writes += run.accesses.size();
        const std::size_t max_size = writes * (loop->is_row ? max_row_size_per_write : max_size_per_write);
        if (!by_request && (effects.has_loop || std::cmp_greater(effects.size, max_size))) return false;
        std::erase_if(runs, [&](const AccessRun& run) {
            if (by_request) return !is_requested(run);
            const std::vector<const Op*> loops = sweeping_loops(run);
            return loops.empty() || is_read_in(*loops.back(), run.address.root);
        });
        if (runs.empty()) return false;

        Builder builder(module_, function_, region, loop);
        builder.location = loop->location;
        const bool bypasses = by_request || machine_.streams_fast;
        const bool has_prefetches = loop->is_row;
        if (has_prefetches && !bypasses) return false;
        Value streams = builder.boolean(true);
        Value bytes = builder.index(by_request ? machine_.caches.back() : 0);
        std::set<const Op*> chosen;
        for (const AccessRun& run : runs) {
            if (!by_request) bytes = builder.add(bytes, bytes_swept(builder, run, sweeping_loops(run)));
            if (!bypasses) continue;
            streams = builder.both(streams, is_aligned(builder, run, varying));
            chosen.insert(run.accesses.begin(), run.accesses.end());
            if (loop->is_row) bring_together(loop->body(), run);
        }
        streams = builder.both(streams, builder.less_equal(builder.index(machine_.caches.back()), bytes));
        const auto version = [&](bool is_large) {
            for (Op& op : loop->body().ops) op.streaming = is_large && chosen.contains(&op);
            ValueMap copied;
            Op& copy = builder.clone(*loop, copied);
            if (is_large && has_prefetches) drop_prefetches_of_streams(copy);
            if (is_large && !has_prefetches) add_prefetches(copy, Opcode::Read);
            if (is_large && !has_prefetches && !bypasses) add_prefetches(copy, Opcode::Write);
            return copy.results;
        };
        std::vector<Type> types;
        for (const Value result : loop->results) types.push_back(function_.type(result));
        Op& choice = builder.branch(streams, types, [&] { return version(true); }, [&] { return version(false); });
        choice.results = loop->results;
        function_.define(choice);
        walk_inside(*loop, [&](const Op& op) { requested_.erase(&op); });
        region.ops.erase(loop);
        return true;
    }

    const Module& module_;
    Function& function_;
    const Machine& machine_;
    std::unordered_set<const Op*> requested_;
    /// The For and Chunks operations around the place being visited.
    std::vector<const Op*> nest_;
};

}  // namespace

void stream_stores(const Module& module, Function& function, const Machine& machine) {
    if (machine.lanes() > 1) Streamer(module, function, machine).run();
}

}  // namespace layc::passes
