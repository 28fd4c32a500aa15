// What is drawn of an array.
#pragma once

#include "formats/formats.hpp"
#include "reports/plots.hpp"

namespace layc::driver::repl {

/// One column of some of an array's elements.
struct Selection {
    const formats::ArrayView& view;
    std::size_t column = 0;
    /// For each axis an index, or nothing for all of them.
    std::vector<std::optional<std::int64_t>> indices;

    /// Of the axes that have no index.
    formats::Extents extents() const;
};

/// Reads what follows an array's name: `.pos.x`, `[3, :, :]`, or both in either order. Throws UsageError.
Selection select(const formats::ArrayView& view, std::string text);

/// Integers and enums get a bin each where there are few enough.
reports::BarChart histogram_of(const Selection& selection, std::optional<int> bins);
reports::BarChart bars_of(const Selection& selection);
/// It has two axes without an index.
reports::HeatMap map_of(const Selection& selection);

inline constexpr int most_bars = 1000;

}  // namespace layc::driver::repl
