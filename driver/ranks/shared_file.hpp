// A file that all ranks use through MPI-IO. Each opens it alone, so that one which fails leaves none waiting.
#pragma once

#include <lay/mpi/world.hpp>

#include <cstdint>
#include <string>

namespace layc::driver {

/// Failures are thrown as formats::Error.
class SharedFile {
public:
    /// `name` stands for it in errors.
    SharedFile(const std::string& path, std::string name, int mode);
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;
    ~SharedFile() { MPI_File_close(&file_); }

    std::size_t read(std::uint64_t offset, char* to, std::size_t count);
    void write(std::uint64_t offset, std::string_view bytes);
    /// Waits until the disk has all that was written.
    void finish();

private:
    void check(int code) const;

    std::string name_;
    const char* action_;
    MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace layc::driver
