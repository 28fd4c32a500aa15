#include "passes/profile/sites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/effects.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/promote_locals.hpp"
#include "passes/loops/unroll.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// FNV-1a, which unlike std::hash is the same in every build.
class Hash {
public:
    template <class Number>
    Hash& add(Number number) {
        for (int shift = 0; shift < 64; shift += 8) byte(static_cast<std::uint64_t>(number) >> shift);
        return *this;
    }

    Hash& text(std::string_view characters) {
        for (const char character : characters) byte(static_cast<unsigned char>(character));
        return add(characters.size());
    }

    std::uint64_t value() const { return state_; }

private:
    void byte(std::uint64_t bits) { state_ = (state_ ^ (bits & 0xff)) * 0x100000001b3; }

    std::uint64_t state_ = 0xcbf29ce484222325;
};

/// Marks the values that more than checks depend on. It goes backwards, so uses come before definitions.
void find_needed(const Region& region, std::vector<bool>& is_needed) {
    for (const Op& op : std::views::reverse(region.ops)) {
        for (const Region& inner : op.regions) find_needed(inner, is_needed);
        const bool only_computes = is_arithmetic(op.code) || op.code == Opcode::Load;
        if (op.code == Opcode::Check || (only_computes && !is_needed[index_of(op.result())])) continue;
        for (const Value operand : op.operands) is_needed[index_of(operand)] = true;
    }
}

class SiteFinder {
public:
    SiteFinder(const Module& module, Function& function)
        : module_(module),
          function_(function),
          numbers_(function.values.size()),
          depths_(function.values.size()),
          is_needed_(function.values.size()) {}

    Sites run() {
        find_arrays();
        find_needed(function_.body, is_needed_);
        search(function_.body, false);
        sites_.fingerprint = fmt::format("{:016x}", fingerprint_.value());
        return std::move(sites_);
    }

private:
    /// Code of which all runs if any does.
    struct Stretch {
        Sites::Point current;
        /// It is the body of a loop that always goes round, so it continues the stretch around that.
        bool continues_outer = false;
        /// By the hash of an array and an element's indices.
        std::map<std::uint64_t, std::size_t> visits;
    };

    std::int64_t take_sums(std::int64_t count) { return std::exchange(sites_.sum_count, sites_.sum_count + count); }

    void find_arrays() {
        for (const Storage& storage : function_.storages) {
            sites_.array_of.push_back(-1);
            for (const Bits bits : storage.contents) fingerprint_.add(bits);
            if (!storage.is_array()) continue;
            const auto found = std::ranges::find_if(sites_.arrays, [&](const Sites::Array& array) {
                return array.name == storage.name && array.type == storage.array_type;
            });
            sites_.array_of.back() = static_cast<int>(found - sites_.arrays.begin());
            if (found != sites_.arrays.end()) continue;
            const ArrayType& type = module_.array_types[storage.array_type];
            Sites::Array& array =
                sites_.arrays.emplace_back(Sites::Array{storage.name, storage.array_type, sites_.peak_count});
            sites_.peak_count = array.range_of(static_cast<int>(type.leaves.size()));
            for (int leaf = 0; leaf < std::ssize(type.leaves); ++leaf) {
                if (type.leaves[leaf].is_length()) array.histograms[leaf] = take_sums(2 * ListLengths::bin_count);
            }
            fingerprint_.text(storage.name).text(type.name).add(type.rank);
            for (const Leaf& leaf : type.leaves) fingerprint_.text(leaf.path).add(leaf.scalar).add(leaf.slot_count());
        }
    }

