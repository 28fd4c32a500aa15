#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/data.hpp"
#include "ir/function.hpp"
#include "ir/layout.hpp"

namespace layc::ir {

struct ArrayType {
    /// Empty for an unnamed type, whose arrangement is always requested.
    std::string name;
    Field element;
    int rank = 1;
    std::vector<Leaf> leaves;
    /// What a `layout` declaration says.
    LayoutPlan request;
    /// Filled by layout selection, with its reason in words.
    Layout layout;
    std::string layout_reason;
    std::string doc;
    Location location;
    /// It has no name and no element, and its leaves are the stored ones of another type's layout.
    bool is_twin = false;
    /// Once lists are lowered, the twin type of each of its layout's arenas.
    std::vector<int> arena_types;
};

/// A kernel as its callers see it. Its function's parameters are, in order, one storage for each array parameter and
/// for each leaf of a value parameter, then one for each leaf of the result.
struct Kernel {
    struct Parameter {
        /// For an array only the name and location count. A value's `defaults` are empty or one for each column.
        Field field;
        /// Index into the module's array types.
        std::optional<int> array_type;
        bool is_mut = false;
        /// Whether the kernel may change the array's extents or memory.
        bool reshaped = false;
    };

    std::string name;
    std::vector<Parameter> parameters;
    std::optional<Field> result;
    /// The name of its function.
    std::string function;
    std::string doc;
    Location location;
};

/// A `const` that host code can use too. An untyped one is an i64 or an f64.
struct NamedConstant {
    /// Its `defaults` hold the value, one for each column.
    Field field;
};

/// What became of a loop, for `layc explain`.
struct Remark {
    std::string function;
    Location location;
    std::string text;
};

struct Module {
    /// Names of the sources, by Location::file. The first is the program itself.
    std::vector<std::string> files;
    std::vector<Record> records;
    std::vector<NamedConstant> constants;
    std::vector<ArrayType> array_types;
    std::vector<Kernel> kernels;
    std::deque<Function> functions;
    std::vector<Remark> remarks;
    /// The `fn`s that layouts name, as logical IR with arguments and results and no Update, to be inlined.
    std::vector<std::shared_ptr<const Function>> fragments;

    Function* find_function(std::string_view name);
    const Function* find_function(std::string_view name) const;
    /// The unnamed array type with this element type, rank and arrangement, added if it is new.
    int unnamed_array_type(const DataType& element, int rank, Arrangement arrangement);

    /// What an access to this leaf reaches. A storage that is no array is its own only leaf.
    Leaf leaf(const Storage& storage, int leaf) const;
    Scalar scalar(const Storage& storage, int leaf) const;
    /// The run-time indices of an access: an array's rank, and 0 for other storages.
    int rank(const Storage& storage) const;
    /// For messages: `bodies.pos.x`.
    std::string place_name(const Storage& storage, int leaf) const;
    /// The start of a run error's message: `file:line:column: error: `.
    std::string error_prefix(Location location) const;
};

}  // namespace layc::ir
