#include "tests/differential/shrink.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "tests/differential/random.hpp"

namespace layc::differential {
namespace {

using Lines = std::vector<std::string>;

long opened(const std::string& line) {
    return std::count(line.begin(), line.end(), '{') - std::count(line.begin(), line.end(), '}');
}

/// The program without what starts at this line, and then, if that is a block, with just its contents.
std::vector<Lines> candidates(const Lines& lines, std::size_t first) {
    if (lines[first][lines[first].find_first_not_of(' ')] == '}') return {};
    std::size_t last = first;
    for (long depth = opened(lines[first]); depth > 0;) depth += opened(lines[++last]);
    Lines without = lines;
    without.erase(without.begin() + first, without.begin() + last + 1);
    if (last == first || lines[first][0] != ' ') return {without};
    Lines unwrapped = without;
    unwrapped.insert(unwrapped.begin() + first, lines.begin() + first + 1, lines.begin() + last);
    return {without, unwrapped};
}

}  // namespace

std::string shrink(const std::string& source, const std::function<bool(const std::string&)>& still_fails) {
    Lines lines;
    std::istringstream stream(source);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    for (std::size_t before = lines.size() + 1; lines.size() < before;) {
        before = lines.size();
        for (std::size_t first = lines.size(); first-- > 0;) {
            for (const Lines& smaller : candidates(lines, first)) {
                if (!still_fails(joined(smaller, "\n"))) continue;
                lines = smaller;
                break;
            }
        }
    }
    return joined(lines, "\n") + "\n";
}

}  // namespace layc::differential
