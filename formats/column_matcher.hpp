// Which of a file's named columns each leaf takes.
#pragma once

#include <unordered_map>

#include "formats/formats.hpp"

namespace layc::formats {

/// For each leaf, the file's column, or nothing if it takes its default.
using Sources = std::vector<std::optional<std::size_t>>;

bool holds_scalars(const Schema& schema);
/// Whether the leaf has a value without a cell: its default, or an empty list.
bool is_optional(const Column& column);
/// A leaf's name in files: its path, or `value` in an array of scalars.
std::string label_of(const Column& column);

/// The leaves in order, as far as `width` columns go.
Sources sources_in_order(const Schema& schema, std::size_t width);
/// Why `width` unnamed columns cannot be the leaves in order; empty if they can.
std::string problem_in_order(const Schema& schema, std::size_t width);

struct Match {
    Sources sources;
    /// How many leaves are named, if only ambiguously.
    std::size_t named = 0;
    /// Whether every leaf that needs a column is named.
    bool complete = true;
    /// What is missing or ambiguous, with advice; empty if `sources` can be used.
    std::string problem;
};

class ColumnMatcher {
public:
    explicit ColumnMatcher(const Schema& schema);

    /// A quick test that spares most rows a `match`.
    bool names_a_leaf(std::string_view name) const;
    Match match(const std::vector<std::string>& names) const;

private:
    std::string advice(const Column& column) const;
    std::string problem_with_absent_list(const ListField& list, const std::vector<std::string>& names,
                                         const Sources& sources) const;

    const Schema& schema_;
    /// Leaves by the names they take, and by those names' letters and digits.
    std::unordered_multimap<std::string, std::size_t> by_name_;
    std::unordered_multimap<std::string, std::size_t> by_key_;
};

}  // namespace layc::formats
