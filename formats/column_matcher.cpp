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

bool needs_a_column(const Column& column) { return !column.default_value || column.source_name; }

bool has_no_field(const Column& column) { return column.path.empty() || column.path.front() == '['; }

}  // namespace

bool holds_scalars(const Schema& schema) { return schema.columns.size() == 1 && schema.columns.front().path.empty(); }

std::string label_of(const Column& column) { return column.path.empty() ? "value" : column.path; }

Sources sources_in_order(const Schema& schema, std::size_t width) {
    Sources sources(schema.columns.size());
    for (std::size_t leaf = 0; leaf < std::min(width, sources.size()); ++leaf) sources[leaf] = leaf;
    return sources;
}

std::string problem_in_order(const Schema& schema, std::size_t width) {
    std::vector<std::string> labels;
    std::size_t needed = 1;
    for (const Column& column : schema.columns) {
        if (column.source_name)
            return "none of them can be " + shown(*column.source_name) + ", which --column asks for";
        labels.push_back(label_of(column));
        if (!column.default_value) needed = labels.size();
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
    std::vector<std::string> missing;
    std::string advice_for_missing;
    std::unordered_map<std::size_t, std::size_t> takers;
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
        const Column& column = columns[leaf];
        const std::vector<std::size_t>& found = exact[leaf].empty() ? inexact[leaf] : exact[leaf];
        if (found.empty()) {
            if (!needs_a_column(column)) continue;
            if (missing.empty()) advice_for_missing = advice(column);
            missing.push_back(column.source_name.value_or(label_of(column)));
            continue;
        }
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
