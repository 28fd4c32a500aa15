#include "support/suggestion.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace layc {
namespace {

/// Longer names are not slips of the hand, and comparing them would take quadratic time.
constexpr std::size_t longest_name = 128;

std::string lower_case(std::string_view name) {
    std::string lowered(name);
    for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lowered;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> before(to.size() + 1), last(to.size() + 1), row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        before.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
            if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known) {
    if (name.size() > longest_name) return {};
    const std::string lowered = lower_case(name);
    std::optional<std::string> nearest;
    std::size_t least = longest_name;
    for (const std::string& candidate : known) {
        const std::size_t longer = std::max(name.size(), candidate.size());
        const std::size_t allowed = longer / 3;
        if (candidate == name || longer - std::min(name.size(), candidate.size()) > allowed) continue;
        const std::size_t distance = edit_distance(lowered, lower_case(candidate));
        if (distance > allowed || distance >= least) continue;
        least = distance;
        nearest = candidate;
    }
    return nearest;
}

}  // namespace layc
