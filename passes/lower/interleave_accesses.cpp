#include "passes/lower/interleave_accesses.hpp"

#include <algorithm>
#include <set>

#include "passes/lower/join_narrow_accesses.hpp"
#include "passes/lower/memory_builder.hpp"
#include "passes/lower/shuffle_network.hpp"
#include "passes/lower/strided_groups.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Larger elements leave nothing for lanes to share.
constexpr std::int64_t max_element_bytes = 512;

/// For an address in an array of structs, whether a leaf lies in each byte of an element; otherwise nothing.
std::vector<bool> used_bytes(const Module& module, const Function& function, const analysis::LinearAddress& address) {
    const Op* block = function.defined_by(address.root, Opcode::Block);
    if (block == nullptr || !function.storage(block->storage).is_array()) return {};
    const Layout& layout = module.array_types[function.storage(block->storage).array_type].layout;
    const Group& group = layout.groups[block->immediate];
    const std::int64_t bytes = group.block_bits / byte_bits;
    const auto moves_by_elements = [&](const auto& term) { return term.second % bytes == 0; };
    if (group.block_length != 1 || group.planes != 1 || group.has_bit_fields || bytes > max_element_bytes ||
        !std::ranges::all_of(address.terms, moves_by_elements)) {
        return {};
    }
    std::vector<bool> used(bytes);
    for (std::size_t leaf = 0; leaf < layout.placements.size(); ++leaf) {
        const Placement& placement = layout.placements[leaf];
        if (placement.group != block->immediate) continue;
        const std::vector<std::int64_t>& extents = layout.stored[leaf].extents;
        for (std::int64_t slot = 0; slot < product(extents); ++slot) {
            std::int64_t offset = placement.offset;
            std::int64_t rest = slot;
            for (std::size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) {
                offset += rest % extents[axis] * placement.inner_strides[axis];
            }
            std::fill_n(used.begin() + offset / byte_bits, placement.bits / byte_bits, true);
        }
    }
    return used;
}

/// A narrow field of a struct is cut from the word that it is in, which can be read with the other words.
std::optional<Values> read_through_word(Builder& builder, const Op& op) {
    if (op.code != Opcode::Read || op.masked || byte_size(op.memory) >= word_bytes) return std::nullopt;
    const Type type = builder.type(op.result());
    if (!type.is_vector() || op.immediate % word_bytes != 0) return std::nullopt;
    const analysis::LinearAddress address = analysis::linear_address(builder.function(), op.operands[0]);
    const std::int64_t element = std::ssize(used_bytes(builder.module(), builder.function(), address));
    const std::int64_t before = address.constant & (word_bytes - 1);
    const std::int64_t after = word_bytes - before - byte_size(op.memory);
    if (element == 0 || element % word_bytes != 0 || after < 0) return std::nullopt;
    Op whole = op;
    whole.operands = {offset_by(builder, op.operands[0], -before)};
    whole.memory = type.scalar;
    const Value high =
        builder.apply(Opcode::Shl, {builder.insert(std::move(whole), type), builder.integer(type, after * byte_bits)});
    return Values{builder.apply(Opcode::Shr, {high, builder.integer(type, (before + after) * byte_bits)})};
}

/// Lays registers over the memory of one group, and moves lanes between them and the members' values. A position counts
/// lanes of those registers from the group's lowest address.
class Interleaver {
public:
    Interleaver(const Module& module, Function& function, const Machine& machine, Region& region,
                const StridedGroup& members)
        : machine_(machine),
          members_(members),
          reads_(members[0].op->code == Opcode::Read),
          anchor_(reads_ ? members.front() : members.back()),
          builder_(module, function, region, anchor_.op),
          origin_(std::ranges::min(members, {}, [](const auto& each) { return each.offset_of(0); }).offset_of(0)) {
        builder_.location = anchor_.op->location;
        const bool are_all_long = std::ranges::all_of(members, [&](const StridedAccess& each) {
            return each.size() == 8 && each.stride() % 8 == 0 && (each.offset_of(0) - origin_) % 8 == 0;
        });
        // Processors have the most shuffles for floats.
        type_ = are_all_long ? Type(Scalar::F64, machine.lanes() / 2) : Type(Scalar::F32, machine.lanes());
        unit_ = are_all_long ? 8 : std::min(anchor_.size(), word_bytes);
        for (std::size_t index = 0; index < members.size(); ++index) add_items(index);
        for (const Item& item : items_) {
            last_position_ = std::max(last_position_, item.position);
            live_lanes_[item.position / type_.lanes] |= Bits{1} << item.position % type_.lanes;
        }
        if (!reads_ && !anchor_.op->masked) fill_padding();
    }

