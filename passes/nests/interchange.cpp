#include "passes/nests/interchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/nests.hpp"
#include "passes/nests/recompute.hpp"
#include "passes/nests/strips.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Variation;
using Position = Builder::Position;

constexpr Variation::Set by_outer = 1;
constexpr Variation::Set by_inner = 2;
/// An inner loop this short touches so few lines that they all stay in the cache.
constexpr double min_inner_trips = 17;
/// An outer loop shorter than this would not fill a vector.
constexpr double min_outer_trips = 8;
constexpr std::int64_t min_strip = 64;
/// Prefetchers start anew in each row of a strip, so strips are as long as the arrays of kept values allow.
constexpr std::int64_t max_strip = 4096;
constexpr std::int64_t max_kept_bytes = 96 << 10;
constexpr std::int64_t summing_strips = 4;
constexpr std::size_t max_kept_values = 12;
constexpr int max_interchanged_size = 1500;
constexpr std::int64_t block_rows = 16;
constexpr std::int64_t block_columns = 64;

/// The bytes per iteration of those accesses that run along memory with one loop and across it with the other.
struct Directions {
    int with_outer = 0;
    int with_inner = 0;
};

Directions directions_of(const Module& module, const Function& function, const Op& outer) {
    std::unordered_map<Value, Variation::Set> chosen{{outer.body().arguments[0], by_outer}};
    walk_inside(outer, [&](const Op& op) {
        if (op.code == Opcode::For) chosen[op.body().arguments[0]] = by_inner;
    });
    const Variation variation(outer, chosen);
    Directions directions;
    for (const Op* access : analysis::accesses_in(outer)) {
        const Storage& storage = function.storage(access->storage);
        if (!storage.is_array() || variation.of(access->indices()) != (by_outer | by_inner)) continue;
        const ArrayType& type = module.array_types[storage.array_type];
        const std::optional<int> axis = type.layout.order().fastest_axis(type.rank);
        if (!axis) continue;
        Variation::Set along = 0;
        for (const auto& [term, factor] : analysis::linear_sum(function, access->indices()[*axis]).terms) {
            if (chosen.contains(term) && std::abs(factor) == 1) along |= chosen[term];
        }
        const int bytes = byte_size(module.scalar(storage, access->leaf)) * (access->code == Opcode::Load ? 1 : 2);
        if (along == by_outer) directions.with_outer += bytes;
        if (along == by_inner && variation.of(access->indices().first(type.rank)) != by_inner)
            directions.with_inner += bytes;
    }
    return directions;
}

class Interchanger {
public:
    Interchanger(Builder& builder, Op& outer)
        : builder_(builder), outer_(outer), index_(outer.body().arguments[0]), recomputer_(outer), nest_(outer, {}) {
        for (Op& op : outer.body().ops) {
            if (op.code == Opcode::Yield) break;
            if (op.code == Opcode::For) {
                parts_.push_back({&op, operations_between(op.body().ops.begin(), std::prev(op.body().ops.end()))});
                continue;
            }
            if (parts_.empty() || parts_.back().loop != nullptr) parts_.emplace_back();
            parts_.back().operations.push_back(&op);
        }
        for (const Part& part : parts_) find_kept_values(part);
        // What only computes indices is done again wherever they are needed.
        std::erase_if(parts_, [&](const Part& part) {
            return part.loop == nullptr && std::ranges::all_of(part.operations, [&](const Op* op) {
                       return is_pure(*op) &&
                              std::ranges::none_of(op->results, [&](Value v) { return kept_.contains(v); });
                   });
        });
    }

    bool is_possible() const {
        const auto can_be_outside = [&](const Part& part) {
            if (part.loop == nullptr) return std::ranges::count(part.operations, Opcode::Declare, &Op::code) == 0;
            return !nest_.is_inside(part.loop->operands[0]) && !nest_.is_inside(part.loop->operands[1]) &&
                   part.loop->body().ops.back().code == Opcode::Yield &&
                   analysis::expected_trips(builder_.function(), *part.loop) >= min_inner_trips &&
                   (outer_.parallel || is_perfect() || !analysis::effects_of(*part.loop).has_parallel_loop);
        };
        return kept_.size() <= max_kept_values && std::ranges::all_of(parts_, can_be_outside) &&
               std::ranges::any_of(parts_, [](const Part& part) { return part.loop != nullptr; });
    }

    /// Whether the body is one loop, which needs nothing from around it but indices.
    bool is_perfect() const { return parts_.size() == 1 && kept_.empty(); }

