#include "driver/repl/plot_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "driver/library/errors.hpp"
#include "driver/repl/array_access.hpp"
#include "driver/repl/interrupts.hpp"
#include "ir/numbers.hpp"

namespace layc::driver::repl {
namespace {

constexpr int default_bins = 20;
constexpr std::int64_t elements_per_fetch = 4096;

double number_of(const formats::Column& column, formats::Bits bits) {
    return ir::real_value(static_cast<ir::Scalar>(column.scalar), bits);
}

/// In row-major order. Of a list, each item.
void for_each_number(const Selection& selection, const std::function<void(double)>& visit) {
    const formats::Extents& extents = selection.view.extents;
    const formats::Column& column = selection.view.schema.columns[selection.column];
    const auto visit_run = [&](std::int64_t first, std::int64_t count) {
        stop_if_interrupted();
        const Rows rows(selection.view, first, count);
        for (std::int64_t row = 0; row < count; ++row) {
            if (!column.is_list) {
                visit(number_of(column, rows.value(selection.column, row)));
                continue;
            }
            for (const formats::Bits item : rows.items(selection.column, row)) visit(number_of(column, item));
        }
    };
    const std::function<void(std::size_t, std::int64_t)> visit_axis = [&](std::size_t axis, std::int64_t outer) {
        const std::int64_t first = outer * extents[axis] + selection.indices[axis].value_or(0);
        const std::int64_t end = first + (selection.indices[axis] ? 1 : extents[axis]);
        const bool is_last = axis + 1 == extents.size();
        for (std::int64_t at = first; at < end; at += is_last ? elements_per_fetch : 1)
            is_last ? visit_run(at, std::min(elements_per_fetch, end - at)) : visit_axis(axis + 1, at);
    };
    visit_axis(0, 0);
}

std::string title_of(const Selection& selection) {
    std::vector<std::string> indices;
    for (const auto& index : selection.indices) indices.push_back(index ? std::to_string(*index) : ":");
    const bool is_whole = selection.extents().size() == indices.size();
    const formats::Schema& schema = selection.view.schema;
    return full_name(is_whole ? schema.name : fmt::format("{}[{}]", schema.name, fmt::join(indices, ", ")),
                     {schema.columns[selection.column].path});
}

void read_indices(std::string_view text, Selection& selection) {
    const formats::Extents& extents = selection.view.extents;
    for (std::size_t axis = 0, at = 0; at <= text.size(); ++axis) {
        const std::string_view word = text.substr(at, text.find(',', at) - at);
        at += word.size() + 1;
        if (axis == extents.size()) throw UsageError(fmt::format("'{}' has rank {}", selection.view.schema.name, axis));
        if (word.empty() || word == ":" || word == ".." || word == "*" || word == "_") continue;
        std::int64_t index = -1;
        if (std::from_chars(word.begin(), word.end(), index).ptr != word.end() || index < 0 || index >= extents[axis])
            throw UsageError(fmt::format("'{}' is neither ':' nor an index below the extent {}", word, extents[axis]));
        selection.indices[axis] = index;
    }
}

void refuse_lists(const Selection& selection) {
    if (selection.view.schema.columns[selection.column].is_list)
        throw UsageError(fmt::format("'{}' is a list, which only a histogram can show", title_of(selection)));
}

}  // namespace

formats::Extents Selection::extents() const {
    formats::Extents free;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        if (!indices[axis]) free.push_back(view.extents[axis]);
    }
    return free;
}

Selection select(const formats::ArrayView& view, std::string text) {
    std::erase(text, ' ');
    Selection selection{view, 0, std::vector<std::optional<std::int64_t>>(view.extents.size())};
    std::vector<std::string> names;
    for (const formats::Column& column : view.schema.columns)
        names.push_back(full_name(view.schema.name, {column.path}));
    const auto find_column = [&] {
        return static_cast<std::size_t>(std::ranges::find(names, view.schema.name + text) - names.begin());
    };

    const std::size_t open = text.starts_with('[') ? 0 : text.ends_with(']') ? text.rfind('[') : std::string::npos;
    const std::size_t close = text.find(']', open);
    if (find_column() == names.size() && close != std::string::npos) {
        read_indices(std::string_view(text).substr(open + 1, close - open - 1), selection);
        text.erase(open, close + 1 - open);
    }
    selection.column = text.empty() && names.size() == 1 ? 0 : find_column();
    if (selection.column < names.size()) return selection;
    if (text.empty()) throw UsageError("a plot shows one field; name one of: " + listed(names));
    const std::string wanted = view.schema.name + text;
    throw UsageError(fmt::format("there is no field '{}'; {}", wanted, known_names_hint(wanted, names, "fields")));
}

reports::BarChart histogram_of(const Selection& selection, std::optional<int> bins) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::int64_t finite = 0;
    std::int64_t others = 0;
    for_each_number(selection, [&](double number) {
        ++(std::isfinite(number) ? finite : others);
        if (std::isfinite(number)) low = std::min(low, number), high = std::max(high, number);
    });
    if (finite == 0) throw Error(fmt::format("'{}' has no finite value to plot", title_of(selection)));

    const formats::Column& column = selection.view.schema.columns[selection.column];
    const bool is_integer = !ir::is_float(static_cast<ir::Scalar>(column.scalar));
    // Halves keep the widest range finite. Bins of integers are whole, so that each covers equally many.
    const double half_range = high / 2 - low / 2;
    int count = half_range > 0 ? bins.value_or(column.cases.empty() ? default_bins : most_bars) : 1;
    const double half_width = is_integer ? std::ceil((high - low + 1) / count) / 2 : half_range / count;
    if (is_integer) count = static_cast<int>(half_range / half_width) + 1;

    reports::BarChart chart{fmt::format("{}: {} {} from {:.6g} to {:.6g}{}", title_of(selection), finite,
                                        finite == 1 ? "value" : "values", low, high,
                                        others > 0 ? fmt::format(", and {} not finite", others) : "")};
    for (int bin = 0; bin < count; ++bin) {
        const auto edge = [&](int at) { return 2 * (low / 2 + half_width * at); };
        chart.bars.push_back({!is_integer            ? fmt::format("{:.4g} .. {:.4g}", edge(bin), edge(bin + 1))
                              : 2 * half_width > 1   ? fmt::format("{:.0f} ..= {:.0f}", edge(bin), edge(bin + 1) - 1)
                              : column.cases.empty() ? fmt::format("{:.0f}", edge(bin))
                                                     : column.cases.at(static_cast<std::size_t>(edge(bin)))});
    }
    for_each_number(selection, [&](double number) {
        if (!std::isfinite(number)) return;
        const double bin = half_width > 0 ? (number / 2 - low / 2) / half_width : 0;
        ++chart.bars[static_cast<std::size_t>(std::min<double>(bin, count - 1))].height;
    });
    return chart;
}

reports::BarChart bars_of(const Selection& selection) {
    refuse_lists(selection);
    const std::int64_t count = ir::product(selection.extents());
    if (count > most_bars) throw UsageError(fmt::format("{} bars are too many: the limit is {}", count, most_bars));
    reports::BarChart chart{title_of(selection)};
    for_each_number(selection,
                    [&](double number) { chart.bars.push_back({fmt::format("[{}]", chart.bars.size()), number}); });
    return chart;
}

reports::HeatMap map_of(const Selection& selection) {
    refuse_lists(selection);
    reports::HeatMap map{title_of(selection), selection.extents()[0], selection.extents()[1]};
    for_each_number(selection, [&](double number) { map.values.push_back(number); });
    return map;
}

}  // namespace layc::driver::repl
