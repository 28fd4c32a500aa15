#include "passes/selective/cold_rows.hpp"

#include <map>

namespace layc::passes {
namespace {

using namespace ir;

/// A wasted prefetch costs about this share of a miss.
constexpr double min_chance = 0.1;
/// More would only queue up behind each other.
constexpr std::size_t max_lines = 16;

/// Collects the places that at least `least` of all iterations touch at `index`.
void find_likely(const Region& region, Value index, double share, double least, std::set<analysis::Place>& places) {
    if (share < least) return;
    for (const Op& op : region.ops) {
        if (is_access(op.code) && !op.indices().empty() && op.indices()[0] == index)
            places.emplace(op.storage, op.leaf);
        for (const Region& inner : op.regions) {
            const double first = share_of_first_side(op);
            const double chance = op.code != Opcode::If ? 1 : &inner == op.regions.data() ? first : 1 - first;
            find_likely(inner, index, share * chance, least, places);
        }
    }
}

}  // namespace

std::vector<analysis::Place> leaves_to_prefetch(const Module& module, const Function& function, const Op& loop,
                                                const RowFilter& filter, std::int64_t cache_line) {
    std::set<analysis::Place> likely;
    find_likely(loop.body(), loop.body().arguments[0], 1, min_chance * filter.share, likely);
    // Each group's leaves by their offsets.
    std::map<std::pair<StorageId, int>, std::map<std::int64_t, int>> groups;
    for (const auto& [array, leaf] : likely) {
        if (module.rank(function.storage(array)) != 1 || filter.planes.contains({array, leaf})) continue;
        const Placement& placement = module.array_types[function.storage(array).array_type].layout.placements[leaf];
        groups[{array, placement.group}].emplace(placement.offset / byte_bits, leaf);
    }
    std::vector<analysis::Place> chosen;
    for (const auto& [group, leaves] : groups) {
        // Rows start anywhere in a line, so only addresses at most a line apart are sure to skip none.
        for (auto leaf = leaves.begin(); leaf != leaves.end() && chosen.size() < max_lines;) {
            chosen.emplace_back(group.first, leaf->second);
            const auto farthest = std::prev(leaves.upper_bound(leaf->first + cache_line));
            leaf = farthest == leaf ? std::next(leaf) : farthest;
        }
    }
    return chosen;
}

}  // namespace layc::passes
