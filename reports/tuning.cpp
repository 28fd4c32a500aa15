#include "reports/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace layc::reports {
namespace {

/// The factor by which two measurements of one layout often differ.
constexpr double usual_noise = 1.05;

/// A layout in a few words: how many fields each group has, how many have each option, and the slots of its lists.
std::string digest(const LayoutPanel& panel) {
    const ir::LayoutPlan& plan = panel.layout.plan;
    std::vector<int> sizes(plan.groups.size());
    std::map<std::string, int> options;
    for (const ir::Cell& cell : plan.cells) {
        ++sizes[*cell.group];
        if (cell.encoding->kind != ir::Encoding::Kind::Plain)
            ++options[fmt::format("in {} bit{}", cell.encoding->bits, cell.encoding->bits == 1 ? "" : "s")];
        if (cell.key_bits != 0) ++options[fmt::format("sliced({})", cell.key_bits)];
        if (cell.is_streaming) ++options["streaming"];
    }
    std::vector<std::string> groups;
    for (std::size_t group = 0; group < sizes.size(); ++group) {
        if (sizes[group] > 0)
            groups.push_back((sizes.size() > 1 ? fmt::format("{} ", sizes[group]) : "") +
                             to_string(plan.groups[group]));
    }
    std::string text = fmt::format("{} = {}", panel.title, fmt::join(groups, " + "));
    if (plan.order) text += " " + to_string(*plan.order);
    for (const auto& [option, count] : options) text += fmt::format(", {} {}", count, option);
    for (const ir::ListLayout& list : panel.layout.lists) {
        text += fmt::format(", {} inline({})", panel.layout.stored[list.length].path,
                            list.arena ? std::to_string(list.inline_slots) : "all");
        const std::optional<ir::Slots> slots = plan.cells[list.items.front()].slots;
        if (slots) text += slots == ir::Slots::Split ? " split" : " whole";
    }
    return text;
}

std::string digests(const Trial& trial) {
    std::vector<std::string> parts;
    std::ranges::transform(trial.layouts, std::back_inserter(parts), digest);
    return fmt::format("{}", fmt::join(parts, "; "));
}

std::string time_text(const Trial& trial) {
    if (!trial.failure.empty()) return "-";
    return fmt::format("{:.{}f}", trial.milliseconds, trial.milliseconds < 0.1 ? 5 : 3);
}

std::string speed_text(const Tuning& tuning, const Trial& trial) {
    return trial.failure.empty() ? fmt::format("{:.2f}×", tuning.trials.front().milliseconds / trial.milliseconds)
                                 : "-";
}

std::string results_text(const Trial& trial) {
    if (!trial.failure.empty()) return "fails";
    if (trial.deviation.is_identical) return "same";
    return trial.is_acceptable ? fmt::format("within {:.1e}", trial.deviation.error) : "DIFFERENT";
}

Table speed_table(const Tuning& tuning) {
    Table table{
        {{"rank", true}, {"ms", true}, {"speed", true}, {"runs", true}, {"bytes", true}, {"results"}, {"layout"}}};
    for (const Trial* trial : tuning.ranking()) {
        table.rows.push_back({std::to_string(table.rows.size() + 1), time_text(*trial), speed_text(tuning, *trial),
                              std::to_string(trial->runs), fmt::format("{:.6g}", trial->bytes()), results_text(*trial),
                              digests(*trial) + (trial == tuning.trials.data() ? " (untuned)" : "")});
    }
    return table;
}

Table precision_table(const Tuning& tuning) {
    Table table{{{"bits", true},
                 {"storage"},
                 {"bytes", true},
                 {"ms", true},
                 {"speed", true},
                 {"error", true},
                 {"worst in"},
                 {"verdict"}}};
    for (const Trial* trial : tuning.ranking()) {
        const bool has_run = trial->failure.empty();
        const char* verdict = trial == &tuning.trials[tuning.winner] ? "recommended"
                              : trial->is_acceptable                 ? "passes"
                              : has_run                              ? "too coarse"
                                                                     : "fails";
        table.rows.push_back({std::to_string(trial->bits), trial->storage, fmt::format("{:.6g}", trial->bytes()),
                              time_text(*trial), speed_text(tuning, *trial),
                              has_run ? fmt::format("{:.2g}", trial->deviation.error) : "-", trial->deviation.place,
                              verdict});
    }
    return table;
}

std::string verdict_of(const Tuning& tuning) {
    const Trial& winner = tuning.trials[tuning.winner];
    if (!tuning.is_precision_study()) {
        if (tuning.winner == 0) return "Nothing measured is faster than the untuned layout.";
        const bool is_slight = tuning.trials.front().milliseconds < usual_noise * winner.milliseconds;
        return fmt::format("The winner has {} the speed of the untuned layout{}.", speed_text(tuning, winner),
                           is_slight ? ", which may be noise" : "");
    }
    if (tuning.winner == 0)
        return fmt::format("No smaller storage that was tried keeps the error within {}.", tuning.tolerance);
    return fmt::format(
        "The smallest storage that keeps the error within {} is {}: {:.6g} bytes per element instead of {:.6g}.",
        tuning.tolerance, winner.storage, winner.bytes(), tuning.trials.front().bytes());
}

}  // namespace

double Trial::bytes() const {
    double total = 0;
    for (const LayoutPanel& panel : layouts) total += panel.layout.bytes_per_element();
    return total;
}

std::vector<const Trial*> Tuning::ranking() const {
    std::vector<const Trial*> order;
    order.reserve(trials.size());
    for (const Trial& trial : trials) order.push_back(&trial);
    std::ranges::stable_sort(order, {}, [&](const Trial* trial) {
        return is_precision_study() ? -trial->bits : trial->is_acceptable ? trial->milliseconds : HUGE_VAL;
    });
    return order;
}

Table tuning_table(const Tuning& tuning) {
    return tuning.is_precision_study() ? precision_table(tuning) : speed_table(tuning);
}

std::vector<std::string> conclusions(const Tuning& tuning) {
    std::vector<std::string> sentences{verdict_of(tuning)};
    for (const Trial* trial : tuning.ranking()) {
        const std::string name = tuning.is_precision_study() ? trial->storage : digests(*trial);
        if (!trial->failure.empty()) {
            sentences.push_back(fmt::format("With {}: {}", name, trial->failure));
        } else if (!trial->is_acceptable && !tuning.is_precision_study()) {
            sentences.push_back(
                fmt::format("With {}, {} changes, so it cannot win. Unless two iterations of a parallel loop write one "
                            "element, this is a bug in layc.",
                            name, trial->deviation.place));
        }
    }
    if (tuning.skipped > 0)
        sentences.push_back(fmt::format("A larger --budget would leave time for {} more.", tuning.skipped));
    for (const std::string& name : tuning.pinned) {
        sentences.push_back(fmt::format("A layout fixes {0}. To tune it, add --layout '{0} = auto'.", name));
    }
    return sentences;
}

std::string tuning_text(const Tuning& tuning) {
    return fmt::format("{}\n{}\n\n{}", to_text(tuning_table(tuning)), fmt::join(conclusions(tuning), "\n"),
                       tuning.trials[tuning.winner].declarations);
}

}  // namespace layc::reports
