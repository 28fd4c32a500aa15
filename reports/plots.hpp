// Charts of a user's data, as text for a terminal, as SVG and as grey pixels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace layc::reports {

struct BarChart {
    struct Bar {
        std::string label;
        double height = 0;
    };

    std::string title;
    std::vector<Bar> bars;
};

/// Values that are not finite are drawn as missing.
struct HeatMap {
    std::string title;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    /// Row by row. There is at least one.
    std::vector<double> values;
};

struct GreyImage {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<std::uint8_t> pixels;
};

/// A map that is too large for its page is shrunk by averaging. An image has a pixel for each value.
std::string to_text(const BarChart& chart);
std::string to_text(const HeatMap& map);
std::string to_svg(const BarChart& chart);
std::string to_svg(const HeatMap& map);
GreyImage to_image(const BarChart& chart);
GreyImage to_image(const HeatMap& map);

}  // namespace layc::reports
