#pragma once

#include <filesystem>

#include "formats/files.hpp"

namespace layc::formats {

/// The next contents of a regular file, in the same folder. Where the file system allows, they have no name until they
/// are put in place, so that not even a killed process leaves them behind.
class StagedFile {
public:
    /// `name` stands for the target in errors.
    StagedFile(std::filesystem::path target, std::string name);
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    /// Removes whichever contents are not in place.
    ~StagedFile();

    std::FILE* stream() const { return file_.get(); }
    /// Waits until the disk has all that was written.
    void finish();
    /// Gives the contents their hidden name, by which other processes can write to them too.
    const std::filesystem::path& named();
    void put_in_place();
    /// Undoes that, as far as it happened and can be undone.
    void take_back();

private:
    enum class State : std::uint8_t { Nameless, Hidden, Exchanged, Created, Replaced };

    std::filesystem::path target_;
    std::filesystem::path hidden_;
    std::string name_;
    File file_;
    State state_ = State::Nameless;
};

}  // namespace layc::formats
