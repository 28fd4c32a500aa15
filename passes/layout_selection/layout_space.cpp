#include "passes/layout_selection/layout_space.hpp"

#include <algorithm>
#include <map>

#include "passes/data_reduction/encodings.hpp"
#include "passes/layout_selection/inline_sizes.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Fills a cache line with 32-bit leaves, and whole vectors on every target.
constexpr std::int64_t lanes_per_block = 16;
/// Loops take the lines of larger blocks too far out of order for a prefetcher, and a few streams are faster than one.
constexpr std::int64_t max_block_bytes = 1024;
constexpr std::int64_t max_block_parts = 8;
/// Shares that differ by less than this factor are alike.
constexpr double share_step = 1.5;

std::vector<Bundle::Storage> storages_for(const Cell& cell, const Leaf& leaf, bool is_compared, bool optimizes_size) {
    if (cell.encoding) return {{*cell.encoding, cell.key_bits}};
    std::vector<Bundle::Storage> storages;
    for (const Encoding& encoding : encodings_for(leaf, optimizes_size))
        storages.push_back({encoding, cell.key_bits, !optimizes_size && encoding.bits_for(leaf.scalar) < byte_bits});
    if (!is_compared || !leaf.limits || cell.key_bits != 0 || optimizes_size) return storages;
    const Encoding first = storages.front().encoding;
    for (const int key_bits : {8, 16}) {
        if (2 * key_bits < first.bits_for(leaf.scalar)) storages.push_back({first, key_bits});
    }
    return storages;
}

bool are_alike(const Bundle& a, const Bundle& b) {
    const auto is_close = [](double x, double y) { return x <= y * share_step && y <= x * share_step; };
    return std::ranges::equal(a.shares, b.shares, is_close) && a.is_link == b.is_link && a.group == b.group &&
           a.storages == b.storages && a.list == b.list && a.is_walked == b.is_walked;
}

ir::Slots slots_for(const Pick& pick) {
    const bool has_rows = pick.kind != Arrangement::Kind::Soa && pick.kind != Arrangement::Kind::Aosoa;
    return pick.is_whole || has_rows ? ir::Slots::Whole : ir::Slots::Split;
}

/// Into groups of about equal size, in the order of the leaves.
void divide_large_blocks(LayoutPlan& plan, int group, const std::vector<Leaf>& leaves) {
    const auto bits_of = [&](const Cell& cell) {
        const Leaf& leaf = leaves[cell.leaf];
        // A length takes no room here, so that it stays with its first item.
        const std::int64_t slots =
            cell.slot ? 1 : leaf.slot_count() * (leaf.is_length() ? 0 : cell.inline_slots.value_or(1));
        return cell.group != group ? 0 : cell.encoding->bits_for(leaf.scalar) * slots;
    };
    std::int64_t total = 0;
    for (const Cell& cell : plan.cells) total += bits_of(cell);
    const std::int64_t parts =
        std::min((total * lanes_per_block / byte_bits - 1) / max_block_bytes + 1, max_block_parts);
    if (parts <= 1) return;
    std::map<std::int64_t, int> groups{{0, group}};
    std::int64_t before = 0;
    for (Cell& cell : plan.cells) {
        if (cell.group != group) continue;
        const auto [part, is_new] = groups.try_emplace(std::min(before * parts / total, parts - 1), plan.groups.size());
        if (is_new) plan.groups.push_back({Arrangement::Kind::Aosoa, lanes_per_block});
        before += bits_of(cell);
        cell.group = part->second;
    }
}

}  // namespace

void set_inline_slots(LayoutPlan& plan, const std::vector<Leaf>& leaves, int length, std::int64_t slots) {
    for (Cell& cell : plan.cells) {
        if (leaves[cell.leaf].list && cell.leaf - leaves[cell.leaf].list->distance == length) cell.inline_slots = slots;
    }
}

bool leaves_no_choice(const ArrayType& type) {
    return type.request.is_complete() && std::ranges::all_of(spelled_out_request(type).cells, [&](const Cell& cell) {
               return cell.inline_slots || !type.leaves[cell.leaf].list;
           });
}

LayoutPlan spelled_out_request(const ArrayType& type) {
    LayoutPlan request = type.request;
    if (!request.groups.empty() && request.cells.empty()) return request.completed(type.leaves.size());
    for (int leaf = 0; type.request.cells.empty() && leaf < std::ssize(type.leaves); ++leaf)
        request.cells.push_back({.leaf = leaf});
    return request;
}

