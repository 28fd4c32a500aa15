#include <algorithm>
#include <span>

#include "formats/batches.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npy/parts.hpp"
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

std::size_t item_size(const std::vector<Column>& columns) {
    std::size_t size = 0;
    for (const Column& column : columns) size += byte_size(column.scalar);
    return size;
}

void write_elements(const std::function<void(std::string_view)>& write, const std::vector<Column>& columns,
                    const std::vector<const void*>& values, std::size_t count) {
    const std::size_t stride = item_size(columns);
    if (columns.size() <= 1) {
        if (stride > 0) write({static_cast<const char*>(values.front()), count * stride});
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
        write(bytes);
    }
}

}  // namespace

std::string shape_text(const Extents& shape) {
    std::string text = "(";
    for (const std::int64_t extent : shape) text += (text.size() == 1 ? "" : ", ") + std::to_string(extent);
    return text + (shape.size() == 1 ? ",)" : ")");
}

std::string npy_header(const Schema& schema, const Extents& extents) {
    const std::vector<Column>& columns = schema.columns;
    Description element = columns.empty() ? Description{"[]"} : describe_value(columns, 0);
    element.shape.insert(element.shape.begin(), extents.begin(), extents.end());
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

void write_npy(std::FILE* stream, const std::string& name, const ArrayView& array) {
    write_bytes(stream, name, npy_header(array.schema, array.extents));
    for_each_batch(array, [&](const std::vector<const void*>& values, std::size_t count) {
        write_elements([&](std::string_view bytes) { write_bytes(stream, name, bytes); }, array.schema.columns, values,
                       count);
    });
}

void write_npy_part(const ArrayView& part, const Extents& first, const Extents& whole, const WriteAt& write_at) {
    const std::size_t start = npy_header(part.schema, whole).size();
    const std::size_t size = item_size(part.schema.columns);
    std::int64_t done = 0;
    const auto write = [&](std::string_view bytes) {
        const auto count = static_cast<std::int64_t>(bytes.size() / size);
        for_each_run(whole, {first, part.extents}, false, done, count, [&](std::int64_t item, std::int64_t length) {
            write_at(start + item * size, bytes.substr(0, length * size));
            bytes.remove_prefix(length * size);
        });
        done += count;
    };
    for_each_batch(part, [&](const std::vector<const void*>& values, std::size_t count) {
        write_elements(write, part.schema.columns, values, count);
    });
}

}  // namespace layc::formats
