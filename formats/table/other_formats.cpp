#include "formats/table/other_formats.hpp"

namespace layc::formats {

void check_is_text(const InputFile& file) {
    using namespace std::string_view_literals;
    constexpr std::pair<std::string_view, const char*> signatures[] = {
        {"\xff\xfe", "the file is UTF-16 or UTF-32 text; save it as UTF-8"},
        {"\xfe\xff", "the file is UTF-16 text; save it as UTF-8"},
        {"\x93NUMPY", "this is a NumPy file; give it a name that ends in .npy"},
        {"\x1f\x8b", "the file is compressed with gzip; unpack it first"},
        {"BZh91AY", "the file is compressed with bzip2; unpack it first"},
        {"\xfd\x37zXZ", "the file is compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it first"},
        {"\xd0\xcf\x11\xe0", "this is an Office file, such as .xls; save the data as CSV"},
        {"\x89HDF", "this is an HDF5 file; save the data as CSV or .npy"},
        {"PAR1\x15", "this is a Parquet file; save the data as CSV or .npy"},
        {"{\"", "this is JSON; save the data as CSV or .npy"},
        {"[{\"", "this is JSON; save the data as CSV or .npy"},
        {"PK\x03\x04"sv, "this is a zip archive, such as .xlsx or .npz; save the data as CSV or .npy"},
    };
    const std::string head = file.read(0, 4096);
    for (const auto& [signature, message] : signatures) {
        if (head.starts_with(signature)) throw Error(file.path(), message);
    }
    if (head.find('\0') != std::string::npos) {
        throw Error(file.path(), "the file has zero bytes in it, so it is binary or UTF-16; a table is UTF-8 text");
    }
}

}  // namespace layc::formats
