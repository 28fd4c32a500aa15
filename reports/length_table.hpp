// A histogram of list lengths, cut down to a few rows.
#pragma once

#include "reports/profile_summary.hpp"
#include "reports/table.hpp"

namespace layc::reports {

struct LengthTable {
    std::string title;
    /// It has no rows if no list was counted.
    Table table;
    /// For each row, its lists against those of the fullest.
    std::vector<double> bars;
};

LengthTable length_table(const ProfileSummary::Array& array, const ProfileSummary::List& list);

}  // namespace layc::reports
