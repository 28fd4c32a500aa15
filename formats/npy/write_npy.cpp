#include <algorithm>
#include <span>

#include "formats/batches.hpp"
#include "formats/npy/npy.hpp"
#include "formats/scalars.hpp"

namespace layc::formats {
namespace {

struct Description {
    std::string dtype;
    /// Of the fixed array, if the value is one.
    Extents shape;
};

/// Rebuilds a value's type from the paths of its columns, whose first `depth` characters lead to the value.
Description describe_value(std::span<const Column> columns, std::size_t depth) {
    const auto leading_columns = [&](std::size_t length) {
        const std::string_view prefix = std::string_view(columns.front().path).substr(0, length);
        const auto end = std::ranges::find_if_not(columns, [&](const Column& column) {
            return column.path.starts_with(prefix) &&
                   (column.path.size() == length || column.path.find_first_of(".[", length) == length);
        });
        return std::span(columns.begin(), end);
    };
    const Column& first = columns.front();
    if (first.path.size() == depth) {
        const std::size_t size = byte_size(first.scalar);
        return {(size == 1 ? "'|" : "'<") + name_of(first.scalar).substr(0, 1) + std::to_string(size) + "'"};
    }
    if (first.path[depth] == '[') {
        const std::size_t end = first.path.find(']', depth) + 1;
        const std::span<const Column> element = leading_columns(end);
        Description array = describe_value(element, end);
        array.shape.insert(array.shape.begin(), std::ssize(columns) / std::ssize(element));
        return array;
    }
    if (first.path[depth] == '.') ++depth;
    std::string fields;
    while (!columns.empty()) {
        const std::string& path = columns.front().path;
        const std::size_t end = std::min(path.find_first_of(".[", depth), path.size());
        const std::span<const Column> members = leading_columns(end);
        const Description field = describe_value(members, end);
        fields += (fields.empty() ? "('" : ", ('") + path.substr(depth, end - depth) + "', " + field.dtype +
                  (field.shape.empty() ? "" : ", " + shape_text(field.shape)) + ")";
        columns = columns.subspan(members.size());
    }
    return {"[" + fields + "]"};
}

std::string header_of(const ArrayView& array) {
    const std::vector<Column>& columns = array.schema.columns;
    Description element = columns.empty() ? Description{"[]"} : describe_value(columns, 0);
    element.shape.insert(element.shape.begin(), array.extents.begin(), array.extents.end());
    std::string text =
        "{'descr': " + element.dtype + ", 'fortran_order': False, 'shape': " + shape_text(element.shape) + ", }";

    // Version 2 differs from version 1 only in the size of the header's length.
    constexpr std::size_t alignment = 64;
    const bool is_long = text.size() + alignment > 0xffff;
    std::string start(npy_magic);
    start += {is_long ? '\2' : '\1', '\0'};
    const std::size_t length_size = is_long ? 4 : 2;
    while ((start.size() + length_size + text.size() + 1) % alignment != 0) text += ' ';
    text += '\n';
    for (std::size_t byte = 0; byte < length_size; ++byte) start += static_cast<char>(text.size() >> (8 * byte));
    return start + text;
}

void write_elements(std::FILE* stream, const std::string& name, const std::vector<Column>& columns,
                    const std::vector<const void*>& values, std::size_t count) {
    std::size_t stride = 0;
    for (const Column& column : columns) stride += byte_size(column.scalar);
    if (columns.size() <= 1) {
        if (stride > 0) write_bytes(stream, name, {static_cast<const char*>(values.front()), count * stride});
        return;
    }

    const std::size_t batch = std::max<std::size_t>(chunk_size / stride, 1);
    std::string bytes;
    for (std::size_t first = 0; first < count; first += batch) {
        bytes.resize(std::min(batch, count - first) * stride);
        for (std::size_t leaf = 0, offset = 0; leaf < columns.size(); ++leaf) {
            const Scalar scalar = columns[leaf].scalar;
            for (std::size_t at = offset, index = first; at < bytes.size(); at += stride, ++index) {
                store(&bytes[at], 0, scalar, load(values[leaf], index, scalar));
            }
            offset += byte_size(scalar);
        }
        write_bytes(stream, name, bytes);
    }
}

}  // namespace

std::string shape_text(const Extents& shape) {
    std::string text = "(";
    for (const std::int64_t extent : shape) text += (text.size() == 1 ? "" : ", ") + std::to_string(extent);
    return text + (shape.size() == 1 ? ",)" : ")");
}

void write_npy(std::FILE* stream, const std::string& name, const ArrayView& array) {
    write_bytes(stream, name, header_of(array));
    for_each_batch(array, [&](const std::vector<const void*>& values, std::size_t count) {
        write_elements(stream, name, array.schema.columns, values, count);
    });
}

}  // namespace layc::formats
