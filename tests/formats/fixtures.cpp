#include "tests/formats/fixtures.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "formats/scalars.hpp"

namespace layc::formats::testing {

Folder::Folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "lay-formats-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    root_ = pattern;
}

Folder::~Folder() { std::filesystem::remove_all(root_); }

std::string Folder::save(const std::string& name, std::string_view bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
}

std::string Folder::contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    return bytes.str();
}

std::ptrdiff_t Folder::file_count() const { return std::distance(std::filesystem::directory_iterator(root_), {}); }

Schema schema_of(const std::string& leaves, int rank) {
    Schema schema{.rank = rank, .name = "rows"};
    std::istringstream words(leaves);
    for (std::string word; words >> word;) {
        const std::size_t colon = word.find(':');
        const std::size_t equals = word.find('=');
        Column column{.path = word.substr(0, colon), .scalar = Scalar::Bool};
        while (name_of(column.scalar) != word.substr(colon + 1, equals - colon - 1)) {
            column.scalar = static_cast<Scalar>(static_cast<int>(column.scalar) + 1);
        }
        if (equals != std::string::npos) column.default_value = parse_cell(word.substr(equals + 1), column).value;
        schema.columns.push_back(column);
    }
    return schema;
}

std::vector<void*> OwnedArray::allocate(const Extents& wanted) {
    extents = wanted;
    std::size_t count = 1;
    for (const std::int64_t extent : extents) count *= static_cast<std::size_t>(extent);
    for (const Column& column : schema.columns) memory.emplace_back(count * byte_size(column.scalar), '\x55');
    std::vector<void*> starts;
    for (std::string& column : memory) starts.push_back(column.data());
    return starts;
}

ArrayView OwnedArray::view() const {
    ArrayView array{schema, extents};
    for (const std::string& column : memory) array.columns.push_back(column.data());
    return array;
}

OwnedArray read_array(const std::string& path, const Schema& schema, const Progress& progress) {
    OwnedArray array{schema};
    read(path, schema, filling(schema, [&](const Extents& wanted) { return array.allocate(wanted); }), progress);
    return array;
}

std::string outcome(std::string_view bytes, const Schema& schema, const std::string& name) {
    const Folder folder;
    try {
        const OwnedArray array = read_array(folder.save(name, bytes), schema);
        std::string text;
        const std::size_t count = array.memory.front().size() / byte_size(schema.columns.front().scalar);
        for (std::size_t index = 0; index < count; ++index) {
            for (std::size_t leaf = 0; leaf < schema.columns.size(); ++leaf) {
                if (!text.empty()) text += leaf == 0 ? '|' : ' ';
                const Scalar scalar = schema.columns[leaf].scalar;
                append_value(text, scalar, load(array.memory[leaf].data(), index, scalar));
            }
        }
        return text;
    } catch (const Error& error) {
        return std::string(error.what()).substr(folder.path("").size());
    }
}

}  // namespace layc::formats::testing
