// A profile arranged for reading. The table, the CSV file and the page all show this.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "ir/profile.hpp"

namespace layc::reports {

struct ProfileSummary {
    using Count = ir::Profile::Count;
    /// Accesses per element, along the array.
    using Heat = std::array<double, ir::Profile::heat_bins>;

    /// One scalar of an element, or a whole long fixed array. The items of a list count as one.
    struct Field {
        std::string path;
        int leaf = 0;
        std::optional<std::int64_t> slot;
        Count reads = 0;
        Count writes = 0;
        /// Of the visits that make most of its accesses; empty if there are none.
        std::string pattern;
        /// Of its leaf, as in `0..=9`; empty if none was seen.
        std::string range;
        Heat heat = {};

        Count accesses() const { return reads + writes; }
    };

    /// Fields that are used together: the visits to them of one kind, from one line.
    struct Group {
        std::vector<std::string> fields;
        Location location;
        Count count = 0;
        std::string pattern;
    };

    struct List {
        std::string path;
        ir::ListLengths lengths;
    };

    /// The arrays of one name and type, over all kernels.
    struct Array {
        std::string name;
        int type = 0;
        Count elements = 0;
        std::vector<Field> fields;
        /// The busiest first.
        std::vector<Group> groups;
        /// The greatest heat of any field.
        double hottest = 0;
        /// By the leaf of each one's length.
        std::map<int, List> lists;
    };

    /// A branch or a loop, over all its inlined copies.
    struct Control {
        Location location;
        std::string text;
        Count runs = 0;
        /// How often the condition held, or the loop's rounds.
        Count count = 0;
    };

    /// A declaration with limits that hold every value seen.
    struct Suggestion {
        Location location;
        std::string text;
    };

    std::vector<Array> arrays;
    std::vector<Control> branches;
    std::vector<Control> loops;
    std::vector<Suggestion> suggestions;
};

ProfileSummary summarize(const ir::Module& module, const Sources& sources, const ir::Profile& profile);

/// From the path of one of the leaf's columns: `pos.x`, `len(links)`, or `hits[].x` with `item` in the brackets.
std::string field_name(const ir::Leaf& leaf, std::string path, const std::string& item = "");
/// For all the slots of a long fixed array.
std::string long_field_name(const ir::Leaf& leaf);

/// From 0 to 1, on a logarithmic scale that ends at the hottest place.
double warmth_at(double heat, double hottest);

/// `file:line`, without the file's folders.
std::string short_place(const ir::Module& module, Location location);
/// To three digits, but never rounded to none or all.
std::string percentage(double part, double whole);

}  // namespace layc::reports
