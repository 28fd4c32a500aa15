// What the source says about data: records, fixed arrays, limits and defaults, and the leaves that they come to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/type.hpp"
#include "support/source.hpp"

namespace layc::ir {

/// A scalar or a record, or with extents a fixed array of them (`T[2, 3]` and `T[2][3]` are the same).
struct DataType {
    Scalar scalar = Scalar::I64;
    /// Index into the module's records; `scalar` then means nothing and keeps its default.
    std::optional<int> record;
    std::vector<std::int64_t> extents;

    bool operator==(const DataType&) const = default;
};

/// Both ends are included.
struct Limits {
    Bits low = 0;
    Bits high = 0;
};

/// The error that `within` allows.
struct Tolerance {
    double error = 0;
    bool is_absolute = false;
};

/// A record's field, an array's element, or a kernel's value parameter or result.
struct Field {
    std::string name;
    DataType type;
    /// Only where the type holds no record.
    std::optional<Limits> limits;
    /// Declared defaults: none, one for all scalars (only where the type holds no record), or one for each column.
    std::vector<Bits> defaults;
    std::string doc;
    Location location;
    /// Only where the type is of floats.
    std::optional<Tolerance> tolerance;
};

/// The C++ type behind an `extern type`.
struct ExternalType {
    std::string spelling;
    std::string header;
    std::int64_t size = 0;
    std::int64_t alignment = 1;
};

/// Lengths are i32s.
inline constexpr std::int64_t max_list_length = 0x7fffffff;

/// Also an `enum`, whose one field is an i32 with limits; an `extern type`, whose one field is a fixed array of
/// unsigned words; or a list, whose fields are its length and a fixed array of one item. These fields have no names.
struct Record {
    std::string name;
    std::vector<Field> fields;
    std::string doc;
    Location location;
    /// Of an enum.
    std::vector<std::string> cases;
    std::optional<ExternalType> external;
    /// Of a list; max_list_length if it declares none.
    std::optional<std::int64_t> list_bound;
};

/// How a leaf belongs to a list: as its length, or as a part of its items.
struct ListRole {
    /// How many leaves after the length it comes.
    int distance = 0;
    /// How many fixed extents are around the list. In an item the next inner index is the slot, whatever its extent.
    int axis = 0;
    std::int64_t bound = max_list_length;
};

/// A scalar field reached from the root. The fixed arrays on the way to it give it inner indices, outermost first.
struct Leaf {
    /// Without indices, as in `mu.p.e`; empty if the root is a scalar or a fixed array of them.
    std::string path;
    Scalar scalar = Scalar::I64;
    std::vector<std::int64_t> extents;
    std::optional<Limits> limits;
    /// None (zero, and undeclared), one for all slots, or one for each.
    std::vector<Bits> defaults;
    std::optional<Tolerance> tolerance;
    /// The record of the enum or extern type that it holds. The words of an extern value are its last inner index,
    /// and lie together under every layout.
    std::optional<int> named_type;
    std::optional<ListRole> list;

    bool is_length() const { return list && list->distance == 0; }
    bool is_item() const { return list && list->distance > 0; }

    /// How many scalars the leaf is. Slots count them in row-major order of the inner indices.
    std::int64_t slot_count() const;
    Bits default_at(std::int64_t slot) const;
};

/// One scalar of a value.
struct Column {
    /// With indices, as in `mu[0].p.e` and `m[1][2]`; empty if the root is a scalar.
    std::string path;
    int leaf = 0;
    std::int64_t slot = 0;
};

std::int64_t product(const std::vector<std::int64_t>& extents);

/// In the order of the source, depth first.
std::vector<Leaf> leaves_of(const std::vector<Record>& records, const Field& root);
/// In the order of a C struct's memory, which is the order of `print` and of tables.
std::vector<Column> columns_of(const std::vector<Record>& records, const DataType& root);

/// Whether the type is one list, and not a fixed array of them.
bool is_list(const std::vector<Record>& records, const DataType& type);
DataType item_type(const Record& list);
bool has_lists(const std::vector<Leaf>& leaves);
/// The leaves of the items of the list that has this length.
std::vector<int> item_leaves(const std::vector<Leaf>& leaves, int length);

std::string to_string(const std::vector<Record>& records, const DataType& type);

}  // namespace layc::ir
