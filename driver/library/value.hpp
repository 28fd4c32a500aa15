#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ir/data.hpp"

namespace layc::driver {

/// A kernel's value parameter or result, as an Entry function takes it: the scalars of each leaf, packed.
class Value {
public:
    /// It starts with its declared defaults, and zero elsewhere.
    Value(const std::vector<ir::Record>& records, const ir::Field& field);

    const std::vector<ir::Column>& columns() const { return columns_; }
    ir::Scalar scalar(const ir::Column& column) const { return leaves_[column.leaf].scalar; }
    /// The names of an enum, and none for any other type.
    const std::vector<std::string>& cases(const ir::Column& column) const { return cases_[column.leaf]; }
    bool has_default(const ir::Column& column) const { return !leaves_[column.leaf].defaults.empty(); }

    ir::Bits get(const ir::Column& column) const;
    void set(const ir::Column& column, ir::Bits bits);

    /// Appends one pointer for each leaf.
    void add_pointers(std::vector<void*>& arguments);

    /// A number, or the name of an enum's case.
    std::string text(const ir::Column& column) const;
    /// A scalar on one line; otherwise a line `path = value` for each scalar.
    std::string to_string() const;

private:
    std::vector<ir::Leaf> leaves_;
    std::vector<ir::Column> columns_;
    std::vector<std::vector<std::string>> cases_;
    std::vector<std::vector<std::byte>> memory_;
};

}  // namespace layc::driver
