#include "ir/profile.hpp"

#include <algorithm>

namespace layc::ir {

double Profile::Steps::mean_distance() const {
    return moves() == 0 ? 0 : static_cast<double>(distance) / static_cast<double>(moves());
}

Profile::Pattern Profile::Steps::pattern() const {
    if (moves() == 0) return Pattern::Single;
    // The rest are the jumps from one row or run to the next.
    const auto is_most = [&](Count part) { return part > moves() / 2; };
    if (is_most(adjacent)) return Pattern::Dense;
    if (is_most(repeated)) return Pattern::Strided;
    // In no order, half of the steps would go each way.
    return std::min(forward, backward) <= moves() / 8 ? Pattern::Sparse : Pattern::Random;
}

Profile::Count Profile::calls(std::string_view kernel) const {
    const auto found = std::ranges::find(kernels, kernel, &Kernel::name);
    return found == kernels.end() ? 0 : found->calls;
}

std::optional<Profile::Count> Profile::elements(int array_type) const {
    std::optional<Count> most;
    for (const Array& array : arrays) {
        if (array.type == array_type) most = std::max(most.value_or(0), array.elements);
    }
    return most;
}

std::string_view name_of(Profile::Pattern pattern) {
    constexpr std::string_view names[] = {"single", "dense", "strided", "sparse", "random"};
    return names[static_cast<int>(pattern)];
}

}  // namespace layc::ir
