// Where an output's bytes go.
#pragma once

#include <filesystem>
#include <string>

namespace layc::formats {

struct Destination {
    /// With symbolic links followed.
    std::filesystem::path path;
    /// False for a device, a pipe or an open descriptor such as /dev/stdout.
    bool replaceable = true;
};

/// Throws Error if it cannot be written.
Destination find_destination(const std::string& path);

}  // namespace layc::formats