    void interchange(bool has_threads) {
        if (is_perfect() && (!has_threads || parts_[0].loop->parallel)) {
            const Op& inner = *parts_[0].loop;
            emit_loop(parts_[0], inner.operands[0], inner.operands[1], outer_.operands[0], outer_.operands[1])
                .parallel = inner.parallel;
            return;
        }
        for_strips(builder_, outer_.operands[0], outer_.operands[1], strip_size(has_threads),
                   [&](Value, Value first, Value last) {
                       for (auto& [value, array] : kept_) {
                           array = builder_.declare(builder_.type(value), {longest_strip()},
                                                    builder_.function().values[index_of(value)].name);
                       }
                       for (const Part& part : parts_)
                           part.loop != nullptr ? emit_carrying(part, first, last) : emit_straight(part, first, last);
                   })
            .parallel = outer_.parallel;
    }

    /// The new loops that hold the one that moved.
    const std::vector<Op*>& holders() const { return holders_; }

    /// For a perfect nest.
    void cut_into_blocks() {
        const Part& part = parts_[0];
        const auto emit_block = [&](Value first_row, Value last_row, Value first, Value last) {
            for_part_of(builder_, outer_, first_row, last_row, {}, [&](ValueMap& row) {
                for_part_of(builder_, *part.loop, first, last, row, [&](ValueMap& map) {
                    emit_body(part.operations, map, Value::None);
                }).trips = block_columns;
            }).trips = block_rows;
        };
        for_strips(builder_, outer_.operands[0], outer_.operands[1], builder_.index(block_rows),
                   [&](Value, Value first_row, Value last_row) {
                       for_strips(
                           builder_, part.loop->operands[0], part.loop->operands[1], builder_.index(block_columns),
                           [&](Value, Value first, Value last) { emit_block(first_row, last_row, first, last); });
                   })
            .parallel = outer_.parallel;
    }

private:
    /// An inner loop with its body, or what lies between two.
    struct Part {
        const Op* loop = nullptr;
        Operations operations;
    };

    bool is_cheap(Value value) const {
        const auto slice = recomputer_.slice({value}, {index_});
        return slice && std::ranges::all_of(*slice, [&](const Op* op) {
                   return info(op->code).effect <= Effect::ReadsShape && op->code != Opcode::Div &&
                          op->code != Opcode::Rem && !is_float(builder_.type(op->result()).scalar);
               });
    }

    void find_kept_values(const Part& part) {
        for (const Value input : inputs_of(part.loop != nullptr ? Operations{part.loop} : part.operations)) {
            if (!is_cheap(input)) kept_[input];
        }
        // A carried value lies where the loop's result will.
        for (const Value result : part.loop != nullptr ? part.loop->results : Values{}) kept_[result];
    }

    std::int64_t longest_strip() const {
        std::int64_t bytes = 0;
        for (const auto& [value, array] : kept_) bytes += byte_size(builder_.type(value).scalar);
        std::int64_t strip = max_strip;
        while (strip * bytes > max_kept_bytes) strip /= 2;
        return strip;
    }

    /// Threads each get a strip. A sum's order must not depend on how many there are.
    Value strip_size(bool has_threads) {
        if (!has_threads) return builder_.index(longest_strip());
        const bool sums = std::ranges::count(analysis::accesses_in(outer_), Opcode::Accumulate, &Op::code) > 0;
        const Value workers =
            sums ? builder_.index(summing_strips)
                 : builder_.insert({.code = Opcode::Call, .immediate = static_cast<std::int64_t>(Routine::Workers)},
                                   Scalar::I64);
        const Value share =
            pieces_of(builder_, count_between(builder_, outer_.operands[0], outer_.operands[1]), workers);
        const Value whole =
            builder_.both(builder_.add(share, builder_.index(min_strip - 1)), builder_.index(-min_strip));
        return builder_.apply(Opcode::Max, {builder_.apply(Opcode::Min, {whole, builder_.index(longest_strip())}),
                                            builder_.index(min_strip)});
    }

    void provide(const Values& values, ValueMap& map, Value slot) {
        for (const Value value : values) {
            if (map.contains(value)) continue;
            if (kept_.contains(value)) map[value] = builder_.load(kept_.at(value), 0, {slot});
            recomputer_.emit(builder_, value, map);
        }
    }

    void emit_body(const Operations& operations, ValueMap& map, Value slot) {
        provide(inputs_of(operations), map, slot);
        clone_all(builder_, operations, map);
    }

    Op& for_strip(Value first, Value last, const ValueMap& around,
                  const std::function<void(ValueMap&, Value slot)>& body) {
        return for_part_of(builder_, outer_, first, last, around,
                           [&](ValueMap& map) { body(map, builder_.sub(map.at(index_), first)); });
    }

