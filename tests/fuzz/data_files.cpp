#include "tests/fuzz/data_files.hpp"

#include <algorithm>

#include "formats/batches.hpp"
#include "formats/files.hpp"
#include "formats/scalars.hpp"
#include "tests/fuzz/harness.hpp"

namespace layc::fuzz {
namespace {

using namespace formats;

/// A short file may rightly stand for a large array of defaults.
constexpr std::int64_t most_elements = 1 << 14;

struct Contents {
    Extents extents;
    /// By column and position. A scalar is a list of one.
    std::vector<std::vector<std::vector<Bits>>> cells;

    bool operator==(const Contents&) const = default;
};

/// Text keeps no NaN's sign or payload.
Bits checked_value(Bits bits, const Column& column) {
    require(within_limits(bits, column).misfit == Misfit::None, "a value keeps to its limits");
    require(column.scalar != Scalar::Bool || bits <= 1, "a bool is 0 or 1");
    std::string text;
    append_value(text, column.scalar, bits);
    return text == "nan" ? *parse_cell(text, column).value : bits;
}

Contents contents_of(const std::string& path, const Schema& schema) {
    Contents contents;
    Batches batches;
    BatchRoom room;
    std::int64_t taken = 0;
    const auto start = [&](const Batches& coming) {
        if (element_count(coming.extents) > most_elements) throw Error(path, "too large to be worth the time");
        batches = coming;
        room = {schema, batches.capacity};
        contents.extents = batches.extents;
        contents.cells.resize(schema.columns.size());
        for (auto& column : contents.cells) column.resize(element_count(batches.extents));
        return room.pointers();
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        require(first == taken && count <= batches.capacity, "batches come in order and fit their room");
        taken += count;
        const std::vector<void*> memory = room.pointers();
        for (std::size_t leaf = 0; leaf < memory.size(); ++leaf) {
            const Column& column = schema.columns[leaf];
            for (std::int64_t item = 0; item < count; ++item) {
                std::vector<Bits>& cell = contents.cells[leaf].at(batches.position(first + item));
                if (!column.is_list) cell = {load(memory[leaf], item, column.scalar)};
                if (column.is_list) cell.assign(room.lists(leaf)[item].begin(), room.lists(leaf)[item].end());
                for (Bits& bits : cell) bits = checked_value(bits, column);
            }
        }
    };
    read(path, schema, {start, take});
    require(std::ssize(contents.extents) == schema.rank && taken == element_count(contents.extents), "all is read");
    return contents;
}

/// Nothing if the format cannot hold such an array.
std::optional<std::string> written_again(std::string_view ending, const Contents& contents, const Schema& schema) {
    BatchRoom room(schema, element_count(contents.extents));
    const std::vector<void*> memory = room.pointers();
    for (std::size_t leaf = 0; leaf < memory.size(); ++leaf) {
        std::size_t position = 0;
        for (const std::vector<Bits>& cell : contents.cells[leaf]) {
            if (schema.columns[leaf].is_list) {
                auto& lists = *static_cast<Lists*>(memory[leaf]);
                lists.items.insert(lists.items.end(), cell.begin(), cell.end());
                lists.end_list();
            } else {
                store(memory[leaf], position++, schema.columns[leaf].scalar, cell[0]);
            }
        }
    }
    const std::string path = scratch_file(ending, "");
    try {
        write(File(std::fopen(path.c_str(), "wb")).get(), path,
              {schema, contents.extents, {memory.begin(), memory.end()}});
        return path;
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool reads_as(std::string_view ending, std::string_view bytes, const Schema& schema) {
    Contents contents;
    try {
        contents = contents_of(scratch_file(ending, bytes), schema);
    } catch (const Error&) {
        return false;
    }
    const std::optional<std::string> path = written_again(ending, contents, schema);
    require(!path || contents_of(*path, schema) == contents, "what is written reads back");
    return true;
}

}  // namespace

std::vector<Schema> schemas_of_rank(int rank) {
    const std::vector<std::vector<Column>> elements{
        {{"", Scalar::F64}},
        {{"", Scalar::U8}},
        {{"[0]", Scalar::I16}, {"[1]", Scalar::I16}},
        {{"id", Scalar::I64}, {"pos.x", Scalar::F32}, {"pos.y", Scalar::F32, {}, bits_of(1.5F)}},
        {{"on", Scalar::Bool, {}, 0},
         {"level", Scalar::U16, Limits{2, 300}, 2},
         {.path = "colour", .scalar = Scalar::I32, .limits = Limits{0, 1}, .cases = {"red", "blue"}}},
    };
    std::vector<Schema> schemas;
    for (const std::vector<Column>& columns : elements) schemas.push_back({columns, rank, "rows"});
    return schemas;
}

bool reads_as_any(std::string_view ending, std::string_view bytes, const std::vector<Schema>& schemas) {
    return std::ranges::count_if(schemas, [&](const Schema& schema) { return reads_as(ending, bytes, schema); }) > 0;
}

}  // namespace layc::fuzz
