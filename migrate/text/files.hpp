#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "migrate/text/outline.hpp"

namespace layc::migrate {

using FileId = std::int32_t;

struct Position {
    /// Negative in a system header, or in text that the preprocessor made.
    FileId file = -1;
    Offset offset = 0;

    bool is_known() const { return file >= 0; }
    auto operator<=>(const Position&) const = default;
};

struct Span {
    FileId file = -1;
    Offset begin = 0;
    Offset end = 0;

    bool is_known() const { return file >= 0; }
    Position start() const { return {file, begin}; }
    bool contains(Position at) const { return at.file == file && at.offset >= begin && at.offset < end; }
    auto operator<=>(const Span&) const = default;
};

struct Edit {
    Span span;
    /// Its lines end in LF, and get the file's endings.
    std::string text;
    /// Orders the insertions at one offset.
    std::int64_t rank = 0;

    auto operator<=>(const Edit&) const = default;
};

struct SourceFile {
    std::string path;
    std::string original;
    std::string text;
    Outline outline;
    /// For each line of `text`, the line of `original` that it still is, or -1.
    std::vector<int> line_origins;
    /// Whether it was named as a file to compile.
    bool is_main = false;
    bool is_included = false;

    /// Where whole lines can go that follow the offset: after the comments that end its line.
    Offset next_line(Offset offset) const;
    /// Where whole lines can go that precede the offset and the comment above it.
    Offset above_comment(Offset offset) const;
    std::string_view indentation(Offset offset) const;
};

/// The program's own files, with the edits made so far. Nothing changes on disk before `write`.
class Files {
public:
    FileId open(const std::string& path);
    FileId size() const { return static_cast<FileId>(files_.size()); }
    SourceFile& operator[](FileId file) { return files_[file]; }
    const SourceFile& operator[](FileId file) const { return files_[file]; }
    std::string_view text(Span span) const;
    /// The path from the current folder.
    std::string name(FileId file) const;

    /// An edit that adds whole lines there.
    Edit insert_lines(Position at, const std::string& lines) const;
    /// An edit that adds a declaration or statement after the `;` at that token, indented alike.
    Edit insert_after(FileId file, int semicolon, const std::string& line) const;
    /// The same before the statement that starts there.
    Edit insert_before(Position at, const std::string& line) const;

    /// Equal edits count once.
    void apply(std::vector<Edit> edits);
    std::vector<FileId> changed() const;
    /// Changes all files or none.
    void write() const;

private:
    std::deque<SourceFile> files_;
    std::map<std::string, FileId> by_path_;
};

std::vector<std::string_view> split_lines(std::string_view text);

}  // namespace layc::migrate