    void emit_straight(const Part& part, Value first, Value last) {
        for_strip(first, last, {}, [&](ValueMap& map, Value slot) {
            emit_body(part.operations, map, slot);
            for (const Op* op : part.operations) {
                for (const Value result : op->results) {
                    if (kept_.contains(result)) builder_.store(kept_.at(result), 0, {slot}, map.at(result));
                }
            }
        }).synthetic = true;
    }

    void store_carried(const Op& loop, const Values& values, ValueMap& map, Value slot) {
        provide(values, map, slot);
        for (std::size_t index = 0; index < values.size(); ++index)
            builder_.store(kept_.at(loop.results[index]), 0, {slot}, mapped(map, values[index]));
    }

    void emit_carrying(const Part& part, Value first, Value last) {
        const Op& inner = *part.loop;
        for_strip(first, last, {}, [&](ValueMap& map, Value slot) {
            store_carried(inner, {inner.operands.begin() + 2, inner.operands.end()}, map, slot);
        }).synthetic = true;
        emit_loop(part, inner.operands[0], inner.operands[1], first, last);
    }

    Op& emit_loop(const Part& part, Value begin, Value end, Value first, Value last) {
        const Op& inner = *part.loop;
        Op& loop = for_part_of(builder_, inner, begin, end, {}, [&](ValueMap& step) {
            for_strip(first, last, step, [&](ValueMap& map, Value slot) {
                for (std::size_t index = 0; index < inner.results.size(); ++index)
                    map[inner.body().arguments[index + 1]] = builder_.load(kept_.at(inner.results[index]), 0, {slot});
                emit_body(part.operations, map, slot);
                store_carried(inner, inner.body().ops.back().operands, map, slot);
            });
        });
        loop.parallel = false;
        return *holders_.emplace_back(&loop);
    }

    Builder& builder_;
    const Op& outer_;
    Value index_;
    Recomputer recomputer_;
    Variation nest_;
    std::vector<Part> parts_;
    std::vector<Op*> holders_;
    /// The values that one part leaves for another, and their arrays.
    std::map<Value, StorageId> kept_;
};

class NestOrderer {
public:
    NestOrderer(Module& module, Function& function) : module_(module), function_(function) {}

    /// Inner nests first, so that one which has been put right no longer counts against an outer loop.
    bool order_in(Region& region, bool is_threaded) {
        bool found = false;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (op->code == Opcode::For && (op->cold || op->lanes > 1)) continue;
            for (Region& inner : op->regions) found |= order_in(inner, is_threaded || op->parallel);
            if (op->code == Opcode::For) found |= reorder(region, op, is_threaded);
        }
        return found;
    }

private:
    bool reorder(Region& region, Position outer, bool is_threaded, bool was_swapped = false) {
        const analysis::Effects effects = analysis::effects_of(outer->body());
        if (!effects.has_loop || effects.size > max_interchanged_size ||
            analysis::expected_trips(function_, *outer) < min_outer_trips)
            return false;
        const Directions directions = directions_of(module_, function_, *outer);
        if (directions.with_outer == 0) return false;
        Builder builder(module_, function_, region, outer);
        builder.location = outer->location;
        Interchanger interchanger(builder, *outer);
        // Each of two loops may look better inside the other, where they index fixed arrays.
        const bool swaps = !was_swapped && directions.with_outer > directions.with_inner;
        const bool is_flat = interchanger.is_perfect() && analysis::nest_height(*outer) == 2;
        if (!interchanger.is_possible() || (!swaps && !is_flat) ||
            !analysis::has_independent_iterations(function_, *outer))
            return false;

        swaps ? interchanger.interchange(outer->parallel && !is_threaded) : interchanger.cut_into_blocks();
        if (!outer->synthetic) {
            module_.remarks.push_back(
                {function_.name, outer->location,
                 swaps ? "interchanged: it runs inside the loops that it holds, along memory"
                       : fmt::format("blocked: {} by {} iterations at a time", block_rows, block_columns)});
        }
        const auto made = std::prev(outer);
        region.ops.erase(outer);
        // The loop may have further to go, or other arrays may now be walked across.
        for (Op* holder : interchanger.holders())
            reorder(holder->body(), std::ranges::find(holder->body().ops, Opcode::For, &Op::code),
                    is_threaded || made->parallel);
        if (is_flat && interchanger.holders() == std::vector{&*made}) reorder(region, made, is_threaded, true);
        return true;
    }

    Module& module_;
    Function& function_;
};

}  // namespace

bool interchange_loops(Module& module, Function& function) {
    return NestOrderer(module, function).order_in(function.body, false);
}

}  // namespace layc::passes
