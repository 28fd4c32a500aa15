#include "passes/layout_selection/inline_sizes.hpp"

#include <algorithm>
#include <set>

#include "analysis/layout_cost.hpp"
#include "analysis/list_cost.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::LengthEstimate;

/// Lists within both are short.
constexpr std::int64_t short_slots = 16;
constexpr double short_bytes = 512;
/// Beyond these, an arena's extra step is too small a part of the work to matter.
constexpr std::int64_t most_inline_slots = 128;
constexpr double most_inline_bytes = 4096;

constexpr double length_bytes = 4;
constexpr double spill_word_bytes = 8;
/// An arena may grow this much before it is compacted.
constexpr double arena_slack = 1.25;
/// The memory that lists may take, against CSR's; and that for short ones with next to no items beyond their slots.
constexpr double memory_factor = 2;
constexpr double short_memory_factor = 3;
constexpr double negligible_items = 0.002;

bool is_short_list(std::int64_t slots, double bytes) {
    return slots <= short_slots && static_cast<double>(slots) * bytes <= short_bytes;
}

/// As it is declared.
double item_bytes(const std::vector<Leaf>& leaves, int length) {
    std::int64_t bytes = 0;
    for (const int item : item_leaves(leaves, length))
        bytes += byte_size(leaves[item].scalar) * (leaves[item].slot_count() / leaves[length].slot_count());
    return static_cast<double>(bytes);
}

}  // namespace

double csr_bytes(const std::vector<Leaf>& leaves, int length, const LengthEstimate& lengths) {
    return length_bytes + item_bytes(leaves, length) * lengths.mean();
}

std::vector<std::int64_t> inline_sizes(const std::vector<Leaf>& leaves, int length, const LengthEstimate& lengths,
                                       bool optimizes_size) {
    const std::int64_t bound = leaves[length].list->bound;
    const double bytes = item_bytes(leaves, length);
    if (lengths.source() == LengthEstimate::Source::Guess) {
        if (!is_short_list(bound, bytes)) return {0};
        return optimizes_size ? std::vector<std::int64_t>{0, bound} : std::vector{bound};
    }
    std::set<std::int64_t> sizes{bound};
    for (const double share : {0.5, 0.75, 0.9, 0.97, 0.99, 0.999, 1.0}) sizes.insert(lengths.slots_for(share));
    for (std::int64_t slots = 1; slots <= std::min(short_slots, lengths.slots_for(0.999)); ++slots) sizes.insert(slots);

    const double csr = csr_bytes(leaves, length, lengths);
    std::vector<std::int64_t> allowed{0};
    for (const std::int64_t slots : sizes) {
        const double in_place = static_cast<double>(slots) * bytes;
        if (slots == 0 || slots > std::min(bound, most_inline_slots) || in_place > most_inline_bytes) continue;
        const double beyond = lengths.items_beyond(slots);
        const double memory =
            length_bytes + in_place + (slots < bound ? spill_word_bytes + arena_slack * beyond * bytes : 0);
        const bool holds_all = is_short_list(slots, bytes) && beyond <= negligible_items * lengths.mean();
        const double most = (holds_all ? short_memory_factor : memory_factor) * csr;
        if (memory <= std::max(most, csr + spill_word_bytes)) allowed.push_back(slots);
    }
    return allowed;
}

std::vector<std::int64_t> inline_sizes_to_try(const std::vector<Leaf>& leaves, int length,
                                              const LengthEstimate& lengths) {
    const std::vector<std::int64_t> allowed = inline_sizes(leaves, length, lengths, false);
    std::set<std::int64_t> sizes{0, allowed.back()};
    for (const double share : {0.5, 0.9, 1.0}) {
        const std::int64_t slots = lengths.slots_for(share);
        const bool is_guess = lengths.source() == LengthEstimate::Source::Guess;
        if (is_guess ? is_short_list(slots, item_bytes(leaves, length)) : std::ranges::binary_search(allowed, slots))
            sizes.insert(slots);
    }
    return {sizes.begin(), sizes.end()};
}

bool pads_lists_too_much(const std::vector<Leaf>& leaves, const Layout& layout,
                         const analysis::ListEstimates& lengths) {
    if (layout.arenas.empty()) return false;
    double others = 0;
    for (const Leaf& leaf : leaves)
        others += leaf.list ? 0 : static_cast<double>(byte_size(leaf.scalar) * leaf.slot_count());
    if (layout.bytes_per_element() - analysis::stored_bytes(layout) <= (memory_factor - 1) * others) return false;
    double csr = others;
    for (const auto& [length, estimate] : lengths) {
        if (estimate.source() == LengthEstimate::Source::Guess) return true;
        csr += csr_bytes(leaves, length, estimate) * static_cast<double>(leaves[length].slot_count());
    }
    return layout.bytes_per_element() + arena_slack * analysis::arena_bytes(layout, lengths) > memory_factor * csr;
}

}  // namespace layc::passes
