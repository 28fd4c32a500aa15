#include "formats/destination.hpp"
#include "formats/files.hpp"
#include "formats/staged_file.hpp"

namespace layc::formats {

struct OutputFiles::Pending {
    std::string name;
    Destination destination;
    /// For a replaceable destination.
    std::unique_ptr<StagedFile> staged;
    /// The bytes for any other destination.
    File held;
};

OutputFiles::OutputFiles() = default;
OutputFiles::~OutputFiles() = default;

void OutputFiles::add(const std::string& path, const ArrayView& array) {
    stage(path, [&](std::FILE* stream) { write(stream, path, array); });
}

void OutputFiles::add_text(const std::string& path, std::string_view text) {
    stage(path, [&](std::FILE* stream) { write_bytes(stream, path, text); });
}

std::string OutputFiles::add_start(const std::string& path, std::string_view bytes) {
    add_text(path, bytes);
    if (!pending_.back().staged) throw Error(path, "several processes can only write to a regular file");
    return pending_.back().staged->named();
}

void OutputFiles::stage(const std::string& path, const std::function<void(std::FILE*)>& fill) {
    const Destination destination = find_destination(path);
    if (!destination.replaceable) {
        File held = temporary_file(path);
        fill(held.get());
        flush(held.get(), path);
        pending_.push_back({path, destination, nullptr, std::move(held)});
        return;
    }
    for (const Pending& pending : pending_) {
        if (pending.destination.path == destination.path)
            throw Error(path, "two outputs would be written to this file");
    }

    auto staged = std::make_unique<StagedFile>(destination.path, path);
    fill(staged->stream());
    staged->finish();
    pending_.push_back({path, destination, std::move(staged), nullptr});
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
    try {
        for (const Pending& pending : pending_) {
            if (pending.staged) pending.staged->put_in_place();
        }
    } catch (const Error&) {
        for (const Pending& pending : pending_) {
            if (pending.staged) pending.staged->take_back();
        }
        throw;
    }
    pending_.clear();
}

}  // namespace layc::formats
