#include "passes/lower/strided_groups.hpp"

#include <algorithm>
#include <numeric>

namespace layc::passes {

using namespace ir;

namespace {

/// These keep the search linear and its arithmetic in range.
constexpr std::size_t max_group_size = 256;
constexpr std::size_t max_open_groups = 32;
constexpr std::int64_t max_offset = std::int64_t{1} << 40;

bool is_near(std::int64_t bytes) { return bytes > -max_offset && bytes < max_offset; }
bool is_near(const StridedAccess& access) { return is_near(access.address.constant) && is_near(access.stride()); }
std::int64_t lane_unit(const StridedAccess& access) { return std::min<std::int64_t>(access.size(), 4); }

bool is_strided(const StridedAccess& access) {
    return access.type.is_vector() && access.stride() % lane_unit(access) == 0 &&
           (access.op->lanes > 1 || (access.stride() > access.size() && is_near(access)));
}

bool may_overlap(const Function& function, const StridedAccess& one, const StridedAccess& other) {
    if (!analysis::may_share_memory(function, one.address.root, other.address.root)) return false;
    const auto is_even = [](const StridedAccess& access) {
        return (access.op->code == Opcode::Read || access.op->code == Opcode::Write) && is_near(access);
    };
    if (!is_even(one) || !is_even(other) || one.address.root != other.address.root) return true;
    // Both repeat with this period, whatever the terms are.
    std::int64_t period = std::gcd(one.stride(), other.stride());
    auto differences = one.address.terms;
    for (const auto& [term, factor] : other.address.terms) {
        if (!is_near(factor) || !is_near(differences[term])) return true;
        differences[term] -= factor;
    }
    for (const auto& [term, factor] : differences) {
        if (!is_near(factor)) return true;
        period = std::gcd(period, factor);
    }
    if (one.address.differs_by_constant(other.address) && one.stride() >= 0 && other.stride() >= 0) {
        const auto ends_before = [](const StridedAccess& first, const StridedAccess& second) {
            return first.offset_of(first.type.lanes - 1) + first.size() <= second.address.constant;
        };
        if (ends_before(one, other) || ends_before(other, one)) return false;
    }
    if (period == 0) return true;
    const std::int64_t gap = ((other.address.constant - one.address.constant) % period + period) % period;
    return gap < one.size() * one.op->lanes || period - gap < other.size() * other.op->lanes;
}

class GroupFinder {
public:
    GroupFinder(const Function& function, Opcode code) : function_(function), code_(code) {}

    std::vector<StridedGroup> run(Region& region) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (analysis::reads_memory(op->code) || analysis::writes_memory(op->code)) {
                visit({function_, op});
            } else {
                pass_over(*op);
                walk_inside(*op, [&](const Op& inner) { pass_over(inner); });
            }
        }
        close_if([](const OpenGroup&) { return true; });
        return std::move(closed_);
    }

private:
    struct OpenGroup {
        StridedGroup members;
        /// For Reads, the writes since the first, which no member may be moved before.
        StridedGroup writes;
    };

    template <class Test>
    void close_if(const Test& test) {
        std::erase_if(open_, [&](OpenGroup& group) {
            if (!test(group)) return false;
            closed_.push_back(std::move(group.members));
            return true;
        });
    }

    bool overlaps_any(const StridedAccess& access, const StridedGroup& others) const {
        return std::ranges::any_of(others, [&](const auto& other) { return may_overlap(function_, access, other); });
    }

    bool shares_memory(const OpenGroup& group, Value root) const {
        return analysis::may_share_memory(function_, group.members[0].address.root, root);
    }

    void pass_over(const Op& op) {
        if (open_.empty()) return;
        if (analysis::writes_memory(op.code) || (code_ == Opcode::Write && analysis::reads_memory(op.code))) {
            const Value root = analysis::linear_address(function_, op.operands[0]).root;
            return close_if([&](const OpenGroup& group) { return shares_memory(group, root); });
        }
        // A check may be what makes a later read safe, but after a failed one nobody misses a write.
        const Effect effect = info(op.code).effect;
        const bool is_harmless = effect <= Effect::Reads || !op.regions.empty() || op.code == Opcode::Yield ||
                                 op.code == Opcode::Stack || (op.code == Opcode::Check && code_ == Opcode::Write);
        if (!is_harmless) close_if([](const OpenGroup&) { return true; });
    }

    static bool belong_together(const StridedAccess& one, const StridedAccess& other) {
        const bool are_alike = one.size() < 4 ? one.op->memory == other.op->memory : other.size() >= 4;
        return are_alike && one.op->mask() == other.op->mask() && one.stride() == other.stride() &&
               one.op->lanes == other.op->lanes && one.address.differs_by_constant(other.address) && is_near(one) &&
               is_near(other) && (one.address.constant - other.address.constant) % lane_unit(one) == 0;
    }

    void visit(const StridedAccess& access) {
        if (code_ == Opcode::Write) {
            close_if([&](const OpenGroup& group) { return overlaps_any(access, group.members); });
        } else if (analysis::writes_memory(access.op->code)) {
            for (OpenGroup& group : open_) {
                if (shares_memory(group, access.address.root)) group.writes.push_back(access);
            }
        }
        if (access.op->code != code_ || !is_strided(access)) return;
        close_if([&](const OpenGroup& group) {
            return open_.size() == max_open_groups ||
                   (belong_together(group.members[0], access) &&
                    (group.members.size() == max_group_size || overlaps_any(access, group.writes)));
        });
        const auto own = std::ranges::find_if(
            open_, [&](const OpenGroup& group) { return belong_together(group.members[0], access); });
        (own != open_.end() ? *own : open_.emplace_back()).members.push_back(access);
    }

    const Function& function_;
    Opcode code_;
    std::vector<OpenGroup> open_;
    std::vector<StridedGroup> closed_;
};

void replace_groups_in(Function& function, Region& region, Opcode code, const GroupReplacer& replace,
                       Substitution& substitution) {
    for (Op& op : region.ops) {
        for (Region& inner : op.regions) replace_groups_in(function, inner, code, replace, substitution);
    }
    for (const StridedGroup& group : GroupFinder(function, code).run(region)) replace(region, group, substitution);
}

}  // namespace

StridedAccess::StridedAccess(const Function& function, Builder::Position access)
    : op(access),
      address(analysis::linear_address(function, op->operands[0])),
      type(function.type(op->results.empty() ? op->stored() : op->result())) {}

void replace_strided_groups(Function& function, const GroupReplacer& replace) {
    // One kind at a time, since a read that moves up and a write that moves down could pass each other.
    for (const Opcode code : {Opcode::Read, Opcode::Write}) {
        Substitution substitution(function);
        replace_groups_in(function, function.body, code, replace, substitution);
        walk(function.body, [&](Op& op) { substitution.apply(op); });
    }
}

}  // namespace layc::passes
