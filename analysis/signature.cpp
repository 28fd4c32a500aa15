#include "analysis/signature.hpp"

#include <algorithm>
#include <cmath>

namespace layc::analysis {
namespace {

enum MoveKind { along_row, along_column, along_diagonal, short_jump, long_jump, move_kinds };

using Distribution = std::array<double, move_kinds>;

struct KnownPattern {
    Signature signature;
    Distribution shares;
};

constexpr KnownPattern known_patterns[] = {
    {Signature::ByRow, {1, 0, 0, 0, 0}},
    {Signature::ByColumn, {0, 1, 0, 0, 0}},
    {Signature::Diagonal, {0, 0, 1, 0, 0}},
    {Signature::Random, {0, 0, 0, 0, 1}},
    {Signature::ByBlock, {0.89, 0, 0, 0.11, 0}},
    {Signature::ByBlock, {0, 0.89, 0, 0.11, 0}},
    // A window of 3 by 3, and steps to any of 4 or 8 neighbours, or to any cell nearby.
    {Signature::Stencil, {0.6, 0, 0, 0.4, 0}},
    {Signature::Stencil, {0, 0.6, 0, 0.4, 0}},
    {Signature::Stencil, {0.5, 0.5, 0, 0, 0}},
    {Signature::Stencil, {0.25, 0.25, 0.5, 0, 0}},
    {Signature::Stencil, {0, 0, 0, 1, 0}},
};

MoveKind kind_of(const Move& move, int rank) {
    double longest = 0;
    for (const double delta : move.delta) longest = std::max(longest, std::abs(delta));
    if (longest > ir::Profile::max_near_move) return long_jump;
    if (std::ranges::count(move.delta, 0) + 1 == std::ssize(move.delta))
        return move.delta[rank - 1] != 0 ? along_row : along_column;
    return longest <= 1 ? along_diagonal : short_jump;
}

}  // namespace

Signature signature_of(const Walk& walk) {
    if (walk.has_neighbours()) return Signature::Stencil;
    Distribution seen{};
    double total = 0;
    for (const Move& move : walk.moves) {
        if (move.delta == ByAxis{}) continue;
        seen[kind_of(move, walk.rank)] += move.share;
        total += move.share;
    }
    const auto distance = [&](const KnownPattern& pattern) {
        double sum = 0;
        for (std::size_t kind = 0; kind < seen.size(); ++kind)
            sum += std::abs(seen[kind] - total * pattern.shares[kind]);
        return sum;
    };
    return std::ranges::min_element(known_patterns, {}, distance)->signature;
}

std::string_view name_of(Signature signature) {
    constexpr std::string_view names[] = {"by row", "by column", "stencil", "by block", "diagonal", "random"};
    return names[static_cast<int>(signature)];
}

}  // namespace layc::analysis
