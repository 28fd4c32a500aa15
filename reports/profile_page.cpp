#include "reports/profile_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/explain.hpp"
#include "reports/layout_picture.hpp"
#include "reports/length_table.hpp"
#include "reports/markup.hpp"
#include "reports/page.hpp"
#include "reports/profile_text.hpp"

namespace layc::reports {
namespace {

std::string heat_strip(const ProfileSummary::Array& array, const ProfileSummary::Field& field) {
    std::string markup = fmt::format(
        R"(<svg class="heat" width="100%" height="15" viewBox="0 0 {} 1" preserveAspectRatio="none" shape-rendering="crispEdges">)",
        field.heat.size());
    for (std::size_t bin = 0; bin < field.heat.size(); ++bin) {
        markup += fmt::format(
            R"(<rect x="{}" width="1" height="1" fill="{}"><title>{:.3g} accesses per element</title></rect>)", bin,
            heat_colour(warmth_at(field.heat[bin], array.hottest)), field.heat[bin]);
    }
    return markup + "</svg>";
}

void add_array(Page& page, const ir::Module& module, const ProfileSummary::Array& array) {
    page.heading(array_title(module, array));
    Page::Chart heat{"first element to last"};
    for (const ProfileSummary::Field* field : listed_fields(array)) heat.cells.push_back(heat_strip(array, *field));
    page.table(field_table(array), heat);
    if (array.fields.size() > 1 && !array.groups.empty()) page.table(group_table(module, array));
    for (const auto& [length, list] : array.lists) {
        const LengthTable lengths = length_table(array, list);
        if (lengths.bars.empty()) continue;
        Page::Chart bars{"lists"};
        for (const double bar : lengths.bars) bars.cells.push_back(bar > 0 ? bar_markup(bar) : "");
        page.paragraph(lengths.title + ".");
        page.table(lengths.table, bars);
    }
}

void add_layouts(Page& page, const ir::Module& before, const ir::Module& after, int index,
                 const ProfileSummary& summary, std::int64_t cache_line) {
    const ir::ArrayType& type = after.array_types[index];
    const ir::Layout plain = ir::lay_out(after.records, type.element, ir::Arrangement{});
    const ir::Layout& earlier = before.array_types[index].layout;
    const bool changes = earlier.plan != type.layout.plan;
    std::vector<LayoutPanel> panels;
    if (plain.plan != earlier.plan && plain.plan != type.layout.plan && type.leaves.size() > 1 && plain.lists.empty())
        panels.push_back({"As an array of C structs", index, plain});
    if (changes) panels.push_back({"Before, without the profile", index, earlier});
    panels.push_back({changes ? "After, with the profile" : "With the profile, as without it", index, type.layout});

    page.heading(type.name + " in memory");
    for (const LayoutPanel& panel : panels) page.picture(draw_layouts(after, {panel}, cache_line, summary));
    page.code(explain_layout(after, type));
}

void add_branches(Page& page, const ir::Module& module, const ProfileSummary& summary) {
    page.heading("Branches");
    ProfileSummary::Count most = 1;
    for (const ProfileSummary::Control& branch : summary.branches) most = std::max(most, branch.runs);
    Page::Chart runs{"runs"};
    for (const ProfileSummary::Control& branch : summary.branches)
        runs.cells.push_back(bar_markup(static_cast<double>(branch.runs) / static_cast<double>(most)));
    page.table(branch_table(module, summary), runs);
}

}  // namespace

std::string profile_page(const ir::Module& before, const ir::Module& after, const std::string& kernel,
                         const ProfileSummary& summary, std::int64_t cache_line) {
    Page page(
        "Profile of " + kernel,
        fmt::format("Exact counts from one run of {}. Darker places are accessed more often, and grey ones never.",
                    after.files.front()));
    for (const ProfileSummary::Array& array : summary.arrays) add_array(page, after, array);
    for (int type = 0; type < std::ssize(after.array_types); ++type) {
        const bool is_used = std::ranges::count(summary.arrays, type, &ProfileSummary::Array::type) > 0;
        if (is_used && !after.array_types[type].name.empty())
            add_layouts(page, before, after, type, summary, cache_line);
    }
    if (!summary.branches.empty()) add_branches(page, after, summary);
    if (!summary.loops.empty()) {
        page.heading("Loops");
        page.table(loop_table(after, summary));
    }
    if (!summary.suggestions.empty()) {
        page.heading("Limits that fit the values seen");
        page.paragraph(
            "Declare those that hold for every element, and less can be stored. The compiler assumes none of them.");
        page.table(suggestion_table(after, summary));
    }
    return page.html();
}

}  // namespace layc::reports
