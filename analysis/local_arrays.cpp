#include "analysis/local_arrays.hpp"

#include <algorithm>
#include <map>

#include "analysis/effects.hpp"
#include "analysis/ranges.hpp"
#include "ir/array_operations.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// Ranges that still grow after this many walks are taken to grow for ever.
constexpr int exact_rounds = 4;
constexpr int last_round = 8;

ValueRange hull(ValueRange a, ValueRange b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

/// For each storage, the lowest of those that it may trade contents with.
std::vector<StorageId> swap_leaders(const Function& function) {
    std::vector<StorageId> leaders;
    while (leaders.size() < function.storages.size()) leaders.push_back(static_cast<StorageId>(leaders.size()));
    walk(function.body, [&](const Op& op) {
        if (op.code != Opcode::Swap) return;
        const StorageId first = leaders[index_of(op.storage)];
        const StorageId second = leaders[index_of(op.other)];
        std::ranges::replace(leaders, std::max(first, second), std::min(first, second));
    });
    return leaders;
}

/// What a user's codec decodes need not be anything that was stored.
bool has_codec(const ArrayType& type, int leaf) {
    return std::ranges::any_of(
        std::ranges::equal_range(type.request.cells, leaf, {}, &Cell::leaf),
        [](const Cell& cell) { return cell.encoding && cell.encoding->kind == Encoding::Kind::Codec; });
}

/// Starts from the zeros of a new array, and widens each leaf's range by what is stored until nothing changes.
class ContentFinder {
public:
    ContentFinder(const Function& function, const std::vector<StorageId>& leaders, std::map<Place, ValueRange> contents)
        : function_(function), leaders_(leaders), contents_(std::move(contents)) {}

    std::map<Place, ValueRange> run() {
        for (round_ = 0; round_ <= last_round; ++round_) {
            has_grown_ = false;
            Ranges ranges(function_);
            visit(function_.body, ranges);
            if (!has_grown_) return contents_;
        }
        return {};
    }

private:
    void visit(const Region& region, Ranges& ranges) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::Check) ranges.assume(op.operands[0], true);
            if (is_access(op.code)) access(op, ranges);
            ranges.define(op);
            visit_regions(op, ranges);
        }
    }

    void visit_regions(const Op& op, Ranges& ranges) {
        std::map<Value, ValueRange> joined;
        for (const Region& inner : op.regions) {
            const std::size_t saved = ranges.save();
            if (op.code == Opcode::If) ranges.assume(op.operands[0], &inner == &op.regions[0]);
            if (op.code == Opcode::For) ranges.enter_loop(op);
            visit(inner, ranges);
            const Op& last = inner.ops.back();
            const bool yields = op.code == Opcode::If && last.code == Opcode::Yield;
            for (std::size_t index = 0; yields && index < op.results.size(); ++index) {
                if (!is_scalar_integer(function_.type(op.results[index]))) continue;
                const ValueRange side = ranges.interval(last.operands[index]);
                ValueRange& both = joined.try_emplace(op.results[index], side).first->second;
                both = hull(both, side);
            }
            ranges.restore(saved);
        }
        for (const auto& [result, range] : joined) ranges.define(result, range);
    }

    void access(const Op& op, Ranges& ranges) {
        const auto found = contents_.find({leaders_[index_of(op.storage)], op.leaf});
        if (found == contents_.end()) return;
        ValueRange& content = found->second;
        if (op.code == Opcode::Load) return ranges.define(op.result(), content);
        const ValueRange whole = ValueRange::of(function_.type(op.stored()).scalar);
        const ValueRange stored = op.code == Opcode::Store ? ranges.interval(op.stored()) : whole;
        if (stored.within(content)) return;
        content = round_ < exact_rounds ? hull(content, stored) : whole;
        has_grown_ = true;
    }

    const Function& function_;
    const std::vector<StorageId>& leaders_;
    std::map<Place, ValueRange> contents_;
    int round_ = 0;
    bool has_grown_ = false;
};

}  // namespace

std::vector<LocalArrays> find_local_arrays(const Module& module, const Function& function) {
    const std::vector<StorageId> leaders = swap_leaders(function);
    std::map<StorageId, LocalArrays> by_leader;
    for (std::size_t index = 0; index < leaders.size(); ++index) {
        if (function.storages[index].is_array())
            by_leader[leaders[index]].storages.push_back(static_cast<StorageId>(index));
    }
    const auto is_local = [&](StorageId id) { return function.storage(id).kind == Storage::Kind::LocalArray; };
    std::erase_if(by_leader, [&](const auto& entry) { return !std::ranges::all_of(entry.second.storages, is_local); });
    std::erase_if(by_leader, [&](const auto& entry) {
        return has_lists(module.array_types[function.storage(entry.first).array_type].leaves);
    });
    if (by_leader.empty()) return {};

    std::map<Place, ValueRange> zeros;
    for (auto& [leader, arrays] : by_leader) {
        arrays.array_type = function.storage(leader).array_type;
        const ArrayType& type = module.array_types[arrays.array_type];
        for (const Leaf& leaf : type.leaves) {
            const auto index = static_cast<int>(arrays.leaves.size());
            // One with a declared range is stored by that.
            if (is_integer(leaf.scalar) && !leaf.limits && !leaf.named_type && !has_codec(type, index))
                zeros[{leader, index}] = {};
            arrays.leaves.emplace_back();
        }
    }
    walk(function.body, [&](const Op& op) {
        // The total of an accumulation is read to check it.
        const bool reads = op.code == Opcode::Load || (op.code == Opcode::Accumulate &&
                                                       stores_can_show(module, function.storage(op.storage), op.leaf));
        const auto found = reads ? by_leader.find(leaders[index_of(op.storage)]) : by_leader.end();
        if (found != by_leader.end()) found->second.leaves[op.leaf].is_read = true;
    });
    for (const auto& [place, content] : ContentFinder(function, leaders, std::move(zeros)).run()) {
        LocalArrays& arrays = by_leader[place.first];
        if (!ValueRange::of(module.array_types[arrays.array_type].leaves[place.second].scalar).within(content))
            arrays.leaves[place.second].range = {static_cast<Bits>(content.low), static_cast<Bits>(content.high)};
    }

    std::vector<LocalArrays> found;
    for (auto& [leader, arrays] : by_leader) found.push_back(std::move(arrays));
    return found;
}

}  // namespace layc::analysis
