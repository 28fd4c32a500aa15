#include "formats/destination.hpp"

#include <unistd.h>

#include "formats/files.hpp"

namespace layc::formats {

namespace fs = std::filesystem;

Destination find_destination(const std::string& path) try {
    const fs::file_status status = fs::status(path);
    if (fs::is_directory(status)) throw Error(path, "cannot write: it is a directory");
    if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw errno_error(path, "write");
    if (fs::exists(status) && !fs::is_regular_file(status)) return {path, false};

    // Links are followed one at a time, since the last may point to a file that is not there yet.
    fs::path target = fs::absolute(path);
    for (;; target = target.parent_path() / fs::read_symlink(target)) {
        target = fs::canonical(target.parent_path()) / target.filename();
        if (!fs::is_symlink(target)) break;
        const bool is_open_descriptor = target.native().starts_with("/proc/");
        if (is_open_descriptor) return {path, false};
    }
    if (access((target.parent_path() / "").c_str(), W_OK | X_OK) != 0) throw errno_error(path, "write in its folder");
    return {target, true};
} catch (const fs::filesystem_error& error) {
    throw Error(path, "cannot write: " + error.code().message());
}

}  // namespace layc::formats
