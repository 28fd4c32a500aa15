#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "formats/destination.hpp"
#include "formats/files.hpp"

namespace layc::formats {

struct OutputFiles::Pending {
    std::string name;
    Destination destination;
    /// The file beside a replaceable destination, until it is renamed.
    std::string staged_path;
    /// The bytes for any other destination.
    File held;
};

OutputFiles::OutputFiles() = default;

OutputFiles::~OutputFiles() {
    for (const Pending& pending : pending_) {
        if (!pending.staged_path.empty()) std::remove(pending.staged_path.c_str());
    }
}

void OutputFiles::add(const std::string& path, const ArrayView& array) {
    stage(path, [&](std::FILE* stream) { write(stream, path, array); });
}

void OutputFiles::add_text(const std::string& path, std::string_view text) {
    stage(path, [&](std::FILE* stream) { write_bytes(stream, path, text); });
}

void OutputFiles::stage(const std::string& path, const std::function<void(std::FILE*)>& fill) {
    const Destination destination = find_destination(path);
    if (!destination.replaceable) {
        File held = temporary_file(path);
        fill(held.get());
        flush(held.get(), path);
        pending_.push_back({path, destination, {}, std::move(held)});
        return;
    }
    for (const Pending& pending : pending_) {
        if (pending.destination.path == destination.path)
            throw Error(path, "two outputs would be written to this file");
    }

    const std::string staged_path = destination.path.parent_path() / (".lay-" + std::to_string(std::random_device()()));
    const File file(std::fopen(staged_path.c_str(), "wbx"));
    if (!file) throw errno_error(path, "write");
    try {
        // Some file systems keep no permissions, which is no reason to fail.
        if (struct stat old{}; stat(destination.path.c_str(), &old) == 0)
            fchmod(fileno(file.get()), old.st_mode & 0777);
        fill(file.get());
        flush(file.get(), path);
        if (fsync(fileno(file.get())) != 0) throw errno_error(path, "write");
        pending_.push_back({path, destination, staged_path, nullptr});
    } catch (...) {
        std::remove(staged_path.c_str());
        throw;
    }
}

void OutputFiles::commit() {
    for (const Pending& pending : pending_) {
        if (!pending.held) continue;
        // The destination may be standard output under another name, and what was printed comes first.
        std::fflush(stdout);
        const File stream(std::fopen(pending.name.c_str(), "ab"));
        if (!stream) throw errno_error(pending.name, "write");
        std::rewind(pending.held.get());
        copy_stream(pending.held.get(), stream.get(), pending.name);
    }
    for (Pending& pending : pending_) {
        if (pending.held) continue;
        if (std::rename(pending.staged_path.c_str(), pending.destination.path.c_str()) != 0) {
            throw errno_error(pending.name, "write");
        }
        pending.staged_path.clear();
    }
    pending_.clear();
}

}  // namespace layc::formats