    void search(Region& region, bool continues_outer) {
        stretches_.push_back({.continues_outer = continues_outer});
        for (const Value argument : region.arguments) define(argument, Hash().add(++unique_));
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            stretches_.back().current = {&region, op};
            if (is_access(op->code) && op->synthetic) continue;
            number(*op);
            if (is_access(op->code) && function_.storage(op->storage).is_array() && !is_incidental(region, op))
                add_access(*op);
            if (!op->regions.empty()) add_control(*op);
        }
        stretches_.pop_back();
    }

    /// The length that an index is checked against is not read, and a list that is assigned gets its length once.
    bool is_incidental(const Region& region, Builder::Position access) const {
        if (!module_.leaf(function_.storage(access->storage), access->leaf).is_length()) return false;
        if (access->code == Opcode::Load) return !is_needed_[index_of(access->result())];
        const auto next = std::next(access);
        return access->code == Opcode::Store && next != region.ops.end() && next->code == Opcode::Grow &&
               next->immediate == 0 && next->location == access->location;
    }

    void define(Value value, const Hash& hash) {
        numbers_[index_of(value)] = hash.value();
        depths_[index_of(value)] = stretches_.size();
    }

    /// Values that are computed alike get one number.
    void number(const Op& op) {
        if (op.code == Opcode::Check) return;
        Hash hash;
        hash.add(op.code).add(op.immediate).add(op.storage).add(op.leaf).add(op.combine);
        for (const Value operand : op.operands) hash.add(numbers_[index_of(operand)]);
        const Effect effect = info(op.code).effect;
        if (effect == Effect::Reads) hash.add(versions_[{op.storage, op.leaf}]);
        if (effect == Effect::Writes) ++versions_[{op.storage, op.leaf}];
        if (effect > Effect::Reads) hash.add(++unique_);
        if (effect >= Effect::Reads) fingerprint_.add(hash.value());
        for (const Value result : op.results) define(result, hash.add(function_.type(result).scalar));
    }

    bool always_goes_round(const Op& op) const {
        if (op.code != Opcode::For) return false;
        const auto begin = function_.constant(op.operands[0]);
        const auto end = function_.constant(op.operands[1]);
        return begin && end && static_cast<std::int64_t>(*begin) < static_cast<std::int64_t>(*end);
    }

    void add_control(Op& op) {
        if (op.code != Opcode::Scope) {
            const auto is_same_statement = [&](const Stretch& outer) {
                const Op& other = outer.current.op();
                return &other != &op && other.synthetic == op.synthetic && other.code == op.code &&
                       other.location == op.location;
            };
            const auto level = static_cast<int>(std::ranges::count_if(stretches_, is_same_statement));
            sites_.controls.push_back({stretches_.back().current, take_sums(2), level});
        }
        for (Region& inner : op.regions) search(inner, always_goes_round(op));
        if (analysis::effects_of(op).exits.empty()) return;
        stretches_.back().visits.clear();
        stretches_.back().continues_outer = false;
    }

    void add_access(const Op& op) {
        const Storage& storage = function_.storage(op.storage);
        const std::span<const Value> element = op.indices().first(module_.rank(storage));
        Hash key = Hash().add(op.storage);
        std::size_t defined_at = 1;
        for (const Value index : element) {
            key.add(numbers_[index_of(index)]);
            defined_at = std::max(defined_at, depths_[index_of(index)]);
        }
        // A loop over an element's fixed array is part of the visit to that element.
        std::size_t depth = stretches_.size();
        while (depth > defined_at && stretches_[depth - 1].continues_outer) --depth;
        Stretch& stretch = stretches_[depth - 1];
        const auto [entry, is_new] = stretch.visits.try_emplace(key.value(), sites_.visits.size());
        if (is_new) {
            sites_.visits.push_back({.point = stretch.current,
                                     .array = sites_.array_of[index_of(op.storage)],
                                     .appends = function_.defined_by(element[0], Opcode::Append) != nullptr,
                                     .sums = take_sums(Sites::Distance + 1)});
            Sites::Visit& visit = sites_.visits.back();
            visit.move_count = element.size() > 1 ? product(std::vector(element.size(), Profile::Move::lengths)) : 0;
            visit.move_sums = take_sums(visit.move_count);
        }

        const Leaf leaf = module_.leaf(storage, op.leaf);
        Sites::Access access{stretches_.back().current, constant_slot(leaf, op.indices().subspan(element.size()))};
        const bool counts_slots = !access.slot && leaf.slot_count() <= Profile::max_slots;
        access.sum_count = counts_slots ? leaf.slot_count() : depth < stretches_.size() ? 1 : 0;
        access.sums = take_sums(access.sum_count);
        sites_.visits[entry->second].accesses.push_back(access);
    }

    std::optional<std::int64_t> constant_slot(const Leaf& leaf, std::span<const Value> indices) const {
        if (leaf.slot_count() == 1) return 0;
        if (leaf.slot_count() > Profile::max_slots) return std::nullopt;
        std::int64_t slot = 0;
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            if (leaf.is_item() && static_cast<int>(axis) == leaf.list->axis) continue;
            const auto index = function_.constant(indices[axis]);
            if (!index || *index >= static_cast<Bits>(leaf.extents[axis])) return std::nullopt;
            slot = slot * leaf.extents[axis] + static_cast<std::int64_t>(*index);
        }
        return slot;
    }

    const Module& module_;
    Function& function_;
    Sites sites_;
    Hash fingerprint_;
    std::vector<Stretch> stretches_;
    /// By value: its number, and how many stretches were open where it was defined.
    std::vector<std::uint64_t> numbers_;
    std::vector<std::size_t> depths_;
    std::vector<bool> is_needed_;
    std::map<analysis::Place, int> versions_;
    std::uint64_t unique_ = 0;
};

/// Promotion leaves these behind, and they would hide that two indices are one.
void skip_identities(Function& function) {
    walk(function.body, [&](Op& op) {
        for (Value& operand : op.operands) {
            while (const Op* identity = function.defined_by(operand, Opcode::Identity)) operand = identity->operands[0];
        }
    });
}

}  // namespace

Sites find_sites(const Module& module, Function& function) {
    unroll_slot_loops(module, function);
    promote_locals(module, function, Stage::Unchecked);
    skip_identities(function);
    const std::set<Value> copied = find_copied_leaves(function);
    remove_dead_code(function, Stage::Unchecked);
    std::vector<Move> moves = defer_copies(function, copied);
    Sites sites = SiteFinder(module, function).run();
    sites.moves = std::move(moves);
    return sites;
}

}  // namespace layc::passes
