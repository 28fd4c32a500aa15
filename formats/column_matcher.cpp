#include "formats/column_matcher.hpp"

#include <algorithm>

#include "formats/cells.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

/// A name's letters and digits. Bytes beyond ASCII count as letters, so that `Δx` is not `x`. A number has no key, or
/// the leaf `[1]` would take a row of data for its header.
std::string key_of(std::string_view name) {
    if (name.find_first_of("0123456789") != std::string_view::npos && is_value(name)) return {};
    std::string key = lower_case(name);
    std::erase_if(key, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z') && (c & 0x80) == 0; });
    return key;
}

bool has_a_source(const ListField& list, const Sources& sources) {
    return std::ranges::any_of(std::span(sources).subspan(list.first_column, list.column_count),
                               [](std::optional<std::size_t> source) { return source.has_value(); });
}

/// Once the file has one column of a list, the others need declared defaults.
std::vector<bool> columns_needed(const Schema& schema, const Sources& sources) {
    std::vector<bool> needed;
    for (const Column& column : schema.columns) needed.push_back(!is_optional(column) || column.source_name);
    for (const ListField& list : schema.lists) {
        if (!has_a_source(list, sources)) continue;
        for (std::size_t leaf = list.first_column; leaf < list.first_column + list.column_count; ++leaf) {
            if (!schema.columns[leaf].default_value) needed[leaf] = true;
        }
    }
    return needed;
}

bool has_no_field(const Column& column) { return column.path.empty() || column.path.front() == '['; }

}  // namespace

bool holds_scalars(const Schema& schema) { return schema.columns.size() == 1 && schema.columns.front().path.empty(); }

bool is_optional(const Column& column) { return column.default_value || column.is_list; }

std::string label_of(const Column& column) { return column.path.empty() ? "value" : column.path; }

Sources sources_in_order(const Schema& schema, std::size_t width) {
    Sources sources(schema.columns.size());
    for (std::size_t leaf = 0; leaf < std::min(width, sources.size()); ++leaf) sources[leaf] = leaf;
    return sources;
}

std::string problem_in_order(const Schema& schema, std::size_t width) {
    std::vector<std::string> labels;
    const std::vector<bool> is_needed = columns_needed(schema, sources_in_order(schema, width));
    std::size_t needed = 1;
    for (const Column& column : schema.columns) {
        if (column.source_name)
            return "none of them can be " + shown(*column.source_name) + ", which --column asks for";
        labels.push_back(label_of(column));
        if (is_needed[labels.size() - 1]) needed = labels.size();
    }
    if (width >= needed && width <= labels.size()) return {};
    return "the array takes " + (needed < labels.size() ? std::to_string(needed) + " to " : "") +
           std::to_string(labels.size()) + ": " + listed(labels);
}

ColumnMatcher::ColumnMatcher(const Schema& schema) : schema_(schema) {
    for (std::size_t leaf = 0; leaf < schema.columns.size(); ++leaf) {
        const Column& column = schema.columns[leaf];
        const std::string name = column.source_name.value_or(label_of(column));
        by_name_.emplace(name, leaf);
        std::vector<std::string> keys{key_of(name)};
        if (!column.source_name && has_no_field(column)) {
            keys.push_back(key_of(schema.name + column.path));
            keys.push_back(key_of("value" + column.path));
        }
        for (auto key = keys.begin(); key != keys.end(); ++key) {
            if (!key->empty() && std::find(keys.begin(), key, *key) == key) by_key_.emplace(*key, leaf);
        }
    }
}

bool ColumnMatcher::names_a_leaf(std::string_view name) const {
    return by_name_.contains(std::string(name)) || by_key_.contains(key_of(name));
}

std::string ColumnMatcher::advice(const Column& column) const {
    if (!schema_.has_column_option) return "the heading " + shown(label_of(column));
    return "--column " + schema_.name + (has_no_field(column) ? "" : ".") + column.path + "=NAME";
}

