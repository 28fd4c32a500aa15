#pragma once

#include <doctest/doctest.h>

#include <filesystem>

#include "formats/formats.hpp"

namespace layc::formats::testing {

/// A scratch folder that is removed afterwards.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string path(const std::string& name) const { return root_ / name; }
    /// Returns the file's path.
    std::string save(const std::string& name, std::string_view bytes) const;
    std::string contents(const std::string& name) const;
    std::ptrdiff_t file_count() const;

private:
    std::filesystem::path root_;
};

/// From words such as `id:i32 pos.x:f64 weight:f32=2.5`.
Schema schema_of(const std::string& leaves, int rank = 1);

struct OwnedArray {
    Schema schema;
    Extents extents;
    std::vector<std::string> memory;

    std::vector<void*> allocate(const Extents& wanted);
    ArrayView view() const;
};

OwnedArray read_array(const std::string& path, const Schema& schema, const Progress& progress = {});

/// What reading such a file gives: its elements, as in `1 2.5|2 3.5`, or the error from the file's name on.
std::string outcome(std::string_view bytes, const Schema& schema, const std::string& name = "t.csv");

/// The same, for comparing with doctest::Contains.
inline doctest::String reading(std::string_view bytes, const Schema& schema, const std::string& name = "t.csv") {
    return outcome(bytes, schema, name).c_str();
}

}  // namespace layc::formats::testing
