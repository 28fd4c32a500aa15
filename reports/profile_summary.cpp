#include "reports/profile_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/suggest_limits.hpp"
#include "support/utf8.hpp"

namespace layc::reports {
namespace {

using namespace ir;

/// The powers of ten below the hottest place that a heatmap tells apart.
constexpr double heat_decades = 4;

class ArraySummarizer {
public:
    ArraySummarizer(const Module& module, const Profile& profile, const Profile::Array& first)
        : module_(module), type_(module.array_types[first.type]), summary_{first.name, first.type} {
        const auto is_mine = [&](const Profile::Array& other) {
            return other.name == first.name && other.type == first.type;
        };
        for (const Profile::Visit& visit : profile.visits) {
            if (is_mine(profile.arrays[visit.array])) visits_.push_back(&visit);
        }
        ranges_.resize(type_.leaves.size());
        for (const Profile::Array& array : profile.arrays) {
            if (!is_mine(array)) continue;
            summary_.elements = std::max(summary_.elements, array.elements);
            for (std::size_t leaf = 0; leaf < ranges_.size(); ++leaf)
                widen(ranges_[leaf], type_.leaves[leaf].scalar, array.ranges[leaf]);
            for (const auto& [length, lengths] : array.lengths) {
                summary_.lists[length].path = type_.leaves[length].path;
                summary_.lists[length].lengths.add(lengths);
            }
        }
    }

    ProfileSummary::Array run() {
        list_fields();
        for (const Profile::Visit* visit : visits_) add(*visit);
        for (const auto& [field, patterns] : patterns_) {
            summary_.fields[field].pattern =
                std::ranges::max_element(patterns, {}, [](auto& entry) { return entry.second; })->first;
            summary_.hottest = std::max(summary_.hottest, std::ranges::max(summary_.fields[field].heat));
        }
        std::ranges::stable_sort(summary_.groups, std::greater(), &ProfileSummary::Group::count);
        return std::move(summary_);
    }

private:
    void list_fields() {
        for (const Column& column : columns_of(module_.records, type_.element.type)) {
            const Leaf& leaf = type_.leaves[column.leaf];
            const bool is_whole = leaf.slot_count() > Profile::max_slots;
            if (is_whole && column.slot > 0) continue;
            ProfileSummary::Field field{is_whole ? long_field_name(leaf) : field_name(leaf, column.path), column.leaf};
            if (!is_whole) field.slot = column.slot;
            if (const auto& range = ranges_[column.leaf]) field.range = range_text(leaf, *range);
            positions_[{field.leaf, field.slot}] = summary_.fields.size();
            summary_.fields.push_back(std::move(field));
        }
    }

    std::string range_text(const Leaf& leaf, const Limits& range) const {
        const Scalar scalar = leaf.scalar;
        const Record* named = leaf.named_type ? &module_.records[*leaf.named_type] : nullptr;
        if (named != nullptr && named->external) return "";
        const auto end = [&](Bits bits) {
            if (named != nullptr && bits < named->cases.size()) return named->cases[bits];
            if (!is_float(scalar)) return to_string(scalar, bits);
            const double value = float_value(scalar, bits);
            const bool is_whole = std::abs(value) >= 1e3 && std::abs(value) < 1e7;
            return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
        };
        return range.low == range.high ? end(range.low) : end(range.low) + "..=" + end(range.high);
    }

    /// An element is counted in the bin that holds its middle, so bins hold unequal numbers of them, or none.
    ProfileSummary::Heat per_element(const Profile::Visit& visit) const {
        const double elements = std::max(1.0, static_cast<double>(summary_.elements));
        const double width = elements / Profile::heat_bins;
        ProfileSummary::Heat heat{};
        for (std::size_t column = 0; column < heat.size(); ++column) {
            const double middle = std::floor((static_cast<double>(column) + 0.5) * width) + 0.5;
            const double bin = std::min(std::floor(middle / width), Profile::heat_bins - 1.0);
            const double held = std::ceil((bin + 1) * width - 0.5) - std::ceil(bin * width - 0.5);
            heat[column] = static_cast<double>(visit.heat[static_cast<std::size_t>(bin)]) / std::max(held, 1.0);
        }
        return heat;
    }

    void add(const Profile::Visit& visit) {
        const ProfileSummary::Heat heat = per_element(visit);
        ProfileSummary::Group group{{}, visit.location, visit.count, std::string(name_of(visit.steps.pattern()))};
        std::vector<std::size_t> used;
        for (const Profile::Use& use : visit.uses) {
            ProfileSummary::Field& field = summary_.fields[used.emplace_back(positions_.at({use.leaf, use.slot}))];
            field.reads += use.reads;
            field.writes += use.writes;
            patterns_[used.back()][group.pattern] += use.reads + use.writes;
            const double share = static_cast<double>(use.reads + use.writes) / static_cast<double>(visit.count);
            for (std::size_t bin = 0; bin < heat.size(); ++bin) field.heat[bin] += share * heat[bin];
        }
        std::ranges::sort(used);
        for (const std::size_t field : used) group.fields.push_back(summary_.fields[field].path);
        const auto same = std::ranges::find_if(summary_.groups, [&](const ProfileSummary::Group& other) {
            return other.fields == group.fields && other.pattern == group.pattern &&
                   other.location.file == group.location.file && other.location.line == group.location.line;
        });
        if (same == summary_.groups.end()) return summary_.groups.push_back(std::move(group));
        same->count += group.count;
    }

