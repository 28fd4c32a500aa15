// Finds where typed declarations and statements end, from brackets and first words alone. The parser judges the rest.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace layc::driver::repl {

/// One declaration or statement.
struct Item {
    /// In bytes of the input.
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_declaration = false;
    /// Every name in it.
    std::set<std::string> names;
};

std::vector<Item> split_items(std::string_view text, std::size_t begin = 0);

/// Whether it cannot end here: a bracket or a comment is open, an operand is missing, or a body.
bool needs_more(std::string_view text);

/// Whether text that could end here might also go on in the next line, and whether it does in this one.
bool may_go_on(std::string_view text);
bool goes_on_in(std::string_view text, std::string_view next_line);

bool is_name_character(char character);

}  // namespace layc::driver::repl
