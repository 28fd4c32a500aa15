#include "formats/formats.hpp"

#include <algorithm>

#include "formats/batches.hpp"
#include "formats/destination.hpp"
#include "formats/image/image.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npy/parts.hpp"
#include "formats/table/table.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

enum class Format : std::uint8_t { Table, TabTable, Npy, Pgm, Png };

Format format_of(const std::string& path) {
    const std::string name = lower_case(path);
    if (name.ends_with(".pgm")) return Format::Pgm;
    if (name.ends_with(".png")) return Format::Png;
    if (name.ends_with(".npy")) return Format::Npy;
    return name.ends_with(".tsv") ? Format::TabTable : Format::Table;
}

void check_holds_lists(const std::string& path, const Schema& schema) {
    const Format format = format_of(path);
    if (schema.lists.empty() || (schema.rank == 1 && (format == Format::Table || format == Format::TabTable))) return;
    const std::string list = "the list " + shown(schema.lists.front().path);
    if (schema.rank > 1) {
        throw Error(path,
                    "only a table can hold " + list + ", and only in an array of rank 1; copy the elements to one");
    }
    throw Error(path, (format == Format::Npy ? "a .npy file" : "an image") + (" cannot hold " + list) +
                          "; write a table, such as a .csv file");
}

/// The image fills the other leaves, as if the element had no lists.
template <class Read>
void read_image(const Read& read_format, const InputFile& file, const Schema& schema, const Receiver& receiver,
                const Progress& progress) {
    Schema pixel = schema;
    pixel.lists.clear();
    std::erase_if(pixel.columns, [](const Column& column) { return column.is_list; });
    const auto asks_for_a_list = [](const Column& column) { return column.is_list && column.source_name; };
    if (pixel.columns.empty() || std::ranges::any_of(schema.columns, asks_for_a_list))
        throw Error(file.path(), "an image cannot fill a list");
    std::vector<void*> memory;
    const auto start = [&](const Batches& batches) {
        memory = receiver.start(batches);
        std::vector<void*> channels;
        for (std::size_t leaf = 0; leaf < memory.size(); ++leaf) {
            if (!schema.columns[leaf].is_list) channels.push_back(memory[leaf]);
        }
        return channels;
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        leave_lists_empty(schema, memory, count);
        receiver.take(first, count);
    };
    read_format(file, pixel, {start, take}, progress);
}

}  // namespace

Error::Error(const std::string& file, const std::string& message) : std::runtime_error(file + ": error: " + message) {}

Error::Error(const std::string& file, std::int64_t line, const std::string& message)
    : Error(file + ":" + std::to_string(line), message) {}

std::string problem_in(std::string_view run_error) {
    constexpr std::string_view mark = "error: ";
    std::string text(run_error.substr(0, run_error.find('\n')));
    return text.erase(text.find(mark), mark.size());
}

void read(const std::string& path, const Schema& schema, const Receiver& receiver, const Progress& progress) {
    const InputFile file(path);
    switch (format_of(path)) {
        case Format::Table:
        case Format::TabTable: return read_table(file, schema, receiver, progress);
        case Format::Npy: return read_npy(file, schema, receiver, progress);
        case Format::Pgm: return read_image(read_pgm, file, schema, receiver, progress);
        case Format::Png: return read_image(read_png, file, schema, receiver, progress);
    }
}

bool has_npy_parts(const std::string& path) {
    std::error_code unknown;
    return format_of(path) == Format::Npy && !std::filesystem::is_other(path, unknown);
}

void check_writable(const std::string& path, const Schema& schema) {
    check_holds_lists(path, schema);
    switch (format_of(path)) {
        case Format::Table:
        case Format::TabTable: check_table_schema(path, schema); break;
        case Format::Npy: break;
        case Format::Pgm: check_pgm_schema(path, schema); break;
        case Format::Png: check_png_schema(path, schema); break;
    }
    if (path != "-") find_destination(path);
}

void write(std::FILE* stream, const std::string& name, const ArrayView& array) {
    check_holds_lists(name, array.schema);
    switch (format_of(name)) {
        case Format::Table: write_table(stream, name, array, ','); break;
        case Format::TabTable: write_table(stream, name, array, '\t'); break;
        case Format::Npy: write_npy(stream, name, array); break;
        case Format::Pgm: write_pgm(stream, name, array); break;
        case Format::Png: write_png(stream, name, array); break;
    }
    flush(stream, name);
}

void write(const std::string& path, const ArrayView& array) {
    OutputFiles files;
    files.add(path, array);
    files.commit();
}

}  // namespace layc::formats
