#include "driver/ranks/shared_file.hpp"

#include <filesystem>

#include "formats/formats.hpp"

namespace layc::driver {
namespace {

std::size_t bytes_moved(const MPI_Status& status) {
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    return static_cast<std::size_t>(count);
}

}  // namespace

SharedFile::SharedFile(const std::string& path, std::string name, int mode)
    : name_(std::move(name)), action_(mode == MPI_MODE_RDONLY ? "cannot read: " : "cannot write: ") {
    check(MPI_File_open(MPI_COMM_SELF, std::filesystem::absolute(path).c_str(), mode, MPI_INFO_NULL, &file_));
}

void SharedFile::check(int code) const {
    if (code == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    throw formats::Error(name_, action_ + std::string(text, length));
}

std::size_t SharedFile::read(std::uint64_t offset, char* to, std::size_t count) {
    MPI_Status status;
    check(MPI_File_read_at(file_, static_cast<MPI_Offset>(offset), to, static_cast<int>(count), MPI_BYTE, &status));
    return bytes_moved(status);
}

void SharedFile::write(std::uint64_t offset, std::string_view bytes) {
    MPI_Status status;
    check(MPI_File_write_at(file_, static_cast<MPI_Offset>(offset), bytes.data(), static_cast<int>(bytes.size()),
                            MPI_BYTE, &status));
    if (bytes_moved(status) != bytes.size()) check(MPI_ERR_NO_SPACE);
}

void SharedFile::finish() { check(MPI_File_sync(file_)); }

}  // namespace layc::driver
