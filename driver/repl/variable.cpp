#include "driver/repl/variable.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace layc::driver::repl {

std::string TypeName::to_string() const {
    return extents.empty() ? name : fmt::format("{}[{}]", name, fmt::join(extents, ", "));
}

TypeName type_name(const ir::Module& module, const ir::DataType& type) {
    return {ir::to_string(module.records, {type.scalar, type.record}), type.extents};
}

std::optional<int> find_array_type(const ir::Module& module, const std::string& name) {
    const auto found = std::ranges::find(module.array_types, name, &ir::ArrayType::name);
    if (found == module.array_types.end()) return std::nullopt;
    return static_cast<int>(found - module.array_types.begin());
}

std::optional<ir::DataType> find_value_type(const ir::Module& module, const TypeName& type) {
    if (find_array_type(module, type.name)) return std::nullopt;
    const auto record = std::ranges::find(module.records, type.name, &ir::Record::name);
    if (record != module.records.end())
        return ir::DataType{.record = static_cast<int>(record - module.records.begin()), .extents = type.extents};
    for (int number = 0; number < static_cast<int>(ir::Scalar::Pointer); ++number) {
        const auto scalar = static_cast<ir::Scalar>(number);
        if (ir::name_of(scalar) == type.name) return ir::DataType{scalar, {}, type.extents};
    }
    return std::nullopt;
}

frontend::LiveVariable Declared::for_front_end(bool is_used) const {
    frontend::ast::Type written{.name = {type.name, name.location}, .location = name.location};
    for (const std::int64_t extent : type.extents) {
        const frontend::ast::Expression number{frontend::ast::Expression::Kind::Number, name.location, name.location,
                                               std::to_string(extent)};
        written.extents.push_back({{number}, 0, name.location});
    }
    return {name, std::move(written), is_mutable, is_used};
}

}  // namespace layc::driver::repl
