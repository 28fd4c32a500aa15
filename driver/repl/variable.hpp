#pragma once

#include <map>
#include <variant>

#include "driver/library/host_array.hpp"
#include "driver/library/value.hpp"
#include "frontend/session.hpp"

namespace layc::driver::repl {

/// A type by its name, which means the same from one compilation to the next.
struct TypeName {
    /// Of a scalar, a record, an enum, an extern type or an array type.
    std::string name;
    /// Of a fixed array.
    std::vector<std::int64_t> extents;

    std::string to_string() const;
};

TypeName type_name(const ir::Module& module, const ir::DataType& type);
std::optional<int> find_array_type(const ir::Module& module, const std::string& name);
/// Nothing if the module has no such type of values.
std::optional<ir::DataType> find_value_type(const ir::Module& module, const TypeName& type);

/// What a `let` or `var` says.
struct Declared {
    frontend::ast::Name name;
    TypeName type;
    bool is_mutable = false;

    frontend::LiveVariable for_front_end(bool is_used) const;
};

struct Variable : Declared {
    using Contents = std::variant<Value, HostArray>;

    /// An array lies as the workspace's layout of its type says.
    Contents contents;

    HostArray* array() { return std::get_if<HostArray>(&contents); }
    const HostArray* array() const { return std::get_if<HostArray>(&contents); }
};

/// By name.
using Variables = std::map<std::string, Variable>;

}  // namespace layc::driver::repl
