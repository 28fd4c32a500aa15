#include "backends/cpp/standalone.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "backends/cpp/host/names.hpp"

namespace layc::cpp {
namespace {

constexpr const char* release_check = R"(#ifndef LAY_STANDALONE_RUNTIME
#define LAY_STANDALONE_RUNTIME 0x{0}
#elif LAY_STANDALONE_RUNTIME != 0x{0}
#error "this header and an earlier one come from different versions of layc; write both with one version"
#endif
)";

class IncludeExpander {
public:
    explicit IncludeExpander(const RuntimeFiles& runtime) : runtime_(runtime) {}

    /// The file's outermost #if is its include guard. What that skips has been seen before, so it hides nothing.
    std::string expand(const std::string& file, std::string_view include) {
        std::string text;
        std::istringstream lines(file);
        int depth = 0;
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with("#if") && depth++ > 0) present_.emplace_back();
            if (line.starts_with("#el") && depth > 1) present_.back().clear();
            if (line.starts_with("#endif") && --depth > 0) present_.pop_back();
            const auto found = line.starts_with(include)
                                   ? runtime_.find(line.substr(include.size(), line.size() - include.size() - 1))
                                   : runtime_.end();
            text += found == runtime_.end() ? line + '\n' : contents(found->first, found->second);
        }
        return text;
    }

private:
    std::string contents(const std::string& name, const std::string& file) {
        if (std::ranges::any_of(present_, [&](const auto& names) { return names.contains(name); })) return "";
        // Each instruction set includes these anew.
        if (!name.ends_with(".inc")) present_.back().insert(name);
        return fmt::format("// ---- {}\n{}", name, expand(file, "#include \""));
    }

    const RuntimeFiles& runtime_;
    /// For each branch of the preprocessor that is open, the files that it has included.
    std::vector<std::set<std::string>> present_{1};
};

}  // namespace

std::string make_standalone(const std::string& header, const RuntimeFiles& runtime) {
    std::string all;
    for (const auto& [name, text] : runtime) all += text;
    const std::size_t title_end = header.find('\n') + 1;
    return header.substr(0, title_end) + fmt::format(release_check, fingerprint(all)) +
           IncludeExpander(runtime).expand(header.substr(title_end), "#include <");
}

}  // namespace layc::cpp
