// C streams whose failures become Errors.
#pragma once

#include <memory>

#include "formats/formats.hpp"

namespace layc::formats {

/// How much is read or written at a time.
constexpr std::size_t chunk_size = std::size_t{1} << 20;

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// As in `cannot read: Is a directory`, from errno.
Error errno_error(const std::string& path, const char* action);

void write_bytes(std::FILE* stream, const std::string& name, std::string_view bytes);
void flush(std::FILE* stream, const std::string& name);
/// Copies what is left of `from`.
void copy_stream(std::FILE* from, std::FILE* to, const std::string& name);
/// A nameless file that stands in for `name`.
File temporary_file(const std::string& name);

/// A file that can be read more than once: a pipe is first copied to a temporary file.
class InputFile {
public:
    explicit InputFile(std::string path);

    const std::string& path() const { return path_; }
    std::uint64_t size() const { return size_; }
    /// Fewer bytes come only at the end of the file.
    std::size_t read(std::uint64_t offset, char* to, std::size_t count) const;
    std::string read(std::uint64_t offset, std::size_t count) const;

private:
    std::string path_;
    File file_;
    std::uint64_t size_ = 0;
};

}  // namespace layc::formats
