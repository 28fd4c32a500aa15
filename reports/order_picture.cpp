#include "reports/order_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/markup.hpp"

namespace layc::reports {
namespace {

constexpr std::int64_t sample_side = 16;
constexpr std::int64_t most_sample_side = 48;
// In pixels.
constexpr double sample_width = 576;
constexpr double narrowest_numbered_cell = 28;

/// The two fastest, as rows and columns.
std::pair<int, int> drawn_axes(const ir::Order& order, int rank) {
    const std::vector<int> axes = order.slowest_first(rank);
    return std::minmax(axes[rank - 2], axes[rank - 1]);
}

}  // namespace

std::vector<std::int64_t> sample_extents(const ir::Order& order, int rank) {
    const bool needs_cube = order.kind == ir::Order::Kind::Morton || order.kind == ir::Order::Kind::User;
    std::vector<std::int64_t> extents(rank, needs_cube ? sample_side : 1);
    if (needs_cube) return extents;
    const auto [down, across] = drawn_axes(order, rank);
    for (const int axis : {down, across}) {
        const std::int64_t tile = order.tile.empty() ? 0 : order.tile[axis];
        extents[axis] = axis == down ? std::clamp<std::int64_t>(tile * 3 / 2, 10, most_sample_side)
                                     : std::clamp<std::int64_t>(tile * 9 / 4, sample_side, most_sample_side);
    }
    return extents;
}

void paint_order(const ir::Layout& layout, int rank, const std::vector<std::int64_t>& positions,
                 std::int64_t cache_line, double left, std::string& svg, double& y) {
    const std::vector<std::int64_t> extents = sample_extents(layout.order(), rank);
    const auto [down, across] = drawn_axes(layout.order(), rank);
    const auto step_of = [&](int axis) { return ir::product({extents.begin() + axis + 1, extents.end()}); };
    const ir::Group& group = layout.groups.front();
    const double lines_per_position =
        static_cast<double>(group.block_bits) / static_cast<double>(group.block_length * cache_line * ir::byte_bits);
    const double size = sample_width / static_cast<double>(std::max(extents[down], extents[across]));

    const std::string caption = fmt::format("{} at {}: axis {} down, axis {} across{}", to_string(layout.order()),
                                            fmt::join(extents, "x"), down, across, rank > 2 ? ", the others 0" : "");
    svg +=
        fmt::format("<g class=\"order\"><text x=\"{}\" y=\"{:.1f}\">{}</text>\n", left, y + 14, escape_markup(caption));
    y += 22;
    std::map<std::int64_t, std::string> path;
    std::string numbers;
    for (std::int64_t row = 0; row < extents[down]; ++row, y += size) {
        for (std::int64_t column = 0; column < extents[across]; ++column) {
            const std::int64_t position = positions[row * step_of(down) + column * step_of(across)];
            const double x = left + static_cast<double>(column) * size;
            const double line = std::floor(static_cast<double>(position) * lines_per_position);
            svg += fmt::format(
                "<rect x=\"{0:.1f}\" y=\"{1:.1f}\" width=\"{2:.1f}\" height=\"{2:.1f}\" fill=\"hsl({3:.0f},68%,86%)\" "
                "stroke=\"#fff\"><title>[{4}, {5}] is at position {6}</title></rect>\n",
                x, y, size, std::fmod(210 + 137 * line, 360), row, column, position);
            path[position] = fmt::format("{:.1f},{:.1f} ", x + size / 2, y + size / 2);
            if (size >= narrowest_numbered_cell && position >= 0 && position < 10'000)
                numbers += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\">{}</text>", x + 2, y + 11, position);
        }
    }
    svg += R"(<polyline fill="none" stroke="#39434f" stroke-opacity=".45" pointer-events="none" points=")";
    for (const auto& [position, point] : path) svg += point;
    svg += fmt::format(
        "\"/>\n{}<text x=\"{}\" y=\"{:.1f}\" class=\"note\">Numbers are positions, and the line follows them. "
        "Neighbours of one colour share a cache line.</text></g>\n",
        numbers, left, y + 16);
    y += 24;
}

}  // namespace layc::reports
