// Data files to and from plain columns. A file's name picks its format: `.npy`, `.pgm`, `.png`, or else a table.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace layc::formats {

enum class Scalar : std::uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 };

/// In memory. A bool is one byte that holds 0 or 1.
constexpr std::size_t byte_size(Scalar scalar) {
    constexpr std::size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return sizes[static_cast<int>(scalar)];
}

/// One scalar of any type: signed integers sign-extended, bools and unsigned ones zero-extended, floats as their IEEE
/// pattern (an f32 in the low half).
using Bits = std::uint64_t;

/// Both ends are included.
struct Limits {
    Bits low = 0;
    Bits high = 0;
};

/// One scalar of an element, or of the items of a list in it.
struct Column {
    /// As in `mu[0].p.e`; empty for an array of scalars, and `[0]`, `[1]`... for an array of fixed arrays.
    std::string path;
    Scalar scalar = Scalar::F64;
    std::optional<Limits> limits;
    /// Only a default that the source declares: it stands in for an empty cell or a missing column.
    std::optional<Bits> default_value;
    /// The file's name for this column, where the user gave it outright.
    std::optional<std::string> source_name;
    /// Of an enum, an i32 that tables hold as these names. Its limits leave no other value.
    std::vector<std::string> cases;
    /// Each cell is a list of such scalars. In memory the column is one Lists, and not a run of values.
    bool is_list = false;
};

/// A list in an element. Its columns are neighbours, and have equal lengths in each row.
struct ListField {
    std::string path;
    std::int64_t bound = 0;
    std::size_t first_column = 0;
    std::size_t column_count = 0;
};

/// The cells of a list column.
struct Lists {
    std::vector<Bits> items;
    /// Where each list ends among the items.
    std::vector<std::size_t> ends;

    std::span<const Bits> operator[](std::size_t row) const {
        return std::span(items).first(ends[row]).subspan(row == 0 ? 0 : ends[row - 1]);
    }
    /// The items since the last such call are one list.
    void end_list() { ends.push_back(items.size()); }
    void clear() {
        items.clear();
        ends.clear();
    }
};

/// An array's type, as far as files care.
struct Schema {
    /// The scalars of one element, in the order of a C struct's memory.
    std::vector<Column> columns;
    int rank = 1;
    /// The array's name, for advice such as `--column bodies.pos.x=NAME`.
    std::string name;
    /// Without that option, as in a host program, the advice is to change the file.
    bool has_column_option = true;
    std::vector<ListField> lists;
};

using Extents = std::vector<std::int64_t>;

/// Any fault of a file. The text is whole: it starts `file:line: error:` or `file: error:`, and has no final newline.
class Error : public std::runtime_error {
public:
    Error(const std::string& file, const std::string& message);
    Error(const std::string& file, std::int64_t line, const std::string& message);
};

/// Told every megabyte or so how far a load has come, from 0 to 1.
using Progress = std::function<void(double fraction)>;

/// How a file's elements will arrive. Items count them in the file's order.
struct Batches {
    Extents extents;
    /// No batch has more items.
    std::int64_t capacity = 0;
    /// Whether the first index is the fastest. Never at rank 1.
    bool is_column_major = false;

    /// In row-major order.
    std::int64_t position(std::int64_t item) const;
};

/// Takes a file's elements in batches, so that only a few of them are ever held at their declared width.
struct Receiver {
    /// Called once. Gives each column room for a batch: contiguous values, or a Lists.
    std::function<std::vector<void*>(const Batches& batches)> start;
    /// That room now holds these items. It may throw Refusal.
    std::function<void(std::int64_t first, std::int64_t count)> take;
    /// If set, a table puts there the line of each item before `take`.
    std::vector<std::int64_t>* lines = nullptr;
};

/// Memory for the columns of a batch.
class BatchRoom {
public:
    BatchRoom() = default;
    BatchRoom(const Schema& schema, std::int64_t capacity);

    std::vector<void*> pointers();
    const Lists& lists(std::size_t column) const { return columns_[column].lists; }
    /// Into other such room. It holds just `count` items.
    void copy_to(const std::vector<void*>& targets, std::int64_t count) const;

private:
    struct Values {
        /// Zero for lists.
        std::size_t size = 0;
        std::vector<char> bytes;
        Lists lists;
    };

    std::vector<Values> columns_;
};

/// An item that the array cannot hold. The reader makes an Error of it that says where in the file that is.
struct Refusal {
    std::int64_t item = 0;
    std::string problem;
};

/// The first line of a run error without its `error: `, to go after a place in a data file.
std::string problem_in(std::string_view run_error);

/// Throws Error.
void read(const std::string& path, const Schema& schema, const Receiver& receiver, const Progress& progress = {});

/// Gives the memory of each column: product(extents) contiguous values, row-major. It need not be initialized. A column
/// that gets null is only checked.
using Allocate = std::function<std::vector<void*>(const Extents& extents)>;

/// Calls `allocate` once, with the exact extents, and fills all of that memory. The schema has no lists, and outlives
/// the receiver.
Receiver filling(const Schema& schema, Allocate allocate);

/// An array to write.
struct ArrayView {
    Schema schema;
    Extents extents;
    /// Laid out as for Allocate, or a Lists.
    std::vector<const void*> columns;
    /// If set, it stands in for `columns` and gives those of a few elements, which must last until the next call.
    std::function<std::vector<const void*>(std::int64_t first, std::int64_t count)> fetch;
};

/// Throws the Error that writing such an array under this name is sure to meet, so that a long run need not come first.
/// `-` stands for a table on an open stream.
void check_writable(const std::string& path, const Schema& schema);

/// Writes to an open stream and flushes it. `name` picks the format, and stands for the stream in errors.
void write(std::FILE* stream, const std::string& name, const ArrayView& array);

/// Writes one file, or leaves it as it was.
void write(const std::string& path, const ArrayView& array);

/// Files that change together or not at all: each is written beside its target, and `commit` renames them.
///
/// A file keeps its permissions, and a symbolic link stays one. What cannot be replaced (a device, a pipe,
/// /dev/stdout) is sent its bytes by `commit`, before any file changes.
class OutputFiles {
public:
    OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;
    /// Removes what was not committed.
    ~OutputFiles();

    /// The array's memory is not needed afterwards.
    void add(const std::string& path, const ArrayView& array);
    void add_text(const std::string& path, std::string_view text);
    /// The start of a regular file. Gives the path at which others write the rest, before `commit`.
    std::string add_start(const std::string& path, std::string_view bytes);
    void commit();

private:
    struct Pending;
    void stage(const std::string& path, const std::function<void(std::FILE*)>& fill);

    std::vector<Pending> pending_;
};

struct ParsedCell {
    /// Nothing if the text does not parse or fit.
    std::optional<Bits> value;
    /// Why, with the text, as in `'2.5' is not a whole number, which u8 needs`.
    std::string problem;
};

/// Reads one value as a table's cell is read, and checks it against the column's type and limits.
ParsedCell parse_cell(std::string_view text, const Column& column);

}  // namespace layc::formats
