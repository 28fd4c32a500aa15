// What `layc tune` found, and the words for it.
#pragma once

#include "reports/layout_picture.hpp"
#include "reports/table.hpp"

namespace layc::reports {

/// How far one run's outputs are from another's.
struct Deviation {
    bool is_identical = true;
    /// The greatest difference within any output, over that output's greatest magnitude.
    double error = 0;
    /// The output that has it.
    std::string place;
};

/// One set of layouts, measured.
struct Trial {
    /// As `--layouts` takes them.
    std::string declarations;
    /// Of the array types that are being tuned, titled with their names.
    std::vector<LayoutPanel> layouts;
    /// In a precision study, the storage tried and its width.
    std::string storage;
    int bits = 0;
    /// The best of the runs.
    double milliseconds = 0;
    std::size_t runs = 0;
    Deviation deviation;
    /// Why it has no time, if it has none.
    std::string failure;
    bool is_acceptable = true;

    /// Of one element of each type.
    double bytes() const;
};

struct Tuning {
    std::string kernel;
    /// The first is the reference for the others.
    std::vector<Trial> trials;
    std::size_t winner = 0;
    /// How many candidates the budget left no time for.
    std::size_t skipped = 0;
    /// The array types that a `layout` leaves nothing open for.
    std::vector<std::string> pinned;
    /// These two only in a precision study.
    std::vector<std::string> fields;
    double tolerance = 0;

    bool is_precision_study() const { return !fields.empty(); }
    /// The fastest first, or in a precision study the widest.
    std::vector<const Trial*> ranking() const;
};

/// With a row for each trial of the ranking.
Table tuning_table(const Tuning& tuning);
/// Sentences on the winner, and on what was not tried.
std::vector<std::string> conclusions(const Tuning& tuning);

std::string tuning_text(const Tuning& tuning);
std::string tuning_page(const ir::Module& module, const Tuning& tuning, std::int64_t cache_line);

}  // namespace layc::reports
