#include "passes/layout_selection/list_reasons.hpp"

#include <fmt/core.h>

#include "passes/layout_selection/inline_sizes.hpp"
#include "passes/layout_selection/layout_space.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::LengthEstimate;

std::string size_reason(const ListLayout& list, const Leaf& length, const LengthEstimate& lengths) {
    if (lengths.source() == LengthEstimate::Source::Guess) {
        if (!list.arena) return fmt::format("inline(all), since its bound of {} is small", length.list->bound);
        return "inline(0), since its lengths are unknown and slots might go to waste; a profile would tell";
    }
    const std::string seen =
        fmt::format("{} has {:.3g} items a list, and at most {} in 99% of them",
                    lengths.source() == LengthEstimate::Source::Profile ? "the profile" : "the data", lengths.mean(),
                    lengths.slots_for(0.99));
    if (!list.arena) return fmt::format("inline(all), which needs no arena; {}", seen);
    if (list.inline_slots == 0) return fmt::format("inline(0), since slots would not repay their memory; {}", seen);
    return fmt::format("inline({}), which holds {:.4g}% of the lists; {}", list.inline_slots,
                       100 * (1 - lengths.share_longer(list.inline_slots)), seen);
}

/// By the traversal that touches most items.
std::string slots_reason(const ArrayType& type, int length, ir::Slots slots,
                         const analysis::AccessSummary& traversals) {
    const analysis::Traversal* busiest = nullptr;
    double most = 0;
    for (const analysis::Traversal& traversal : traversals) {
        double items = 0;
        for (const analysis::LeafUse& use : traversal.uses) {
            const Leaf& leaf = type.leaves[use.leaf];
            if (leaf.is_item() && use.leaf - leaf.list->distance == length)
                items += traversal.visits * use.share * use.repeats;
        }
        if (items > most) most = items, busiest = &traversal;
    }
    const char* name = slots == ir::Slots::Split ? "split" : "whole";
    if (busiest == nullptr) return fmt::format("{}, as the rest of its group is", name);
    const std::string place = fmt::format("`{}` (line {})", busiest->kernel, busiest->location.line);
    if (slots == ir::Slots::Split && !busiest->step)
        return fmt::format("split, although {} visits the lists in no order: rows would cost more in all", place);
    if (slots == ir::Slots::Split)
        return fmt::format("split, since {} visits the lists in order, and so reads one slot of many together", place);
    return fmt::format("whole, since {} {}", place,
                       busiest->step ? "does best to take one list at a time" : "visits the lists in no order");
}

}  // namespace

std::vector<std::string> reasons_for_lists(const ArrayType& type, const analysis::AccessSummary& traversals,
                                           const analysis::ListEstimates& lengths) {
    const LayoutPlan request = spelled_out_request(type);
    std::vector<std::string> lines;
    for (const ListLayout& list : type.layout.lists) {
        const int length = type.layout.plan.cells[list.length].leaf;
        const Leaf& leaf = type.leaves[length];
        const LengthEstimate& estimate = lengths.at(length);
        const auto add = [&](const std::string& text) { lines.push_back(fmt::format("{}: {}.", leaf.path, text)); };
        const Cell& asked = request.cells[list.items.front()];
        if (!asked.inline_slots) add(size_reason(list, leaf, estimate));
        if (list.inline_slots > 0 && !asked.slots && !asked.group)
            add(slots_reason(type, length, *type.layout.plan.cells[list.items.front()].slots, traversals));
        if (estimate.source() == LengthEstimate::Source::Guess) continue;
        const Layout& layout = type.layout;
        double bits = layout.placements[list.length].bits + (list.arena ? word_bits : 0);
        for (const int item : list.items)
            bits += static_cast<double>(layout.placements[item].bits * layout.stored[item].slot_count()) /
                    static_cast<double>(leaf.slot_count());
        const double spilled =
            list.arena ? estimate.items_beyond(list.inline_slots) * layout.arenas[*list.arena].bytes_per_element() : 0;
        add(fmt::format("{:.4g} bytes a list on average, where an offset into flat arrays (CSR) would make it {:.4g}",
                        bits / byte_bits + spilled, csr_bytes(type.leaves, length, estimate)));
    }
    return lines;
}

}  // namespace layc::passes
