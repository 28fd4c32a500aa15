#pragma once

#include <filesystem>
#include <string>

#include "migrate/text/files.hpp"

namespace layc::migrate {

/// The current folder, or the nearest above it that holds every changed file: a patch cannot name `..`.
std::filesystem::path patch_folder(const Files& files);

/// A unified diff of all edits, for `patch -p1` or `git apply` in that folder.
std::string unified_patch(const Files& files);

}  // namespace layc::migrate
