// Between live arrays and plain columns.
#pragma once

#include "driver/repl/compiler.hpp"

namespace layc::driver::repl {

/// The values last only while `use` runs.
void with_view(const Compiler& compiler, const Variable& array,
               const std::function<void(const formats::ArrayView&)>& use);

/// A new array of the declared type. `columns` are as `--column` takes them.
HostArray read_array(const Compiler& compiler, const Declared& declared, const std::string& path,
                     const std::vector<Assignment>& columns);

/// A new array of the declared type with the view's values, by the names of their columns. Others get their defaults.
/// Throws Error if the type has no place for some of them.
HostArray copy_by_names(const Compiler& compiler, const Declared& declared, const formats::ArrayView& view);

/// Whether the numbers of an enum mean the same under its new cases. Other scalars have none.
bool keeps_cases(const std::vector<std::string>& old, const std::vector<std::string>& now);

/// Some elements of a view, until more are fetched from it.
class Rows {
public:
    Rows(const formats::ArrayView& view, std::int64_t first, std::int64_t count);

    /// Of a column that is no list.
    formats::Bits value(std::size_t column, std::int64_t row) const;
    /// Of a column of lists.
    std::span<const formats::Bits> items(std::size_t column, std::int64_t row) const;

private:
    const formats::Schema& schema_;
    std::vector<const void*> columns_;
    std::int64_t offset_;
};

}  // namespace layc::driver::repl