    /// Whether it replaced the members. The values of Reads go into the substitution.
    bool run(Substitution& substitution) {
        if (anchor_.op->masked && !can_move_mask()) return false;
        ShuffleNetwork best = network(false);
        if (anchor_.op->lanes == 1) {
            if (ShuffleNetwork staged = network(true); shuffle_cost(staged) < shuffle_cost(best))
                best = std::move(staged);
            if (!pays(best)) return false;
        }
        reads_ ? emit_reads(best, substitution) : emit_writes(best);
        return true;
    }

private:
    /// What one lane of the registers over memory holds.
    struct Item {
        std::int64_t position;
        LanePlace in_member;
    };

    void add_items(std::size_t index) {
        const StridedAccess& member = members_[index];
        const std::int64_t parts = member.size() / unit_;
        for (std::int64_t lane = 0; lane < type_.lanes; ++lane) {
            const std::int64_t offset = member.offset_of(static_cast<int>(lane / parts)) - origin_;
            items_.push_back({offset / unit_ + lane % parts, {static_cast<std::int64_t>(index), lane}});
        }
    }

    /// Padding may be given any value by whoever writes all the rest of its element.
    void fill_padding() {
        const std::vector<bool> used = used_bytes(builder_.module(), builder_.function(), anchor_.address);
        if (std::ssize(used) != anchor_.stride() || origin_ % anchor_.stride() != 0) return;
        const std::int64_t fields = anchor_.stride() / unit_;
        std::set<std::int64_t> elements;
        for (const Item& item : items_) elements.insert(item.position / fields);
        for (const std::int64_t element : elements) {
            for (std::int64_t byte = 0; byte < anchor_.stride(); ++byte) {
                const std::int64_t position = element * fields + byte / unit_;
                const auto live = live_lanes_.find(position / type_.lanes);
                if (used[byte] && (live == live_lanes_.end() || (live->second >> position % type_.lanes & 1) == 0))
                    return;
            }
        }
        for (auto& [holder, live] : live_lanes_) {
            for (int lane = 0; lane < type_.lanes; ++lane) {
                if (elements.contains((holder * type_.lanes + lane) / fields)) live |= Bits{1} << lane;
            }
        }
    }

    /// Whether the members' mask can become one for each register over memory: every position belongs to one lane.
    bool can_move_mask() {
        if (!(reads_ ? machine_.set().has_masked_accesses : machine_.has_mask_registers())) return false;
        const auto fills_lane = [&](const StridedAccess& each) { return each.size() == byte_size(type_.scalar); };
        return std::ranges::all_of(members_, fills_lane) && std::ranges::all_of(items_, [&](const Item& item) {
                   return owners_.emplace(item.position, item.in_member.lane).first->second == item.in_member.lane;
               });
    }

    Value moved_mask(std::int64_t holder) {
        std::vector<std::int64_t> sources(type_.lanes, type_.lanes);
        for (int lane = 0; lane < type_.lanes; ++lane) {
            if (const auto owner = owners_.find(start_of(holder) + lane); owner != owners_.end())
                sources[lane] = owner->second;
        }
        const Value zero = builder_.constant(integers(), 0);
        const Value flags = builder_.select(anchor_.op->mask(), builder_.integer(integers(), -1), zero);
        return builder_.less(builder_.shuffle(flags, zero, std::move(sources)), zero);
    }

    Type integers() const { return type_.with(type_.scalar == Scalar::F64 ? Scalar::I64 : Scalar::I32); }

    /// The last register that is read ends where the members do.
    std::int64_t start_of(std::int64_t holder) const {
        return reads_ ? std::min(holder * type_.lanes, last_position_ + 1 - type_.lanes) : holder * type_.lanes;
    }

    ShuffleNetwork network(bool is_staged) const {
        std::vector<Route> routes;
        for (const auto& [position, in_member] : items_) {
            Route& route = routes.emplace_back();
            if (is_staged) route = transposing_route(position, anchor_.stride() / unit_, type_.lanes);
            const std::int64_t holder = position / type_.lanes;
            route.insert(route.begin(), {holder, position - start_of(holder)});
            route.push_back(in_member);
            if (!reads_) std::ranges::reverse(route);
        }
        return {routes, type_.lanes};
    }

