#include "support/source.hpp"

namespace layc {

std::uint32_t Sources::add(std::string name, std::string text) {
    std::vector<std::size_t> line_starts{0};
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n') line_starts.push_back(at + 1);
    }
    files_.push_back({std::move(name), std::move(text), std::move(line_starts)});
    return static_cast<std::uint32_t>(files_.size() - 1);
}

std::string_view Sources::line(Location location) const {
    if (location.file >= files_.size()) return {};
    const File& file = files_[location.file];
    if (location.line == 0 || location.line > file.line_starts.size()) return {};
    const std::string_view rest = std::string_view(file.text).substr(file.line_starts[location.line - 1]);
    return rest.substr(0, rest.find_first_of("\r\n"));
}

}  // namespace layc
