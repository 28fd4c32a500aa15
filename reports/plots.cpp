#include "reports/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/markup.hpp"

namespace layc::reports {
namespace {

constexpr std::string_view shades = " .:-=+*#%@";
constexpr int longest_text_bar = 50;
constexpr std::int64_t most_text_cells = 36;
constexpr std::int64_t most_svg_cells = 128;
constexpr double plot_margin = 50;
constexpr double plot_side = 512;
constexpr std::int64_t bar_image_rows = 256;
constexpr std::int64_t bar_image_columns = 512;

/// Of the finite values.
struct ValueScale {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    void add(double value) {
        if (!std::isfinite(value)) return;
        low = std::min(low, value);
        high = std::max(high, value);
    }
    /// From 0 to 1. Halves keep the widest range finite.
    double share(double value) const {
        return high / 2 > low / 2 && std::isfinite(value)
                   ? std::clamp((value / 2 - low / 2) / (high / 2 - low / 2), 0.0, 1.0)
                   : 0;
    }
    std::string text() const {
        return low > high ? "no finite values" : fmt::format("from {:.6g} to {:.6g}", low, high);
    }
};

ValueScale scale_of(const BarChart& chart) {
    ValueScale scale{0, 0};
    for (const BarChart::Bar& bar : chart.bars) scale.add(bar.height);
    return scale;
}

ValueScale scale_of(const HeatMap& map) {
    ValueScale scale;
    for (const double value : map.values) scale.add(value);
    return scale;
}

HeatMap shrunk(const HeatMap& map, std::int64_t most) {
    HeatMap small{map.title, std::min(map.rows, most), std::min(map.columns, most)};
    small.values.resize(small.rows * small.columns);
    std::vector<double> counts(small.values.size());
    for (std::int64_t at = 0; at < std::ssize(map.values); ++at) {
        if (!std::isfinite(map.values[at])) continue;
        const std::int64_t cell =
            at / map.columns * small.rows / map.rows * small.columns + at % map.columns * small.columns / map.columns;
        small.values[cell] = std::lerp(small.values[cell], map.values[at], 1 / ++counts[cell]);
    }
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
        if (counts[cell] == 0) small.values[cell] = NAN;
    }
    return small;
}

std::string plot_label(double x, double y, std::string_view anchor, const std::string& text) {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                       escape_markup(text));
}

std::string plot_box(double x, double y, double width, double height, const std::string& colour,
                     const std::string& inside = "") {
    return fmt::format("<rect x=\"{:.2f}\" y=\"{:.2f}\" width=\"{:.2f}\" height=\"{:.2f}\" fill=\"{}\">{}</rect>\n", x,
                       y, width, height, colour, inside);
}

/// The body is drawn from (0, 0) to (plot_side, height).
std::string plot_page(const std::string& title, double height, const std::string& body) {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"{2} {2} {0} {1}\" "
        "font-family=\"sans-serif\" font-size=\"12\" shape-rendering=\"crispEdges\">\n{3}{4}{5}</svg>\n",
        plot_side + 2 * plot_margin, height + 2 * plot_margin, -plot_margin,
        plot_box(-plot_margin, -plot_margin, plot_side + 2 * plot_margin, height + 2 * plot_margin, "#fff"),
        plot_label(plot_side / 2, -plot_margin / 2, "middle", title), body);
}

}  // namespace

std::string to_text(const BarChart& chart) {
    const ValueScale scale = scale_of(chart);
    std::size_t label_width = 0;
    std::size_t number_width = 0;
    for (const BarChart::Bar& bar : chart.bars) {
        label_width = std::max(label_width, bar.label.size());
        number_width = std::max(number_width, fmt::format("{:.10g}", bar.height).size());
    }
    std::string text = chart.title + "\n";
    for (const BarChart::Bar& bar : chart.bars) {
        const auto length = static_cast<std::size_t>(std::ceil(scale.share(bar.height) * longest_text_bar));
        text += fmt::format("  {:>{}}  {:>{}.10g}{}{}\n", bar.label, label_width, bar.height, number_width,
                            length > 0 ? " " : "", std::string(length, '#'));
    }
    return text;
}

