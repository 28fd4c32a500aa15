// NumPy's .npy files, as numpy.lib.format describes them.
#pragma once

#include "formats/files.hpp"

namespace layc::formats {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// As Python prints a tuple: `(3,)`, `(2, 3)`.
std::string shape_text(const Extents& shape);

void read_npy(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress);
void write_npy(std::FILE* stream, const std::string& name, const ArrayView& array);

}  // namespace layc::formats
