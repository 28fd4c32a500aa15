// Images, to and from rank-2 arrays indexed [row, column].
#pragma once

#include "formats/files.hpp"

namespace layc::formats {

/// Netpbm's grey maps: P2 and P5 are read, and P5 is written.
void read_pgm(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress);
void write_pgm(std::FILE* stream, const std::string& name, const ArrayView& array);
void check_pgm_schema(const std::string& path, const Schema& schema);

void read_png(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress);
void write_png(std::FILE* stream, const std::string& name, const ArrayView& array);
void check_png_schema(const std::string& path, const Schema& schema);

}  // namespace layc::formats