/// A list must not stay empty beside columns such as `links[0]`, `hits_0_e` or `hits`, which are surely meant for it.
std::string ColumnMatcher::problem_with_absent_list(const ListField& list, const std::vector<std::string>& names,
                                                    const Sources& sources) const {
    if (has_a_source(list, sources)) return {};
    const std::string list_key = key_of(list.path);
    const auto columns = std::span(schema_.columns).subspan(list.first_column, list.column_count);
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string key = key_of(names[index]);
        if (!key.starts_with(list_key) || std::ranges::count(sources, index) > 0) continue;
        // `p12` is another name than `p1`, but `p1[2]` is not.
        if (is_digit(list.path.back()) && !names[index].starts_with(list.path + '[') && key != list_key) continue;
        const std::size_t after_index = std::min(key.find_first_not_of("0123456789", list_key.size()), key.size());
        const std::string unindexed = list_key + key.substr(after_index);
        const auto is_meant = [&](const Column& column) { return key_of(column.path) == unindexed; };
        if (unindexed != list_key && std::ranges::none_of(columns, is_meant)) continue;
        std::vector<std::string> labels;
        for (const Column& column : columns) labels.push_back(column.path);
        return "the column " + shown(names[index]) + " cannot fill the list " + shown(list.path) +
               ", which takes cells such as [1 2 3] in a table, under " + listed(labels) +
               "; rename the column to leave the list empty";
    }
    return {};
}

Match ColumnMatcher::match(const std::vector<std::string>& names) const {
    const std::vector<Column>& columns = schema_.columns;
    std::vector<std::vector<std::size_t>> exact(columns.size());
    std::vector<std::vector<std::size_t>> inexact(columns.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
        bool taken = false;
        for (auto [entry, end] = by_name_.equal_range(names[index]); entry != end; ++entry) {
            exact[entry->second].push_back(index);
            taken |= !columns[entry->second].source_name;
        }
        for (auto [entry, end] = by_key_.equal_range(key_of(names[index])); entry != end; ++entry) {
            if (!taken || columns[entry->second].source_name) inexact[entry->second].push_back(index);
        }
    }

    Match match{.sources = Sources(columns.size())};
    std::unordered_map<std::size_t, std::size_t> takers;
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
        const Column& column = columns[leaf];
        const std::vector<std::size_t>& found = exact[leaf].empty() ? inexact[leaf] : exact[leaf];
        if (found.empty()) continue;
        ++match.named;
        match.sources[leaf] = found.front();
        if (found.size() > 1) {
            const std::string &first = names[found[0]], &second = names[found[1]];
            match.problem = "the columns " + shown(first) + " and " + shown(second) + " both match " +
                            shown(label_of(column)) +
                            (first == second ? "; rename one" : "; choose one with " + advice(column));
        } else if (!column.source_name && !takers.emplace(found.front(), leaf).second) {
            match.problem = "the column " + shown(names[found.front()]) + " matches both " +
                            shown(columns[takers[found.front()]].path) + " and " + shown(column.path) +
                            "; say which is which with " + advice(column);
        }
    }
    for (const ListField& list : schema_.lists) {
        if (match.problem.empty()) match.problem = problem_with_absent_list(list, names, match.sources);
    }

    std::vector<std::string> missing;
    std::string advice_for_missing;
    const std::vector<bool> is_needed = columns_needed(schema_, match.sources);
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
        if (match.sources[leaf] || !is_needed[leaf]) continue;
        if (missing.empty()) advice_for_missing = advice(columns[leaf]);
        missing.push_back(columns[leaf].source_name.value_or(label_of(columns[leaf])));
    }
    if (match.named == 0 && missing.empty() && !columns.empty()) {
        for (const Column& column : columns) missing.push_back(label_of(column));
        advice_for_missing = advice(columns.front());
    }
    if (!missing.empty()) {
        match.complete = false;
        match.problem = "no column for " + listed(missing) + "; the columns found are " + listed(names) +
                        ". Name one with " + advice_for_missing;
    }
    return match;
}

}  // namespace layc::formats
