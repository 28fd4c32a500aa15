#include "analysis/prices.hpp"

#include <algorithm>
#include <array>

namespace layc::analysis {
namespace {

using namespace ir;

struct LevelPrices {
    double streamed_byte;
    double missed_line;
};

/// The three caches, and then memory. Lines from the first two arrive mostly while the instructions of a gather run.
constexpr std::array<LevelPrices, 4> level_prices = {{{0.005, 0.05}, {0.025, 0.5}, {0.06, 7}, {0.2, 25}}};
constexpr double prefetched_streams = 24;
constexpr double page_walk = 12;
/// Other data, conflicts and other cores leave one array this much of a cache.
constexpr double usable_share = 0.5;
/// A GPU reads sectors of 32 bytes, and has threads enough to hide any number of streams.
constexpr MemoryPrices device_prices = {32, 0.2, 13, 6.4, 1e9};

}  // namespace

MemoryPrices memory_prices(const Machine& machine, std::optional<double> footprint) {
    if (machine.target == Target::Cuda) return device_prices;
    MemoryPrices prices{.line = static_cast<double>(machine.cache_line), .streams = prefetched_streams};
    double served = 0;
    for (std::size_t level = 0; level < level_prices.size(); ++level) {
        const double held =
            level == machine.caches.size() ? 1
            : footprint ? std::min(1.0, usable_share * static_cast<double>(machine.caches[level]) / (*footprint + 1))
                        : 0;
        const double share = std::max(held - served, 0.0);
        prices.streamed_byte += share * level_prices[level].streamed_byte;
        prices.missed_line += share * level_prices[level].missed_line;
        served += share;
    }
    prices.next_line = prices.missed_line * 0.6;
    return prices;
}

double miss_price(const Machine& machine, std::size_t level, bool is_foreseen) {
    if (level == machine.caches.size()) return is_foreseen ? page_walk / 2 : page_walk;
    const auto of_line = [&](const LevelPrices& prices) {
        const double streamed = prices.streamed_byte * static_cast<double>(machine.cache_line);
        return is_foreseen ? streamed : std::max(streamed, prices.missed_line);
    };
    return of_line(level_prices[level + 1]) - of_line(level_prices[level]);
}

AccessPrices access_prices(const Machine& machine) {
    if (machine.target == Target::Cuda) return {32, 1, 1.5, 4, 20, 2};
    return {machine.lanes(), machine.lanes() > 8 ? 0.6 : 0.4, 1.5, 2.5, 20, 16};
}

double coding_instructions(const Leaf& leaf, const Encoding& encoding, bool encodes) {
    switch (encoding.kind) {
        case Encoding::Kind::Plain: return 0;
        case Encoding::Kind::Integer: return encoding.offset == 0 ? 0.5 : 1.5;
        case Encoding::Kind::Fixed: return encodes ? 22 : 16;
        case Encoding::Kind::Codec: return 10;
        case Encoding::Kind::Float: break;
    }
    if (is_float(encoding.code_for(leaf.scalar))) return 1;
    const double widening = leaf.scalar == Scalar::F64 ? 1 : 0;
    if (encodes) return 14;
    // The top bits of an f32 need only a shift, and processors convert f16 themselves.
    return widening + (encoding.exponent_bits == 8 || encoding == Encoding::floating(5, 10) ? 1.5 : 8);
}

}  // namespace layc::analysis