std::string to_text(const HeatMap& map) {
    const ValueScale scale = scale_of(map);
    const HeatMap small = shrunk(map, most_text_cells);
    std::string text =
        fmt::format("{}: {} x {}, {} as \"{}\"\n", map.title, map.rows, map.columns, scale.text(), shades);
    for (std::int64_t row = 0; row < small.rows; ++row) {
        text += "  |";
        for (std::int64_t column = 0; column < small.columns; ++column) {
            const double value = small.values[row * small.columns + column];
            // A character is about twice as high as it is wide.
            text.append(2, std::isnan(value) ? '?' : shades[std::lround(scale.share(value) * (shades.size() - 1))]);
        }
        text += "|\n";
    }
    return text;
}

std::string to_svg(const BarChart& chart) {
    constexpr double height = 300;
    constexpr std::size_t most_labels = 5;
    const ValueScale scale = scale_of(chart);
    const double width = plot_side / static_cast<double>(chart.bars.size());
    const std::size_t label_step = (chart.bars.size() + most_labels - 1) / most_labels;
    std::string body = plot_label(-4, 8, "end", fmt::format("{:.4g}", scale.high)) +
                       plot_label(-4, height, "end", fmt::format("{:.4g}", scale.low)) +
                       plot_box(0, height, plot_side, 1, "#1c2430");
    for (std::size_t at = 0; at < chart.bars.size(); ++at) {
        const BarChart::Bar& bar = chart.bars[at];
        const double left = width * static_cast<double>(at);
        const double length = height * scale.share(bar.height);
        body += plot_box(left, height - length, width * 0.9, length, "#3b6ea5",
                         fmt::format("<title>{}: {:.10g}</title>", escape_markup(bar.label), bar.height));
        if (at % label_step == 0) body += plot_label(left + width / 2, height + 18, "middle", bar.label);
    }
    return plot_page(chart.title, height, body);
}

std::string to_svg(const HeatMap& map) {
    const ValueScale scale = scale_of(map);
    const HeatMap small = shrunk(map, most_svg_cells);
    const double side = plot_side / static_cast<double>(std::max(small.rows, small.columns));
    const double height = side * static_cast<double>(small.rows);
    std::string body = plot_label(0, height + 18, "start",
                                  fmt::format("{} x {}, pale to dark {}", map.rows, map.columns, scale.text()));
    for (std::int64_t row = 0; row < small.rows; ++row) {
        for (std::int64_t column = 0; column < small.columns; ++column) {
            const double value = small.values[row * small.columns + column];
            // No warmth at all is grey.
            const double warmth = std::isnan(value) ? 0 : std::max(scale.share(value), 1e-9);
            body += plot_box(side * static_cast<double>(column), side * static_cast<double>(row), side, side,
                             heat_colour(warmth));
        }
    }
    return plot_page(map.title, height, body);
}

GreyImage to_image(const BarChart& chart) {
    const ValueScale scale = scale_of(chart);
    const std::int64_t width = std::max<std::int64_t>(bar_image_columns / std::ssize(chart.bars), 1);
    GreyImage image{bar_image_rows, width * std::ssize(chart.bars)};
    for (std::int64_t row = 0; row < image.rows; ++row) {
        for (const BarChart::Bar& bar : chart.bars) {
            const bool is_inside = std::lround(std::ceil(scale.share(bar.height) * bar_image_rows)) >= image.rows - row;
            image.pixels.insert(image.pixels.end(), width, is_inside ? 0 : 255);
        }
    }
    return image;
}

GreyImage to_image(const HeatMap& map) {
    const ValueScale scale = scale_of(map);
    GreyImage image{map.rows, map.columns};
    for (const double value : map.values)
        image.pixels.push_back(static_cast<std::uint8_t>(std::lround(255 * scale.share(value))));
    return image;
}

}  // namespace layc::reports
