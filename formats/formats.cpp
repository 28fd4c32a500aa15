#include "formats/formats.hpp"

#include "formats/destination.hpp"
#include "formats/npy/npy.hpp"
#include "formats/table/table.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

enum class Format : std::uint8_t { Table, TabTable, Npy };

Format format_of(const std::string& path) {
    const std::string name = lower_case(path);
    if (name.ends_with(".pgm") || name.ends_with(".png")) {
        throw Error(path, "images are not supported yet; use a .npy file or a table");
    }
    if (name.ends_with(".npy")) return Format::Npy;
    return name.ends_with(".tsv") ? Format::TabTable : Format::Table;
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
    const auto reader = format_of(path) == Format::Npy ? read_npy : read_table;
    reader(InputFile(path), schema, receiver, progress);
}

void check_writable(const std::string& path, const Schema& schema) {
    if (format_of(path) != Format::Npy) check_table_schema(path, schema);
    if (path != "-") find_destination(path);
}

void write(std::FILE* stream, const std::string& name, const ArrayView& array) {
    switch (format_of(name)) {
        case Format::Table: write_table(stream, name, array, ','); break;
        case Format::TabTable: write_table(stream, name, array, '\t'); break;
        case Format::Npy: write_npy(stream, name, array); break;
    }
    flush(stream, name);
}

void write(const std::string& path, const ArrayView& array) {
    OutputFiles files;
    files.add(path, array);
    files.commit();
}

}  // namespace layc::formats