    int shuffle_cost(const ShuffleNetwork& network) const {
        return network.cost(machine_.set().has_two_source_permutes);
    }
    bool is_whole(Bits live) const { return reads_ || live == low_bits(type_.lanes); }

    bool pays(const ShuffleNetwork& network) const {
        int before = 0;
        for (const StridedAccess& member : members_) before += member.type.lanes * (reads_ ? 2 : 3);
        int after = shuffle_cost(network);
        for (const auto& [holder, live] : live_lanes_) {
            if (!is_whole(live) && !machine_.has_mask_registers()) return false;
            after += (reads_ ? 1 : 2) + (unit_ < word_bytes ? 2 : 0) + (anchor_.op->masked ? 3 : 0);
        }
        return after < before;
    }

    Type type_in_memory() const { return unit_ < word_bytes ? anchor_.type : type_; }

    Op access(std::int64_t holder) {
        const std::int64_t bytes = origin_ + start_of(holder) * unit_ - anchor_.address.constant;
        return {.code = anchor_.op->code,
                .operands = {offset_by(builder_, anchor_.op->operands[0], bytes)},
                .immediate = unit_,
                .memory = unit_ < word_bytes ? anchor_.op->memory : type_.scalar,
                .streaming = std::ranges::any_of(members_, [](const auto& each) { return each.op->streaming; })};
    }

    void emit_reads(ShuffleNetwork& network, Substitution& substitution) {
        const auto read = [&](std::int64_t holder) {
            Op whole = access(holder);
            whole.masked = anchor_.op->masked;
            if (whole.masked) whole.operands.push_back(moved_mask(holder));
            return reinterpreted(builder_, builder_.insert(std::move(whole), type_in_memory()), type_);
        };
        std::int64_t index = 0;
        for (const StridedAccess& member : members_) {
            substitution.set(member.op->result(),
                             reinterpreted(builder_, network.build(builder_, index++, read), member.type));
        }
    }

    void emit_writes(ShuffleNetwork& network) {
        const auto stored = [&](std::int64_t index) {
            return reinterpreted(builder_, members_[index].op->stored(), type_);
        };
        for (const auto& [holder, live] : live_lanes_) {
            Op write = access(holder);
            write.operands.push_back(
                reinterpreted(builder_, network.build(builder_, holder, stored), type_in_memory()));
            write.masked = anchor_.op->masked || !is_whole(live);
            if (write.masked) write.operands.push_back(anchor_.op->masked ? moved_mask(holder) : constant_mask(live));
            builder_.insert(std::move(write));
        }
    }

    Value constant_mask(Bits live) {
        std::vector<std::int64_t> numbers(type_.lanes);
        for (int lane = 0; lane < type_.lanes; ++lane) numbers[lane] = static_cast<std::int64_t>(live >> lane & 1);
        const Value flags = builder_.lanes(integers().scalar, std::move(numbers));
        return builder_.apply(Opcode::NotEqual, {flags, builder_.constant(integers(), 0)});
    }

    const Machine& machine_;
    const StridedGroup& members_;
    bool reads_;
    const StridedAccess& anchor_;
    Builder builder_;
    std::int64_t origin_;
    Type type_;
    /// The bytes in memory of one lane.
    std::int64_t unit_ = 0;
    std::vector<Item> items_;
    std::int64_t last_position_ = 0;
    /// Of each register over memory that is needed.
    std::map<std::int64_t, Bits> live_lanes_;
    /// Under a mask: the lane of the members that each position belongs to.
    std::map<std::int64_t, std::int64_t> owners_;
};

}  // namespace

bool interleave_accesses(const Module& module, Function& function, const Machine& machine) {
    if (machine.lanes() == 1) return false;
    const std::size_t values_before = function.values.size();
    rewrite(module, function, read_through_word);
    join_narrow_accesses(module, function);
    replace_strided_groups(function, [&](Region& region, const StridedGroup& group, Substitution& substitution) {
        if (!Interleaver(module, function, machine, region, group).run(substitution)) return;
        for (const StridedAccess& member : group) region.ops.erase(member.op);
    });
    return function.values.size() > values_before;
}

}  // namespace layc::passes
