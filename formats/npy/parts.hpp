// One box of a .npy file's elements, for processes that share the file.
#pragma once

#include "formats/formats.hpp"

namespace layc::formats {

struct Box {
    Extents first;
    Extents extents;
};

/// Calls `visit(item, count)` for the runs of the whole array's items that some items of the box are.
void for_each_run(const Extents& whole, const Box& box, bool is_column_major, std::int64_t first, std::int64_t count,
                  const std::function<void(std::int64_t item, std::int64_t count)>& visit);

/// Whether it is, or would be written as, a regular .npy file.
bool has_npy_parts(const std::string& path);

/// It gives fewer bytes only at the end of the file.
using ReadAt = std::function<std::size_t(std::uint64_t offset, char* to, std::size_t count)>;
using WriteAt = std::function<void(std::uint64_t offset, std::string_view bytes)>;

/// The receiver gets the box that `choose` picks from the file's extents, as if it were all.
void read_npy_part(const std::string& path, const Schema& schema, const std::function<Box(const Extents&)>& choose,
                   const ReadAt& read_at, const Receiver& receiver);

std::string npy_header(const Schema& schema, const Extents& extents);
/// Writes the elements of the part, which starts at `first`, to their places after the header.
void write_npy_part(const ArrayView& part, const Extents& first, const Extents& whole, const WriteAt& write_at);

}  // namespace layc::formats
