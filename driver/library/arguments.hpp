// From the words of a command line to what each parameter of a kernel gets.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "driver/library/value.hpp"
#include "ir/module.hpp"

namespace layc::driver {

/// `NAME=TEXT`.
struct Assignment {
    std::string name;
    std::string text;
};

struct EmptyArray {};

/// An array of defaults.
struct Extents {
    std::vector<std::int64_t> values;
};

class LoadedFile;

struct DataFile {
    std::string path;
    /// The file's column for some of the element's, by their index. Of two for one index the later wins.
    std::vector<std::pair<std::size_t, std::string>> named_columns;
    /// Where its contents are held, if they are.
    std::shared_ptr<LoadedFile> loaded;
    /// Whether errors may advise `--column`.
    bool has_column_option = true;
};

using ArraySource = std::variant<EmptyArray, Extents, DataFile>;
using Argument = std::variant<Value, ArraySource>;

/// As in `v.x` and `m[0][1]`.
std::string full_name(const std::string& root, const ir::Column& column);

/// One for each parameter. Of a name given twice the last wins. `columns` are `array.path=HEADER`.
std::vector<Argument> bind_arguments(const ir::Module& module, const ir::Kernel& kernel,
                                     const std::vector<Assignment>& given, const std::vector<Assignment>& columns);

/// The position of an array among the kernel's parameters. `option` is where the name came from.
std::size_t find_array(const ir::Kernel& kernel, const std::string& name, std::string_view option);

}  // namespace layc::driver
