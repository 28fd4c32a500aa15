#include "reports/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/printer.hpp"
#include "reports/length_table.hpp"

namespace layc::reports {
namespace {

constexpr std::size_t heat_cells = 16;
constexpr double bar_cells = 32;
constexpr std::size_t most_groups = 12;
constexpr std::size_t most_names = 12;
/// Of an array with more fields, only those that are used are listed.
constexpr std::size_t most_fields = 64;

std::string heat_text(const ProfileSummary::Array& array, const ProfileSummary::Heat& heat) {
    constexpr const char* shades[] = {"·", "░", "▒", "▓", "█"};
    constexpr std::size_t bins = ir::Profile::heat_bins / heat_cells;
    std::string text;
    for (auto first = heat.begin(); first != heat.end(); first += bins) {
        text += shades[static_cast<int>(
            std::ceil(4 * warmth_at(std::accumulate(first, first + bins, 0.0) / bins, array.hottest)))];
    }
    return text;
}

Table with_bars(LengthTable lengths) {
    lengths.table.columns.emplace_back();
    for (std::size_t row = 0; row < lengths.bars.size(); ++row) {
        std::string& bar = lengths.table.rows[row].emplace_back();
        for (double cell = 0; cell < lengths.bars[row] * bar_cells; ++cell) bar += "█";
    }
    return std::move(lengths.table);
}

}  // namespace

std::vector<const ProfileSummary::Field*> listed_fields(const ProfileSummary::Array& array) {
    std::vector<const ProfileSummary::Field*> fields;
    for (const ProfileSummary::Field& field : array.fields) {
        if (field.accesses() > 0 || array.fields.size() <= most_fields) fields.push_back(&field);
    }
    return fields;
}

Table field_table(const ProfileSummary::Array& array) {
    Table table{{{"field"}, {"reads", true}, {"writes", true}, {"access"}, {"values seen"}}};
    for (const ProfileSummary::Field* field : listed_fields(array)) {
        table.rows.push_back({field->path, std::to_string(field->reads), std::to_string(field->writes),
                              field->pattern.empty() ? "unused" : field->pattern, field->range});
    }
    return table;
}

std::string array_title(const ir::Module& module, const ProfileSummary::Array& array) {
    return fmt::format("{}: {}, {} element{}", array.name, type_name(module.records, module.array_types[array.type]),
                       array.elements, array.elements == 1 ? "" : "s");
}

Table group_table(const ir::Module& module, const ProfileSummary::Array& array) {
    Table table{{{"visits", true}, {"access"}, {"where"}, {"fields used together"}}};
    for (const ProfileSummary::Group& group : array.groups) {
        if (table.rows.size() == most_groups) break;
        const std::size_t shown = std::min(group.fields.size(), most_names);
        std::string names = fmt::format("{}", fmt::join(std::span(group.fields).first(shown), ", "));
        if (shown < group.fields.size()) names += fmt::format(" and {} more", group.fields.size() - shown);
        table.rows.push_back({std::to_string(group.count), group.pattern, short_place(module, group.location), names});
    }
    return table;
}

Table branch_table(const ir::Module& module, const ProfileSummary& summary) {
    Table table{{{"runs", true}, {"true", true}, {"rate", true}, {"where"}, {"condition"}}};
    for (const auto& [location, text, runs, taken] : summary.branches) {
        table.rows.push_back({std::to_string(runs), std::to_string(taken),
                              percentage(static_cast<double>(taken), static_cast<double>(runs)),
                              short_place(module, location), text});
    }
    return table;
}

Table loop_table(const ir::Module& module, const ProfileSummary& summary) {
    Table table{{{"runs", true}, {"rounds", true}, {"where"}, {"loop"}}};
    for (const auto& [location, text, runs, rounds] : summary.loops) {
        table.rows.push_back({std::to_string(runs), std::to_string(rounds), short_place(module, location), text});
    }
    return table;
}

Table suggestion_table(const ir::Module& module, const ProfileSummary& summary) {
    Table table{{{"where"}, {"declaration"}}};
    for (const auto& [location, text] : summary.suggestions)
        table.rows.push_back({short_place(module, location), text});
    return table;
}

std::string profile_text(const ir::Module& module, const ProfileSummary& summary,
                         const std::vector<std::string>& orders) {
    std::string text;
    const auto section = [&](const std::string& title, const Table& table) {
        if (!table.rows.empty()) text += fmt::format("{}{}{}", text.empty() ? "" : "\n", title, to_text(table));
    };
    for (const ProfileSummary::Array& array : summary.arrays) {
        Table fields = field_table(array);
        fields.columns.push_back({"first element to last"});
        auto row = fields.rows.begin();
        for (const ProfileSummary::Field* field : listed_fields(array))
            (row++)->push_back(heat_text(array, field->heat));
        section(array_title(module, array) + "\n", fields);
        if (array.fields.size() > 1) section("", group_table(module, array));
        for (const auto& [length, list] : array.lists) {
            const LengthTable lengths = length_table(array, list);
            section(lengths.title + "\n", with_bars(lengths));
        }
    }
    for (int type = 0; type < std::ssize(orders); ++type) {
        if (!orders[type].empty() && std::ranges::count(summary.arrays, type, &ProfileSummary::Array::type) > 0)
            text +=
                fmt::format("\nOrder of {}\n{}\n", type_name(module.records, module.array_types[type]), orders[type]);
    }
    section("Branches\n", branch_table(module, summary));
    section("Loops\n", loop_table(module, summary));
    section("Limits that fit the values seen. Declare those that hold for every element, and less can be stored\n",
            suggestion_table(module, summary));
    return text.empty() ? "The kernel has no array, branch or loop to count.\n" : text;
}

std::string counts_csv(const ProfileSummary& summary) {
    std::string text = "array,field,reads,writes\n";
    for (const ProfileSummary::Array& array : summary.arrays) {
        for (const ProfileSummary::Field& field : array.fields) {
            text += fmt::format("{},{},{},{}\n", array.name, field.path, field.reads, field.writes);
        }
    }
    return text;
}

}  // namespace layc::reports
