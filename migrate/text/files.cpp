#include "migrate/text/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>
#include <sstream>

#include "formats/formats.hpp"
#include "migrate/options.hpp"
#include "support/diagnostics.hpp"

namespace layc::migrate {
namespace {

constexpr std::uintmax_t largest_file = 1U << 30;

std::string read_whole_file(const std::string& path) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) fail(fmt::format("cannot read '{}': {}", path, error.message()));
    if (size > largest_file) fail(fmt::format("'{}' is larger than 1 GiB", path));
    const std::ifstream stream(path, std::ios::binary);
    if (!stream) fail(fmt::format("cannot read '{}'", path));
    std::ostringstream text;
    text << stream.rdbuf();
    return std::move(text).str();
}

Offset line_start(std::string_view text, Offset offset) {
    return offset == 0 ? 0 : static_cast<Offset>(text.rfind('\n', offset - 1) + 1);
}

/// An unedited line keeps its origin. `moves` pairs offsets of the new text with those of the old, where they agree.
std::vector<int> trace_lines(const SourceFile& file, std::string_view text, const std::map<Offset, Offset>& moves) {
    const std::vector<std::string_view> old_lines = split_lines(file.text);
    std::vector<int> origins;
    std::size_t old_line = 0;
    for (const std::string_view line : split_lines(text)) {
        const auto begin = static_cast<Offset>(line.data() - text.data());
        const auto move = std::prev(moves.upper_bound(begin));
        const bool is_copied = std::next(move) == moves.end() || std::next(move)->first >= begin + line.size();
        int origin = -1;
        if (is_copied && move->second < file.text.size()) {
            const char* old_begin = file.text.data() + move->second + (begin - move->first);
            while (old_line < old_lines.size() && old_lines[old_line].data() < old_begin) ++old_line;
            if (old_line < old_lines.size() && old_lines[old_line].data() == old_begin && old_lines[old_line] == line) {
                origin = file.line_origins[old_line];
            }
        }
        origins.push_back(origin);
    }
    return origins;
}

void apply_to(SourceFile& file, std::span<const Edit> edits) {
    const std::size_t first_ending = file.text.find('\n');
    const bool has_crlf = first_ending != std::string::npos && first_ending > 0 && file.text[first_ending - 1] == '\r';
    std::string text;
    std::map<Offset, Offset> moves{{0, 0}};
    Offset copied = 0;
    for (const Edit& edit : edits) {
        if (edit.span.begin < copied) {
            const auto line = std::count(file.text.begin(), file.text.begin() + edit.span.begin, '\n') + 1;
            throw InternalError(fmt::format("two edits overlap at {}:{}", file.path, line));
        }
        text.append(file.text, copied, edit.span.begin - copied);
        moves[text.size()] = file.text.size();
        for (const char character : edit.text) {
            if (character == '\n' && has_crlf && !text.ends_with('\r')) text += '\r';
            text += character;
        }
        copied = edit.span.end;
        moves[text.size()] = copied;
    }
    text.append(file.text, copied);
    file.line_origins = trace_lines(file, text, moves);
    file.text = std::move(text);
    file.outline = Outline(file.text);
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

Offset SourceFile::next_line(Offset offset) const {
    const int next = outline.token_from(offset);
    const std::size_t limit = next < outline.size() ? outline.tokens[next].begin : text.size();
    for (std::size_t at = offset; at < limit; ++at) {
        if (text.compare(at, 2, "/*") == 0) {
            at = std::min(text.find("*/", at + 2), limit) + 1;
        } else if (text.compare(at, 2, "//") == 0 || text[at] == '\n') {
            return static_cast<Offset>(std::min(text.find('\n', at), text.size() - 1) + 1);
        }
    }
    return offset;
}

Offset SourceFile::above_comment(Offset offset) const {
    const int token = outline.token_from(offset);
    if (token == 0) return offset;
    const Offset floor = next_line(outline.tokens[token - 1].end());
    // Below the last blank line that is in no comment, and that a comment follows or else nothing.
    Offset place = floor;
    for (Offset at = floor; at < offset;) {
        const Offset next = next_line(at);
        if (next == at) break;
        if (text.find_first_not_of(" \t\r\n", at) >= next) place = next;
        at = next;
    }
    return place;
}

std::string_view SourceFile::indentation(Offset offset) const {
    const std::string_view line = std::string_view(text).substr(line_start(text, offset));
    return line.substr(0, line.find_first_not_of(" \t"));
}

FileId Files::open(const std::string& path) {
    if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
    std::error_code error;
    const std::string real = std::filesystem::canonical(path, error);
    if (error) fail(fmt::format("cannot read '{}': {}", path, error.message()));
    if (real != path) return by_path_[path] = open(real);
    std::string text = read_whole_file(path);
    SourceFile& file = files_.emplace_back(SourceFile{.path = path, .original = text, .text = text});
    file.outline = Outline(file.text);
    file.line_origins.resize(split_lines(file.text).size());
    std::iota(file.line_origins.begin(), file.line_origins.end(), 0);
    return by_path_[path] = size() - 1;
}

std::string_view Files::text(Span span) const {
    return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

std::string Files::name(FileId file) const { return std::filesystem::proximate(files_[file].path); }

Edit Files::insert_lines(Position at, const std::string& lines) const {
    const std::string& text = files_[at.file].text;
    const bool starts_line = at.offset == 0 || text[at.offset - 1] == '\n';
    return {{at.file, at.offset, at.offset}, starts_line ? lines : "\n" + lines};
}

Edit Files::insert_after(FileId file, int semicolon, const std::string& line) const {
    const SourceFile& source = files_[file];
    const Offset end = source.outline.tokens[semicolon].end();
    const Offset at = source.next_line(end);
    if (at == end) return {{file, at, at}, " " + line};
    return insert_lines({file, at}, fmt::format("{}{}\n", source.indentation(end), line));
}

Edit Files::insert_before(Position at, const std::string& line) const {
    const SourceFile& source = files_[at.file];
    const Offset start = line_start(source.text, at.offset);
    const std::string_view indentation = source.indentation(at.offset);
    if (start + indentation.size() != at.offset) return {{at.file, at.offset, at.offset}, line + " "};
    return insert_lines({at.file, start}, fmt::format("{}{}\n", indentation, line));
}

void Files::apply(std::vector<Edit> edits) {
    std::ranges::sort(edits, [](const Edit& left, const Edit& right) {
        return std::tie(left.span, left.rank, left.text) < std::tie(right.span, right.rank, right.text);
    });
    edits.erase(std::unique(edits.begin(), edits.end()), edits.end());
    for (auto first = edits.begin(); first != edits.end();) {
        const FileId file = first->span.file;
        const auto last = std::find_if(first, edits.end(), [&](const Edit& edit) { return edit.span.file != file; });
        apply_to(files_[file], {first, last});
        first = last;
    }
}

std::vector<FileId> Files::changed() const {
    std::vector<FileId> changed;
    for (const auto& [path, file] : by_path_) {
        if (path == files_[file].path && files_[file].text != files_[file].original) changed.push_back(file);
    }
    return changed;
}

void Files::write() const {
    formats::OutputFiles outputs;
    for (const FileId id : changed()) {
        const SourceFile& file = files_[id];
        if (read_whole_file(file.path) != file.original) fail(name(id) + " changed meanwhile, so nothing was written");
        if (access(file.path.c_str(), W_OK) != 0) fail(name(id) + " is read-only, so nothing was written");
        outputs.add_text(file.path, file.text);
    }
    outputs.commit();
}

}  // namespace layc::migrate
