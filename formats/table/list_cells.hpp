// The spellings of a list in one cell: `[1 2 3]`, `[1, 2, 3]`, `[1,5; 2,5]`, `1 2 3`.
#pragma once

#include <optional>

#include "formats/scalars.hpp"

namespace layc::formats {

/// What the commas among a list's items are.
enum class Commas : std::uint8_t {
    None,
    Separators,
    DecimalMarks,
    /// One, between digits, and nothing else: `1,5` is two items or one.
    Lone,
    /// Some stand between items and others do not, as in `1,5, 2,5`; or else blanks and semicolons share that job.
    Mixed,
};

class ListCell {
public:
    /// `text` has no blanks around it.
    explicit ListCell(std::string_view text);

    bool has_brackets() const { return has_brackets_; }
    /// `are_floats` tells whether a comma could be a decimal mark.
    Commas commas(bool are_floats) const;
    /// Nothing after the last. An item is empty where one is missing, as in `1,,2`.
    std::optional<std::string_view> next_item(Commas commas);

private:
    std::string_view rest_;
    bool has_brackets_;
};

/// Why the cell's brackets do not enclose one list, to go after its text; empty if they do, or if it has none.
std::string_view problem_with_brackets(std::string_view cell);

/// Without what Python prints around a value: `'red'`, `np.float64(1.5)`, `np.True_`.
std::string_view bare_item(std::string_view item);

}  // namespace layc::formats
