// The manual page and shell completion. Both are made from the parser's own tables, and so cannot go stale.
#pragma once

#include <string>
#include <vector>

namespace layc::driver {

struct OptionReference {
    /// With their dashes. A word that is known by its position has none.
    std::vector<std::string> names;
    /// What its value looks like. Empty for a flag.
    std::string form;
    std::string help;
    /// The values that it takes, if they are few.
    std::vector<std::string> words;
};

struct CommandReference {
    std::string name;
    std::string help;
    std::string footer;
    std::vector<OptionReference> options;
    /// The first is the default.
    std::vector<CommandReference> commands;
};

std::string manual_page(const CommandReference& program, const std::string& version);
std::string bash_completion(const CommandReference& program);

}  // namespace layc::driver
