#include "formats/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace layc::formats {

Error errno_error(const std::string& path, const char* action) {
    const std::string reason = std::generic_category().message(errno);
    return {path, std::string("cannot ") + action + ": " + reason};
}

void write_bytes(std::FILE* stream, const std::string& name, std::string_view bytes) {
    if (bytes.empty()) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size()) throw errno_error(name, "write");
}

void flush(std::FILE* stream, const std::string& name) {
    if (std::fflush(stream) != 0) throw errno_error(name, "write");
}

void copy_stream(std::FILE* from, std::FILE* to, const std::string& name) {
    std::string chunk(chunk_size, '\0');
    while (std::feof(from) == 0) {
        const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), from);
        if (std::ferror(from) != 0) throw errno_error(name, "read");
        write_bytes(to, name, {chunk.data(), count});
    }
    flush(to, name);
}

File temporary_file(const std::string& name) {
    File file(std::tmpfile());
    if (!file) throw errno_error(name, "make a temporary file");
    return file;
}

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")) {
    struct stat status{};
    if (!file_ || fstat(fileno(file_.get()), &status) != 0) throw errno_error(path_, "read");
    if (S_ISCHR(status.st_mode) && isatty(fileno(file_.get())) == 0) throw Error(path_, "this is a device, not a file");
    if (!S_ISREG(status.st_mode)) {
        File copy = temporary_file(path_);
        copy_stream(file_.get(), copy.get(), path_);
        file_ = std::move(copy);
        status.st_size = ftello(file_.get());
    }
    size_ = static_cast<std::uint64_t>(status.st_size);
}

std::size_t InputFile::read(std::uint64_t offset, char* to, std::size_t count) const {
    if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) throw errno_error(path_, "read");
    const std::size_t done = std::fread(to, 1, count, file_.get());
    if (std::ferror(file_.get()) != 0) throw errno_error(path_, "read");
    return done;
}

std::string InputFile::read(std::uint64_t offset, std::size_t count) const {
    std::string bytes(std::min<std::uint64_t>(count, size_ - std::min(offset, size_)), '\0');
    bytes.resize(read(offset, bytes.data(), bytes.size()));
    return bytes;
}

}  // namespace layc::formats
