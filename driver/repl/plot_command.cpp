// What `:plot` is asked for, and where the picture goes.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "driver/commands/option_values.hpp"
#include "driver/library/errors.hpp"
#include "driver/repl/array_access.hpp"
#include "driver/repl/plot_data.hpp"
#include "driver/repl/session.hpp"
#include "formats/text.hpp"

namespace layc::driver::repl {
namespace {

int parse_bins(const std::string& word) { return parse_count("'bins'", word, most_bars); }

template <class Chart>
void draw(Chart chart, const std::optional<std::vector<std::string>>& title, const std::string& path) {
    if (title) chart.title = title->front();
    if (path == standard_output) return write_to_stdout(reports::to_text(chart));
    const std::string suffix = formats::lower_case(std::filesystem::path(path).extension().native());
    formats::OutputFiles files;
    if (suffix == ".png" || suffix == ".pgm") {
        const reports::GreyImage image = reports::to_image(chart);
        files.add(path, {{{{.scalar = formats::Scalar::U8}}, 2}, {image.rows, image.columns}, {image.pixels.data()}});
    } else if (suffix == ".svg" || suffix == ".txt") {
        files.add_text(path, suffix == ".svg" ? reports::to_svg(chart) : reports::to_text(chart));
    } else {
        throw UsageError(fmt::format("'{}' is neither a field nor a file that ends in .svg, .png, .pgm or .txt", path));
    }
    files.commit();
}

}  // namespace

void plot_command(Session& session, const CommandLine& line) {
    Workspace& workspace = session.workspace;
    CommandWords words(line.rest());
    const auto name_in_word = [&] { return words[0].substr(0, words[0].find_first_of(".[")); };
    // The kind of plot may come before the array.
    const std::size_t first = words.size() > 1 && !workspace.variables().contains(name_in_word()) &&
                                      std::set<std::string>{"hist", "histogram", "slice", "bars"}.contains(words[0])
                                  ? 1
                                  : 0;
    if (words.empty()) throw UsageError("':plot' needs an array, as in ':plot bodies.mass' or ':plot grid heat.svg'");
    std::string target = words.take(first);
    const std::string name = target.substr(0, target.find_first_of(".["));
    Variable& array = workspace.array(name);
    target.erase(0, name.size());

    const auto title = words.take_option("title");
    std::optional<int> bins;
    if (const auto given = words.take_option("bins")) bins = parse_bins(given->front());
    const bool wants_bars = words.take_flag({"bars"});
    const bool wants_histogram = words.take_flag({"hist", "histogram"});
    words.take_flag({"slice", "to", ">", "-o", "--svg", "--out", "--output"});

    with_view(workspace.compiler(), array, [&](const formats::ArrayView& view) {
        if (ir::product(view.extents) == 0) throw Error(fmt::format("'{}' is empty", name));
        std::string path(standard_output);
        for (const std::string& word : words.take_all()) {
            if (std::ranges::count(view.schema.columns, word, &formats::Column::path) > 0) {
                target += "." + word;
            } else if (word.find_first_not_of("0123456789") == std::string::npos) {
                bins = parse_bins(word);
            } else if (std::exchange(path, word) != standard_output) {
                throw UsageError("':plot' takes one file; see ':help plot'");
            }
        }
        check_distinct_outputs({path}, workspace.compiler().definitions.paths());
        Selection selection = select(view, target);
        if (wants_bars) return draw(bars_of(selection), title, path);
        if (wants_histogram || bins || selection.extents().size() < 2)
            return draw(histogram_of(selection, bins), title, path);
        for (std::size_t axis = 0; selection.extents().size() > 2; ++axis)
            selection.indices[axis] = selection.indices[axis].value_or(view.extents[axis] / 2);
        draw(map_of(selection), title, path);
    });
}

}  // namespace layc::driver::repl
