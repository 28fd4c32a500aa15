#include "reports/length_table.hpp"

#include <fmt/core.h>

namespace layc::reports {
namespace {

using ir::ListLengths;

constexpr std::int64_t most_even_rows = 17;

/// The shortest length of each row, and then the one after the last row. Long lists make the rows double in width.
std::vector<std::int64_t> row_starts(const ListLengths& lengths) {
    std::int64_t first = 0;
    std::int64_t last = ListLengths::bin_count - 1;
    while (lengths.bins[first].lists == 0) ++first;
    while (lengths.bins[last].lists == 0) --last;
    const bool is_even = last < ListLengths::short_bins;
    const std::int64_t shortest = ListLengths::shortest_in(first);
    std::vector starts{is_even ? shortest
                               : static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(shortest)))};
    while (starts.back() <= ListLengths::shortest_in(last)) {
        const std::int64_t width =
            is_even ? (last - first) / most_even_rows + 1 : std::max<std::int64_t>(starts.back(), 1);
        starts.push_back(is_even ? std::min(starts.back() + width, last + 1) : starts.back() + width);
    }
    return starts;
}

}  // namespace

LengthTable length_table(const ProfileSummary::Array& array, const ProfileSummary::List& list) {
    const ListLengths::Bin total = list.lengths.total();
    if (total.lists == 0) return {};
    const auto all = static_cast<double>(total.lists);
    LengthTable result{fmt::format("Lengths of {}.{}: {} list{}, with {:.3g} items on average", array.name, list.path,
                                   total.lists, total.lists == 1 ? "" : "s", static_cast<double>(total.items) / all),
                       {{{"length", true}, {"lists", true}, {"share", true}, {"up to here", true}}}};
    const std::vector<std::int64_t> starts = row_starts(list.lengths);
    double so_far = 0;
    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
        const std::int64_t low = starts[row];
        const std::int64_t high = starts[row + 1] - 1;
        std::uint64_t lists = 0;
        for (std::int64_t bin = ListLengths::bin_of(low); bin <= ListLengths::bin_of(high); ++bin)
            lists += list.lengths.bins[bin].lists;
        so_far += result.bars.emplace_back(static_cast<double>(lists));
        result.table.rows.push_back({low == high ? std::to_string(low) : fmt::format("{}..={}", low, high),
                                     std::to_string(lists), percentage(result.bars.back(), all),
                                     percentage(so_far, all)});
    }
    const double fullest = std::ranges::max(result.bars);
    for (double& bar : result.bars) bar /= fullest;
    return result;
}

}  // namespace layc::reports
