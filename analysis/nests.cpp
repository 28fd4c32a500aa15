#include "analysis/nests.hpp"

#include <algorithm>

#include "analysis/dependences.hpp"
#include "analysis/effects.hpp"
#include "analysis/linear_address.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// An offset this small cannot wrap an index that is in range.
constexpr std::int64_t max_offset = 1 << 20;
/// Pairs of accesses are compared, so larger loops are left to the prover.
constexpr std::size_t max_paired_accesses = 64;

/// The values that an index takes in a nest: from `first + shift` to `last + shift`, less one if `last` ends a loop.
struct Sweep {
    Value first;
    Value last;
    std::int64_t shift = 0;
    bool is_loop = false;
};

std::optional<Sweep> sweep_of(const Function& function, const Variation& nest, Value index) {
    const auto is_fixed = [&](Value value) {
        return std::ranges::none_of(linear_sum(function, value).terms,
                                    [&](const auto& term) { return nest.is_inside(term.first); });
    };
    if (is_fixed(index)) return Sweep{index, index};
    const Value variable = linear_sum(function, index).terms.begin()->first;
    const Op* loop = function.defined_by(variable, Opcode::For);
    const auto shift = offset_from(function, index, variable);
    if (loop == nullptr || loop->body().arguments[0] != variable || !shift) return std::nullopt;
    const auto fixed = [&](Value bound) { return is_fixed(bound) ? bound : Value::None; };
    return Sweep{fixed(loop->operands[0]), fixed(loop->operands[1]), *shift, true};
}

bool lies_below(const Function& function, const Sweep& low, const Sweep& high) {
    if (low.last == Value::None || high.first == Value::None) return false;
    const auto gap = offset_from(function, high.first, low.last);
    return gap && *gap + high.shift - low.shift >= (low.is_loop ? 0 : 1);
}

/// The quick proof: accesses either have the loop's index on one axis, or cannot meet at all.
bool keeps_to_own_index(const Function& function, const Op& loop, const std::set<StorageId>& declared) {
    const std::vector<const Op*> accesses = accesses_in(loop);
    if (accesses.size() > max_paired_accesses) return false;
    const Variation nest(loop, {});
    const Value index = loop.body().arguments[0];
    for (const Op* writer : accesses) {
        if (writer->code == Opcode::Load || declared.contains(writer->storage)) continue;
        for (const Op* other : accesses) {
            if (are_apart(function, nest, *writer, *other)) continue;
            bool is_own = false;
            for (std::size_t axis = 0; axis < writer->indices().size(); ++axis)
                is_own |= writer->indices()[axis] == index && other->indices()[axis] == index;
            if (!is_own) return false;
        }
    }
    return true;
}

}  // namespace

std::optional<std::int64_t> offset_from(const Function& function, Value value, Value base) {
    const LinearAddress first = linear_sum(function, value);
    const LinearAddress second = linear_sum(function, base);
    const auto offset = static_cast<std::int64_t>(static_cast<Bits>(first.constant) - second.constant);
    if (!first.differs_by_constant(second) || offset < -max_offset || offset > max_offset) return std::nullopt;
    return offset;
}

Variation::Variation(const Op& nest, std::unordered_map<Value, Set> chosen) : sets_(std::move(chosen)) { visit(nest); }

Variation::Set Variation::visit(const Op& op) {
    constexpr Set all = ~Set{0};
    if (op.code == Opcode::Declare) declared_.push_back(op.storage);
    Set set = op.code == Opcode::Load && std::ranges::count(declared_, op.storage) > 0 ? all : of(op.operands);
    for (const Region& region : op.regions) {
        for (const Value argument : region.arguments) {
            const bool is_index = op.code == Opcode::For && argument == region.arguments[0];
            sets_.try_emplace(argument, is_index ? of(op.operands[0]) : all);
        }
        for (const Op& inner : region.ops) set |= visit(inner);
    }
    for (const Value result : op.results) sets_.try_emplace(result, set);
    return set;
}

Variation::Set Variation::of(Value value) const {
    const auto found = sets_.find(value);
    return found != sets_.end() ? found->second : 0;
}

Variation::Set Variation::of(std::span<const Value> values) const {
    Set set = 0;
    for (const Value value : values) set |= of(value);
    return set;
}

std::vector<const Op*> accesses_in(const Op& op) {
    std::vector<const Op*> accesses;
    if (is_access(op.code)) accesses.push_back(&op);
    walk_inside(op, [&](const Op& inner) {
        if (is_access(inner.code)) accesses.push_back(&inner);
    });
    return accesses;
}

bool are_apart(const Function& function, const Variation& nest, const Op& first, const Op& second) {
    if (first.storage != second.storage || first.leaf != second.leaf) return true;
    for (std::size_t axis = 0; axis < first.indices().size(); ++axis) {
        const auto one = sweep_of(function, nest, first.indices()[axis]);
        const auto other = sweep_of(function, nest, second.indices()[axis]);
        if (one && other && (lies_below(function, *one, *other) || lies_below(function, *other, *one))) return true;
    }
    return false;
}

bool has_independent_iterations(const Function& function, const Op& loop) {
    const Effects effects = effects_of(loop.body());
    if (!loop.results.empty() || loop.body().ops.back().code != Opcode::Yield || !effects.exits.empty() ||
        !effects.reshaped.empty() || effects.prints)
        return false;
    if (loop.parallel) return true;
    // Run errors have to come in order.
    return effects.checks == 0 && touches_own_places(function, loop);
}

bool touches_own_places(const Function& function, const Op& loop) {
    if (keeps_to_own_index(function, loop, effects_of(loop).declared)) return true;
    const auto accumulates = [](const Op* access) { return access->code == Opcode::Accumulate; };
    return std::ranges::none_of(accesses_in(loop), accumulates) && accesses_allow_any_order(function, loop);
}

int nest_height(const Op& op) {
    int height = 0;
    for (const Region& region : op.regions) {
        for (const Op& inner : region.ops) height = std::max(height, nest_height(inner));
    }
    return height + (op.code == Opcode::For ? 1 : 0);
}

}  // namespace layc::analysis