    const Module& module_;
    const ArrayType& type_;
    ProfileSummary::Array summary_;
    std::vector<const Profile::Visit*> visits_;
    std::vector<std::optional<Limits>> ranges_;
    std::map<std::pair<int, std::optional<std::int64_t>>, std::size_t> positions_;
    /// For each field that is used, its accesses by pattern.
    std::map<std::size_t, std::map<std::string, Profile::Count>> patterns_;
};

/// The byte of a line at which the code point of this column starts.
std::size_t byte_at(std::string_view line, std::size_t column) {
    std::size_t at = 0;
    for (; at < line.size(); ++at) {
        if (starts_character(line[at]) && --column == 0) break;
    }
    return at;
}

/// The line from the statement at this location up to `end`, which is a column.
std::string source_text(const Sources& sources, Location location, std::size_t end) {
    std::string text(sources.line(location).substr(0, byte_at(sources.line(location), end)));
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
    const std::string_view before = std::string_view(text).substr(0, byte_at(text, location.column));
    std::size_t start = 0;
    for (const std::string_view separator : {"{ ", "} ", "; "}) start = std::max(start, before.rfind(separator) + 1);
    text.erase(0, text.find_first_not_of(' ', start));
    return text.erase(text.find_last_not_of(' ') + 1);
}

std::vector<ProfileSummary::Control> summarize_branches(const Sources& sources, const Profile& profile) {
    std::map<Location, ProfileSummary::Control> by_location;
    for (const auto& [kernel, location, runs, taken] : profile.branches) {
        ProfileSummary::Control& total = by_location[location];
        total = {location, source_text(sources, location, location.column + location.length), total.runs + runs,
                 total.count + taken};
    }
    std::vector<ProfileSummary::Control> branches;
    for (auto& [location, branch] : by_location) branches.push_back(std::move(branch));
    // The operands of `&&` come before the whole condition.
    std::ranges::sort(branches, {}, [](const ProfileSummary::Control& branch) {
        return std::tuple(branch.location.file, branch.location.line, branch.location.column + branch.location.length);
    });
    return branches;
}

std::vector<ProfileSummary::Control> summarize_loops(const Sources& sources, const Profile& profile) {
    std::map<Location, ProfileSummary::Control> by_location;
    for (const auto& [kernel, location, runs, rounds] : profile.loops) {
        ProfileSummary::Control& total = by_location[location];
        const std::string line = source_text(sources, location, std::string::npos);
        total = {location, line.substr(0, line.find(" {")), total.runs + runs, total.count + rounds};
    }
    std::vector<ProfileSummary::Control> loops;
    for (auto& [location, loop] : by_location) loops.push_back(std::move(loop));
    return loops;
}

}  // namespace

std::string field_name(const Leaf& leaf, std::string path, const std::string& item) {
    if (leaf.is_length()) return "len(" + path + ")";
    if (!leaf.is_item()) return path.empty() ? "value" : path;
    std::size_t bracket = path.find('[');
    for (int axis = 0; axis < leaf.list->axis; ++axis) bracket = path.find('[', bracket + 1);
    return path.replace(bracket + 1, 1, item);
}

std::string long_field_name(const Leaf& leaf) {
    return leaf.is_length() ? "len(" + leaf.path + "[])" : leaf.path + "[]";
}

double warmth_at(double heat, double hottest) {
    return heat <= 0 ? 0 : std::clamp(1 + std::log10(heat / hottest) / heat_decades, 0.01, 1.0);
}

ProfileSummary summarize(const Module& module, const Sources& sources, const Profile& profile) {
    ProfileSummary summary{
        {}, summarize_branches(sources, profile), summarize_loops(sources, profile), suggest_limits(module, profile)};
    for (const Profile::Array& array : profile.arrays) {
        const auto is_same = [&](auto& other) { return other.name == array.name && other.type == array.type; };
        if (std::ranges::none_of(summary.arrays, is_same))
            summary.arrays.push_back(ArraySummarizer(module, profile, array).run());
    }
    return summary;
}

std::string short_place(const Module& module, Location location) {
    const std::string& path = module.files.at(location.file);
    return fmt::format("{}:{}", path.substr(path.find_last_of('/') + 1), location.line);
}

std::string percentage(double part, double whole) {
    if (whole == 0) return "-";
    const double percent = 100 * part / whole;
    if (part > 0 && percent < 0.01) return "<0.01%";
    if (part < whole && percent > 99.9) return ">99.9%";
    return fmt::format("{:.{}f}%", percent, part == 0 || part == whole ? 0 : percent < 1 ? 2 : 1);
}

}  // namespace layc::reports
