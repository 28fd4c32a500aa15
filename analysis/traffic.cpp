#include "analysis/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

namespace layc::analysis {
namespace {

using namespace ir;

/// A sweep that is one too many for the prefetcher costs this many that are not.
constexpr double unforeseen_factor = 4;
/// A sweep brings in the lines beside those that it wants, up to this many times as much.
constexpr double overfetch_factor = 2;
/// Shares closer than this are taken as one.
constexpr double share_resolution = 0.9;

/// A touch, by its place. A run is a group, or one of its planes.
struct Piece {
    int group = 0;
    std::int64_t plane = 0;
    /// In bytes, within a block.
    double offset = 0;
    double size = 0;
    double share = 0;
};

Piece piece_for(const Touch& touch, const Layout& layout) {
    const Placement& placement = layout.placements[touch.stored_leaf];
    const std::vector<std::int64_t>& extents = layout.stored[touch.stored_leaf].extents;
    std::int64_t inner = 0;
    std::int64_t slot = touch.slot;
    for (std::size_t axis = extents.size(); axis-- > 0; slot /= extents[axis])
        inner += slot % extents[axis] * placement.inner_strides[axis];
    const bool has_planes = layout.groups[placement.group].planes > 1;
    return {placement.group, has_planes ? inner : 0,
            static_cast<double>(placement.offset + (has_planes ? 0 : inner)) / byte_bits,
            static_cast<double>(placement.bits) / byte_bits, touch.share};
}

class RunTraffic {
public:
    /// The pieces are in the order of memory.
    RunTraffic(std::span<const Piece> pieces, const Group& group, std::optional<double> step,
               const MemoryPrices& prices)
        : pieces_(pieces),
          group_(group),
          step_(step),
          prices_(prices),
          block_bytes_(static_cast<double>(group.block_bits) / byte_bits) {}

    /// Visits are sorted by how far they get, and each kind pays for the pieces that it reaches.
    Traffic total() const {
        std::vector<double> shares;
        for (const Piece& piece : pieces_) shares.push_back(piece.share);
        std::ranges::sort(shares, std::greater());
        Traffic sum;
        for (auto share = shares.begin(); share != shares.end();) {
            const double least = *share * share_resolution;
            const auto next = std::find_if(share, shares.end(), [&](double other) { return other < least; });
            const Traffic these = at(least, *share);
            const Traffic further = next == shares.end() ? Traffic{} : at(least, *next);
            sum.bytes += these.bytes - further.bytes;
            sum.cycles += these.cycles - further.cycles;
            share = next;
        }
        return sum;
    }

private:
    /// The mean size of the lines that hold the pieces, with `lanes` codes each, if they come again `period` bytes on.
    double covered(double least_share, double lanes, double period) const {
        double bytes = 0;
        const Piece* first = nullptr;
        const Piece* last = nullptr;
        const auto reach = [&](double next) {
            return std::min(last->size * (lanes - 1) + prices_.line, next - last->offset);
        };
        for (const Piece& piece : pieces_) {
            if (piece.share < least_share) continue;
            bytes += last != nullptr ? reach(piece.offset) : 0;
            first = first != nullptr ? first : &piece;
            last = &piece;
        }
        return bytes + reach(first->offset + period);
    }

    /// If this share of the visits touches the pieces whose own is at least `least_share`.
    Traffic at(double least_share, double share) const {
        // Blocks whose size suits the lines straddle fewer of them.
        const auto aligned_bits = std::gcd(group_.block_bits, static_cast<std::int64_t>(prices_.line) * byte_bits);
        const double whole_block = block_bytes_ + prices_.line - static_cast<double>(aligned_bits) / byte_bits;
        const double alone = std::min(covered(least_share, 1, HUGE_VAL), whole_block);
        const bool has_rows = group_.block_length == 1;
        const double missed =
            prices_.missed_line + (alone / prices_.line - 1) * (has_rows ? prices_.next_line : prices_.missed_line);
        if (!step_) return {share * alone, share * missed};

        const auto length = static_cast<double>(group_.block_length);
        const double blocks = *step_ / length;
        const double dense =
            std::min(alone, covered(least_share, blocks <= 1 ? length : 1, std::max(blocks, 1.0) * block_bytes_) *
                                std::min(blocks, 1.0));
        const double bytes = -dense * std::expm1(alone / dense * std::log1p(-share));
        const double swept = std::min(blocks * block_bytes_, overfetch_factor * dense);
        return {bytes, std::min(swept * prices_.streamed_byte, bytes / alone * missed)};
    }

    std::span<const Piece> pieces_;
    const Group& group_;
    std::optional<double> step_;
    const MemoryPrices& prices_;
    double block_bytes_;
};

}  // namespace

Traffic traffic_of(const std::vector<Touch>& touches, const Layout& layout, std::optional<double> step,
                   const MemoryPrices& prices) {
    std::vector<Piece> pieces;
    pieces.reserve(touches.size());
    for (const Touch& touch : touches) pieces.push_back(piece_for(touch, layout));
    std::ranges::sort(pieces, {},
                      [](const Piece& piece) { return std::tuple(piece.group, piece.plane, piece.offset); });

    Traffic total;
    double streams = 0;
    for (auto start = pieces.begin(); start != pieces.end();) {
        const auto end = std::find_if(start, pieces.end(), [&](const Piece& piece) {
            return piece.group != start->group || piece.plane != start->plane;
        });
        const Traffic run = RunTraffic({start, end}, layout.groups[start->group], step, prices).total();
        total.bytes += run.bytes;
        total.cycles += run.cycles;
        streams += std::min(run.bytes, 1.0);
        start = end;
    }
    if (step && streams > prices.streams) total.cycles *= std::lerp(unforeseen_factor, 1.0, prices.streams / streams);
    return total;
}

}  // namespace layc::analysis
