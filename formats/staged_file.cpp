#include "formats/staged_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

namespace layc::formats {
namespace {

/// Only through this folder can a nameless file get a name.
constexpr const char* open_descriptors = "/proc/self/fd/";

std::FILE* open_nameless(const std::filesystem::path& folder) {
    if (access(open_descriptors, X_OK) != 0) return nullptr;
    const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

}  // namespace

StagedFile::StagedFile(std::filesystem::path target, std::string name)
    : target_(std::move(target)),
      hidden_(target_.parent_path() / (".lay-" + std::to_string(std::random_device()()))),
      name_(std::move(name)),
      file_(open_nameless(target_.parent_path())) {
    if (!file_) {
        file_.reset(std::fopen(hidden_.c_str(), "wbx"));
        if (!file_) throw errno_error(name_, "write");
        state_ = State::Hidden;
    }
    // Some file systems keep no permissions, which is no reason to fail.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(fileno(stream()), old.st_mode & 0777);
}

StagedFile::~StagedFile() {
    if (state_ == State::Hidden || state_ == State::Exchanged) unlink(hidden_.c_str());
}

void StagedFile::finish() {
    flush(stream(), name_);
    if (fsync(fileno(stream())) != 0) throw errno_error(name_, "write");
}

const std::filesystem::path& StagedFile::named() {
    if (state_ == State::Nameless) {
        const std::string descriptor = open_descriptors + std::to_string(fileno(stream()));
        if (linkat(AT_FDCWD, descriptor.c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) != 0)
            throw errno_error(name_, "write");
        state_ = State::Hidden;
    }
    return hidden_;
}

void StagedFile::put_in_place() {
    named();
    std::error_code unknown;
    const bool exists = std::filesystem::is_regular_file(target_, unknown);
    if (exists && renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) {
        state_ = State::Exchanged;
        return;
    }
    if (std::rename(hidden_.c_str(), target_.c_str()) != 0) throw errno_error(name_, "write");
    state_ = exists ? State::Replaced : State::Created;
}

void StagedFile::take_back() {
    if (state_ == State::Created) unlink(target_.c_str());
    if (state_ != State::Exchanged) return;
    // Should this fail too, the old contents stay under their hidden name.
    std::rename(hidden_.c_str(), target_.c_str());
    state_ = State::Replaced;
}

}  // namespace layc::formats
