// How long lists are taken to be: as a profile or the loaded data has them, or else as the source suggests.
#pragma once

#include <map>
#include <vector>

#include "ir/module.hpp"
#include "ir/profile.hpp"

namespace layc::analysis {

class LengthEstimate {
public:
    enum class Source { Guess, LoadedData, Profile };

    /// The histogram holds at least one list.
    LengthEstimate(const ir::ListLengths& histogram, Source source);

    Source source() const { return source_; }
    double mean() const { return items_beyond(0); }
    /// The share of the lists that have more items than this.
    double share_longer(std::int64_t slots) const { return tail_at(slots).lists; }
    /// The items that so many slots cannot hold, for each list.
    double items_beyond(std::int64_t slots) const;
    /// The fewest slots that hold this share of the lists. Lists in a wide bin are taken to have its mean length.
    std::int64_t slots_for(double share) const;
    /// The share of the lists that do not have the commonest length, so that the end of a loop over them is a surprise.
    double unevenness() const { return unevenness_; }

private:
    /// The lists of this length and more, and their items, as parts of all lists.
    struct Tail {
        std::int64_t length = 0;
        double lists = 0;
        double items = 0;
    };

    Tail tail_at(std::int64_t slots) const;

    Source source_;
    std::vector<Tail> tails_;
    double unevenness_ = 0;
};

/// By the leaf of each list's length.
using ListEstimates = std::map<int, LengthEstimate>;

/// By array type.
std::vector<ListEstimates> estimate_lengths(const ir::Module& module, const ir::Profile* profile,
                                            const ir::KnownLengths& loaded);

/// Of the list, if the operation is a loop that ends at its length. Otherwise null.
const LengthEstimate* lengths_of_loop(const ir::Function& function, const ir::Op& loop,
                                      const std::vector<ListEstimates>& estimates);

}  // namespace layc::analysis
