#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/markup.hpp"
#include "reports/page.hpp"
#include "reports/tuning.hpp"

namespace layc::reports {
namespace {

/// The error of each width on a logarithmic scale, against the tolerance.
class ErrorChart {
public:
    explicit ErrorChart(const Tuning& tuning) : tuning_(tuning) {
        std::vector<double> errors{tuning.tolerance > 0 ? tuning.tolerance : 1};
        for (const Trial& trial : tuning.trials) {
            if (trial.deviation.error > 0 && std::isfinite(trial.deviation.error))
                errors.push_back(trial.deviation.error);
        }
        lowest_ = static_cast<int>(std::floor(std::log10(std::ranges::min(errors)))) - 1;
        highest_ = static_cast<int>(std::floor(std::log10(std::ranges::max(errors)))) + 1;
    }

    std::string draw() const {
        std::string svg =
            fmt::format(R"(<svg class="errors" width="{}" height="{}" font-size="12" fill="#414b59" role="img">)",
                        right, bottom + 44);
        for (int power = highest_; power > lowest_; power -= (highest_ - lowest_) / 12 + 1) {
            svg += level(y_of(std::pow(10.0, power)), "#e6eaef") +
                   label(left - 8, y_of(std::pow(10.0, power)) + 4, fmt::format("1e{}", power), "end");
        }
        svg += level(bottom, "#39434f") + label(left - 8, bottom + 4, "0", "end");
        const std::vector<const Trial*> ranking = tuning_.ranking();
        const double step = (right - left) / static_cast<double>(ranking.size());
        double x = left + step / 2;
        for (const Trial* trial : ranking) {
            const double y = y_of(trial->deviation.error);
            const char* colour = trial == &tuning_.trials[tuning_.winner] ? "#1f8a5b"
                                 : trial->is_acceptable                   ? "#8aa6c6"
                                                                          : "#e25432";
            svg += !trial->failure.empty()
                       ? label(x, bottom - 8, "fails")
                       : fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="28" height="{:.1f}" fill="{}"/>)", x - 14,
                                     y - 2, bottom - y + 2, colour);
            svg += label(x, bottom + 18, fmt::format("{} bits", trial->bits)) +
                   label(x, bottom + 34, trial->storage.substr(0, trial->storage.find('(')));
            x += step;
        }
        return svg + level(y_of(tuning_.tolerance), "#1c2430") +
               label(left + 6, y_of(tuning_.tolerance) - 6, "tolerance", "start") + "</svg>";
    }

private:
    static constexpr double left = 56, right = 1100, top = 12, bottom = 260;

    double y_of(double error) const {
        return std::lerp(bottom, top, std::clamp((std::log10(error) - lowest_) / (highest_ - lowest_), 0.0, 1.0));
    }

    static std::string level(double y, std::string_view colour) {
        return fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="{}"/>)", left, y, right, colour);
    }

    static std::string label(double x, double y, const std::string& text, std::string_view anchor = "middle") {
        return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                           escape_markup(text));
    }

    const Tuning& tuning_;
    /// The powers of ten at the ends of the scale.
    int lowest_ = 0;
    int highest_ = 0;
};

Page::Chart time_bars(const Tuning& tuning) {
    const double slowest = std::ranges::max_element(tuning.trials, {}, &Trial::milliseconds)->milliseconds;
    Page::Chart chart{"time"};
    for (const Trial* trial : tuning.ranking()) {
        chart.cells.push_back(trial->failure.empty()
                                  ? bar_markup(trial->milliseconds / slowest, trial == &tuning.trials[tuning.winner])
                                  : "");
    }
    return chart;
}

}  // namespace

std::string tuning_page(const ir::Module& module, const Tuning& tuning, std::int64_t cache_line) {
    const bool is_study = tuning.is_precision_study();
    Page page(
        (is_study ? "Precision study of " : "Layouts for ") + tuning.kernel,
        fmt::format("The best times of {}{}. Bytes are those of one element of each array type.", module.files.front(),
                    is_study ? fmt::format(", with narrower storage for {}", fmt::join(tuning.fields, ", ")) : ""));
    page.heading(is_study ? "Widths" : "Ranking");
    page.table(tuning_table(tuning), time_bars(tuning));
    for (const std::string& sentence : conclusions(tuning)) page.paragraph(sentence);
    if (is_study) {
        page.heading("Error in the outputs");
        page.picture(ErrorChart(tuning).draw());
    }

    const Trial& winner = tuning.trials[tuning.winner];
    for (std::size_t at = 0; at < winner.layouts.size(); ++at) {
        LayoutPanel before = tuning.trials.front().layouts[at];
        LayoutPanel after = winner.layouts[at];
        page.heading(after.title + " in memory");
        const bool changes = before.layout.plan != after.layout.plan;
        before.title = "Before";
        after.title = changes ? "After" : "Unchanged";
        if (changes) page.picture(draw_layouts(module, {before}, cache_line));
        page.picture(draw_layouts(module, {after}, cache_line));
    }
    page.heading("For --layouts");
    page.code(winner.declarations);
    return page.html();
}

}  // namespace layc::reports
