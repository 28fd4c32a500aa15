#include "migrate/text/patch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layc::migrate {
namespace {

constexpr std::size_t context_lines = 3;

struct PatchLine {
    char mark;
    std::string_view text;
};

std::vector<PatchLine> marked_lines(const SourceFile& file) {
    const std::vector<std::string_view> before = split_lines(file.original);
    const std::vector<std::string_view> after = split_lines(file.text);
    std::vector<PatchLine> lines;
    std::size_t old_line = 0;
    std::size_t new_line = 0;
    for (std::size_t kept = 0; kept <= after.size(); ++kept) {
        if (kept < after.size() && file.line_origins[kept] < 0) continue;
        const std::size_t origin = kept < after.size() ? file.line_origins[kept] : before.size();
        while (old_line < origin) lines.push_back({'-', before[old_line++]});
        while (new_line < kept) lines.push_back({'+', after[new_line++]});
        if (kept < after.size()) lines.push_back({' ', after[kept]});
        ++old_line;
        ++new_line;
    }
    return lines;
}

std::string hunks(const std::vector<PatchLine>& lines) {
    std::vector<bool> is_shown(lines.size());
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lines[at].mark == ' ') continue;
        const std::size_t last = std::min(at + context_lines + 1, lines.size());
        for (std::size_t near = at - std::min(at, context_lines); near < last; ++near) is_shown[near] = true;
    }
    std::string patch;
    std::size_t old_line = 1;
    std::size_t new_line = 1;
    for (std::size_t at = 0; at < lines.size(); ++at, ++old_line, ++new_line) {
        const std::size_t old_first = old_line;
        const std::size_t new_first = new_line;
        std::string body;
        for (; at < lines.size() && is_shown[at]; ++at) {
            body += lines[at].mark;
            body += lines[at].text;
            if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
            old_line += lines[at].mark != '+' ? 1 : 0;
            new_line += lines[at].mark != '-' ? 1 : 0;
        }
        if (body.empty()) continue;
        patch += fmt::format("@@ -{},{} +{},{} @@\n{}", old_first, old_line - old_first, new_first,
                             new_line - new_first, body);
    }
    return patch;
}

/// Both `patch` and Git read a name in quotes as a C string.
std::string header_name(const std::string& name) {
    if (name.find_first_of(" \t\n\"\\") == std::string::npos) return name;
    std::string quoted = "\"";
    for (const char character : name) {
        const bool is_special = character == '"' || character == '\\' || character == '\t' || character == '\n';
        quoted += is_special ? fmt::format("\\{:03o}", static_cast<int>(character)) : std::string(1, character);
    }
    return quoted + "\"";
}

}  // namespace

std::filesystem::path patch_folder(const Files& files) {
    std::filesystem::path folder = std::filesystem::current_path();
    for (const FileId file : files.changed()) {
        const std::filesystem::path path = files[file].path;
        while (*path.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
    }
    return folder;
}

std::string unified_patch(const Files& files) {
    const std::filesystem::path folder = patch_folder(files);
    std::string patch;
    for (const FileId file : files.changed()) {
        const std::string name = std::filesystem::path(files[file].path).lexically_relative(folder);
        patch += fmt::format("--- {}\n+++ {}\n{}", header_name("a/" + name), header_name("b/" + name),
                             hunks(marked_lines(files[file])));
    }
    return patch;
}

}  // namespace layc::migrate
