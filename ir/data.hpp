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

/// Also an `enum`, whose one field is an i32 with limits, or an `extern type`, whose one field is a fixed array of
/// unsigned words. That field has no name.
struct Record {
    std::string name;
    std::vector<Field> fields;
    std::string doc;
    Location location;
    /// Of an enum.
    std::vector<std::string> cases;
    std::optional<ExternalType> external;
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

std::string to_string(const std::vector<Record>& records, const DataType& type);

}  // namespace layc::ir
