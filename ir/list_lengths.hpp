// How long the lists of a field were seen to be. It guides choices, and nothing may rely on it for a result.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>

namespace layc::ir {

/// A histogram: a bin for each short length, and then one for each power of two.
struct ListLengths {
    static constexpr int short_bits = 7;
    static constexpr std::int64_t short_bins = 1 << short_bits;
    static constexpr std::int64_t bin_count = short_bins + 31 - short_bits;

    struct Bin {
        std::uint64_t lists = 0;
        /// In all these lists.
        std::uint64_t items = 0;
    };

    std::array<Bin, bin_count> bins = {};

    /// The length is from 0 to max_list_length.
    static std::int64_t bin_of(std::int64_t length) {
        if (length < short_bins) return length;
        return short_bins + static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(length))) - short_bits -
               1;
    }
    static std::int64_t shortest_in(std::int64_t bin) {
        return std::min(bin, short_bins) << std::max<std::int64_t>(bin - short_bins, 0);
    }

    /// Of a bin that holds lists. It is within the bin even if the counts come from a damaged file.
    std::int64_t mean_in(std::int64_t bin) const {
        const auto mean = static_cast<std::int64_t>(bins[bin].items / bins[bin].lists);
        return std::clamp(mean, shortest_in(bin), shortest_in(bin + 1) - 1);
    }

    void add(std::int64_t length, std::uint64_t lists = 1) {
        Bin& bin = bins[bin_of(length)];
        bin.lists += lists;
        bin.items += lists * length;
    }

    void add(const ListLengths& other) {
        for (std::size_t index = 0; index < bins.size(); ++index) {
            bins[index].lists += other.bins[index].lists;
            bins[index].items += other.bins[index].items;
        }
    }

    bool has_items() const {
        return std::any_of(bins.begin() + 1, bins.end(), [](const Bin& bin) { return bin.lists > 0; });
    }

    Bin total() const {
        Bin sum;
        for (const Bin& bin : bins) sum = {sum.lists + bin.lists, sum.items + bin.items};
        return sum;
    }
};

/// By array type and the leaf of a list's length.
using KnownLengths = std::map<std::pair<int, int>, ListLengths>;

}  // namespace layc::ir
