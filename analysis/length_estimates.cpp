#include "analysis/length_estimates.hpp"

#include <algorithm>

namespace layc::analysis {
namespace {

using namespace ir;
using Source = LengthEstimate::Source;

/// Where neither a bound nor a layout hints at more.
constexpr std::int64_t usual_longest = 8;

/// Every length is as likely, up to the inline slots that a layout asks for or a bound that is not just a safeguard.
ListLengths guess_lengths(const ArrayType& type, int length) {
    const auto cell = std::ranges::find(type.request.cells, length, &Cell::leaf);
    const std::int64_t asked = cell != type.request.cells.end() ? cell->inline_slots.value_or(0) : 0;
    const std::int64_t bound = type.leaves[length].list->bound;
    const std::int64_t longest = asked > 0 ? asked : bound <= ListLengths::short_bins ? bound : usual_longest;
    ListLengths histogram;
    for (std::int64_t each = 0; each <= longest; ++each) histogram.add(each);
    return histogram;
}

/// Lists that are all empty are probably yet to be filled.
LengthEstimate estimate_for(const Module& module, int type, int length, const Profile* profile,
                            const KnownLengths& loaded) {
    ListLengths counted;
    for (std::size_t index = 0; profile != nullptr && index < profile->arrays.size(); ++index) {
        if (profile->arrays[index].type == type) counted.add(profile->arrays[index].lengths.at(length));
    }
    if (counted.has_items()) return {counted, Source::Profile};
    const auto found = loaded.find({type, length});
    if (found != loaded.end() && found->second.has_items()) return {found->second, Source::LoadedData};
    return {guess_lengths(module.array_types[type], length), Source::Guess};
}

}  // namespace

LengthEstimate::LengthEstimate(const ListLengths& histogram, Source source) : source_(source) {
    double all = 0;
    for (const ListLengths::Bin& bin : histogram.bins) all += static_cast<double>(bin.lists);
    Tail tail;
    double commonest = 0;
    for (std::int64_t index = ListLengths::bin_count; index-- > 0;) {
        if (histogram.bins[index].lists == 0) continue;
        const double share = static_cast<double>(histogram.bins[index].lists) / all;
        tail.length = histogram.mean_in(index);
        tail.lists = std::min(tail.lists + share, 1.0);
        tail.items += share * static_cast<double>(tail.length);
        tails_.insert(tails_.begin(), tail);
        if (index < ListLengths::short_bins) commonest = std::max(commonest, share);
    }
    unevenness_ = 1 - commonest;
}

LengthEstimate::Tail LengthEstimate::tail_at(std::int64_t slots) const {
    const auto found = std::ranges::upper_bound(tails_, slots, {}, &Tail::length);
    return found == tails_.end() ? Tail{} : *found;
}

double LengthEstimate::items_beyond(std::int64_t slots) const {
    const Tail tail = tail_at(slots);
    return tail.items - tail.lists * static_cast<double>(slots);
}

std::int64_t LengthEstimate::slots_for(double share) const {
    return std::ranges::find_if(tails_, [&](const Tail& tail) { return share_longer(tail.length) <= 1 - share; })
        ->length;
}

std::vector<ListEstimates> estimate_lengths(const Module& module, const Profile* profile, const KnownLengths& loaded) {
    std::vector<ListEstimates> estimates(module.array_types.size());
    for (int type = 0; type < std::ssize(estimates); ++type) {
        const std::vector<Leaf>& leaves = module.array_types[type].leaves;
        for (int leaf = 0; leaf < std::ssize(leaves); ++leaf) {
            if (leaves[leaf].is_length())
                estimates[type].emplace(leaf, estimate_for(module, type, leaf, profile, loaded));
        }
    }
    return estimates;
}

const LengthEstimate* lengths_of_loop(const Function& function, const Op& loop,
                                      const std::vector<ListEstimates>& estimates) {
    const Op* end = loop.code == Opcode::For ? function.defined_by(loop.operands[1], Opcode::Convert) : nullptr;
    const Op* load = end != nullptr ? function.defined_by(end->operands[0], Opcode::Load) : nullptr;
    if (load == nullptr || !function.storage(load->storage).is_array()) return nullptr;
    const ListEstimates& lists = estimates[function.storage(load->storage).array_type];
    const auto found = lists.find(load->leaf);
    return found == lists.end() ? nullptr : &found->second;
}

}  // namespace layc::analysis
