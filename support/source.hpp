#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace layc {

/// A stretch of one line. Lines and columns count from 1, columns in code points; line 0 means "nowhere".
struct Location {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::uint32_t length = 1;

    auto operator<=>(const Location&) const = default;
};

/// Every text that one compilation reads: files, the prelude, and layouts and constants from the command line.
class Sources {
public:
    std::uint32_t add(std::string name, std::string text);

    std::size_t size() const { return files_.size(); }
    const std::string& name(std::uint32_t file) const { return files_.at(file).name; }
    const std::string& text(std::uint32_t file) const { return files_.at(file).text; }
    /// The location's whole line without its ending, or nothing if there is no such line.
    std::string_view line(Location location) const;

private:
    struct File {
        std::string name;
        std::string text;
        std::vector<std::size_t> line_starts;
    };
    std::deque<File> files_;
};

}  // namespace layc
