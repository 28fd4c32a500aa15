#include "formats/table/loose_names.hpp"

#include <algorithm>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::string_view labels[] = {"columns", "cols", "fields", "names", "variables", "format"};

/// Brackets around digits are an index, and stay.
std::string without_units(std::string_view line) {
    std::string text;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const bool opens = line[at] == '[' || line[at] == '(';
        const std::size_t end = opens ? line.find_first_of("[]()", at + 1) : std::string_view::npos;
        if (end != std::string_view::npos && !std::ranges::all_of(line.substr(at + 1, end - at - 1), is_digit)) {
            at = end;
        } else {
            text += line[at];
        }
    }
    return text;
}

}  // namespace

std::vector<std::string> loose_names(std::string_view line) {
    const std::string text = without_units(line);
    std::vector<std::string> names;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(" \t,;:=|", start), text.size());
        std::string word = text.substr(start, end - start);
        word = word.substr(0, word.find('/'));
        if (word.find_first_not_of("0123456789[]().!#%\"'-") != std::string::npos) names.push_back(std::move(word));
        start = end + 1;
    }
    if (!names.empty() && std::ranges::count(labels, lower_case(names.front())) > 0) names.erase(names.begin());
    return names;
}

}  // namespace layc::formats
