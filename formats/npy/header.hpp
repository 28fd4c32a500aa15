#pragma once

#include "formats/files.hpp"

namespace layc::formats {

/// One scalar of a dtype.
struct NpyField {
    /// Spelled as a leaf's is; empty in a dtype that is not structured.
    std::string path;
    /// As in `<f8`.
    std::string type;
    std::size_t offset = 0;
    std::size_t size = 0;
    bool big_endian = false;
    /// The type that holds its values: f32 for half floats too, and nothing for text, dates or complex numbers.
    std::optional<Scalar> scalar;
};

struct NpyHeader {
    std::vector<NpyField> fields;
    bool structured = false;
    std::size_t item_size = 0;
    bool fortran_order = false;
    Extents shape;
    std::uint64_t data_offset = 0;
};

/// Also checks that the file has just the bytes that the header describes.
NpyHeader read_npy_header(const InputFile& file);

/// The fields of a fixed array of `element`s: `[0]`, `[1]`..., each `stride` bytes after the last.
std::vector<NpyField> repeated(const InputFile& file, std::vector<NpyField> element, std::size_t stride,
                               const Extents& shape);

}  // namespace layc::formats
