// Text tables: CSV and its relatives.
#pragma once

#include "formats/files.hpp"

namespace layc::formats {

/// Throws unless a table can hold such an array.
void check_table_schema(const std::string& path, const Schema& schema);

void read_table(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress);
void write_table(std::FILE* stream, const std::string& name, const ArrayView& array, char separator);

}  // namespace layc::formats