LayoutSpace::LayoutSpace(const ArrayType& type, const analysis::AccessSummary& traversals,
                         const analysis::ListEstimates& lengths, bool optimizes_size)
    : leaves_(type.leaves), request_(spelled_out_request(type)) {
    std::vector<std::vector<double>> shares(type.leaves.size(), std::vector<double>(traversals.size()));
    std::vector<bool> is_compared(type.leaves.size());
    std::vector<bool> is_link(type.leaves.size());
    std::vector<bool> is_walked(type.leaves.size());
    for (std::size_t index = 0; index < traversals.size(); ++index) {
        for (const analysis::LeafUse& use : traversals[index].uses) {
            const int leaf = use.leaf + (type.leaves[use.leaf].is_length() ? 1 : 0);
            shares[leaf][index] = std::max(shares[leaf][index], use.share);
            if (use.spread && !type.leaves[leaf].list) is_compared[leaf] = true;
            if (use.is_link) is_link[leaf] = true;
            if (use.inner_lanes > 1 && !type.leaves[leaf].list) is_walked[leaf] = true;
        }
    }
    for (std::size_t index = 0; index < request_.cells.size(); ++index) {
        const Cell& cell = request_.cells[index];
        const Leaf& leaf = type.leaves[cell.leaf];
        if (leaf.is_length()) continue;
        Bundle bundle{
            {}, storages_for(cell, leaf, is_compared[cell.leaf], optimizes_size), cell.group, shares[cell.leaf]};
        bundle.is_link = is_link[cell.leaf];
        bundle.is_walked = is_walked[cell.leaf];
        if (leaf.list) bundle.list = cell.leaf - leaf.list->distance;
        auto found = std::ranges::find_if(bundles_, [&](const Bundle& other) { return are_alike(bundle, other); });
        if (found == bundles_.end()) found = bundles_.insert(found, std::move(bundle));
        found->is_one_scalar = found->cells.empty() && (cell.slot || leaf.extents.empty());
        found->has_open_slots |= !cell.group && !cell.slots && leaf.is_item();
        if (leaf.list && leaf.list->distance == 1) {
            found->inline_sizes =
                cell.inline_slots ? std::vector{*cell.inline_slots}
                                  : inline_sizes(type.leaves, *found->list, lengths.at(*found->list), optimizes_size);
        }
        found->cells.push_back(index);
    }
    for (Bundle& bundle : bundles_) {
        for (std::size_t index = 0; index < traversals.size(); ++index)
            bundle.heat += traversals[index].visits * bundle.shares[index];
    }
    std::ranges::stable_sort(bundles_, std::greater(), &Bundle::heat);
}

Draft LayoutSpace::normalized(Draft draft) const {
    // Rows of one scalar are a plane.
    for (std::size_t index = 0; index < draft.size() && draft.size() > 1; ++index) {
        const auto is_beside = [&](const Pick& other) { return other.shares_group(draft[index]); };
        if (bundles_[index].is_one_scalar && std::ranges::count_if(draft, is_beside) == 1)
            draft[index].kind = Arrangement::Kind::Soa;
    }
    std::map<std::pair<Arrangement::Kind, int>, int> numbers;
    for (std::size_t index = 0; index < draft.size(); ++index) {
        Pick& pick = draft[index];
        const Bundle& bundle = bundles_[index];
        if (bundle.group) {
            pick.kind = request_.groups[*bundle.group].kind;
            pick.number = -1 - *bundle.group;
        } else {
            const int number = pick.kind == Arrangement::Kind::Soa ? 0 : pick.number;
            pick.number = numbers.try_emplace({pick.kind, number}, numbers.size()).first->second;
        }
        if (pick.kind != Arrangement::Kind::Soa && bundle.storages[pick.storage].needs_plane) pick.storage = 0;
        pick.is_whole &=
            pick.kind == Arrangement::Kind::Soa && bundle.has_open_slots && !bundle.storages[pick.storage].needs_plane;
    }
    return draft;
}

LayoutPlan LayoutSpace::plan_for(const Draft& draft) const {
    LayoutPlan plan = request_;
    for (std::size_t index = 0; index < draft.size(); ++index) {
        const Bundle& bundle = bundles_[index];
        if (!bundle.inline_sizes.empty())
            set_inline_slots(plan, leaves_, *bundle.list, bundle.inline_sizes[draft[index].inline_size]);
    }
    for (std::size_t index = 0; index < draft.size(); ++index) {
        const Pick& pick = draft[index];
        const Bundle& bundle = bundles_[index];
        const int group = bundle.group.value_or(static_cast<int>(request_.groups.size()) + pick.number);
        if (group == std::ssize(plan.groups))
            plan.groups.push_back({pick.kind, pick.kind == Arrangement::Kind::Aosoa ? lanes_per_block : 1});
        for (const std::size_t member : bundle.cells) {
            Cell& cell = plan.cells[member];
            cell.group = group;
            cell.encoding = bundle.storages[pick.storage].encoding;
            cell.key_bits = bundle.storages[pick.storage].key_bits;
            if (!cell.slots && cell.inline_slots > 0) cell.slots = slots_for(pick);
            if (!leaves_[cell.leaf].list || leaves_[cell.leaf].list->distance != 1) continue;
            Cell& length = plan.cells[member - 1];
            length = {.leaf = length.leaf, .group = group, .encoding = Encoding{}, .inline_slots = cell.inline_slots};
        }
    }
    const auto picked = static_cast<int>(plan.groups.size());
    for (auto group = static_cast<int>(request_.groups.size()); group < picked; ++group) {
        if (plan.groups[group].kind == Arrangement::Kind::Aosoa) divide_large_blocks(plan, group, leaves_);
    }
    if (plan.groups.empty()) plan.groups.emplace_back();
    return plan;
}

}  // namespace layc::passes
