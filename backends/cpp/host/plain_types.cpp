#include "backends/cpp/host/plain_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/cpp/cpu_dialect.hpp"
#include "backends/cpp/quoting.hpp"

namespace layc::cpp {

std::string scalar_type(ir::Scalar scalar) {
    if (!is_integer(scalar)) return CpuDialect(ir::Target::Scalar).type(scalar);
    return fmt::format("::std::{}int{}_t", is_unsigned(scalar) ? "u" : "", bit_size(scalar));
}

std::string literal(ir::Scalar scalar, ir::Bits bits) {
    if (is_float(scalar) && std::isnan(ir::float_value(scalar, bits))) {
        return scalar == ir::Scalar::F32 ? "__builtin_nanf(\"\")" : "__builtin_nan(\"\")";
    }
    if (byte_size(scalar) < 4) return to_string(scalar, bits);
    return CpuDialect(ir::Target::Scalar).constant(scalar, bits).text;
}

std::string print_rule(const std::string& name, const ir::Leaf& leaf, const std::string& place, bool is_exact) {
    const ir::Scalar scalar = leaf.scalar;
    const ir::Limits limits = leaf.limits.value_or(ir::Limits{lowest(scalar), highest(scalar)});
    const std::string problem = !leaf.limits
                                    ? "does not fit"
                                    : fmt::format("is outside the range {}..={} of", to_string(scalar, limits.low),
                                                  to_string(scalar, limits.high));
    return fmt::format(
        "struct {0} {{\n"
        "    static constexpr {1} low() {{ return {2}; }}\n"
        "    static constexpr {1} high() {{ return {3}; }}\n"
        "    static constexpr const char* problem() {{ return \" {4} '{5}'\"; }}\n"
        "    enum : bool {{ is_exact = {6} }};\n"
        "}};\n",
        name, scalar_type(scalar), literal(scalar, limits.low), literal(scalar, limits.high), problem, place, is_exact);
}

PlainTypes::PlainTypes(const ir::Module& module, const HostNames& names, ExternTypes extern_types)
    : module_(module), names_(names), extern_types_(extern_types), records_(module.records.size()) {
    for (std::size_t record = 0; record < records_.size(); ++record) define(static_cast<int>(record));
}

std::string PlainTypes::declare_struct(int index) {
    const ir::Record& record = module_.records[index];
    std::string text = "struct " + names_.at_home(record.name) + " {\n";
    for (std::size_t position = 0; position < record.fields.size(); ++position) {
        const ir::Field& field = record.fields[position];
        if (field.type.record) define(*field.type.record);
        text += fmt::format("{}    {} {} = {};\n", doc_comment(field.doc, "    "), type(field.type),
                            names_.fields(index)[position], initializer(field));
    }
    return text + "};\n";
}

std::string PlainTypes::declare_extern(const ir::Record& record) {
    const auto& [spelling, header, size, alignment] = *record.external;
    const std::string& name = names_.at_home(record.name);
    if (extern_types_ == ExternTypes::Bytes) {
        return fmt::format("struct alignas({}) {} {{ unsigned char bytes[{}]; }};\n", alignment, name, size);
    }
    // The type is looked up in the global namespace, where none of the program's names can hide it.
    const std::string global = "lay_extern_" + fingerprint(spelling);
    definitions_ += fmt::format(
        "#include {0}\nusing {1} = {2};\n"
        "static_assert(sizeof({1}) == {3}, \"extern type {5} is declared with size {3}\");\n"
        "static_assert(alignof({1}) == {4}, \"extern type {5} is declared with align {4}\");\n"
        "static_assert(::std::is_trivially_copyable_v<{1}>, \"extern type {5} must be trivially copyable\");\n",
        header.starts_with('<') ? header : '"' + header + '"', global, spelling, size, alignment, record.name);
    return fmt::format("using {} = ::{};\n", name, global);
}

void PlainTypes::define(int index) {
    if (!records_[index].empty()) return;
    const ir::Record& record = module_.records[index];
    if (record.list_bound) {
        const ir::DataType item = item_type(record);
        if (item.record) define(*item.record);
        records_[index] = fmt::format("::std::vector<{}>", type(item));
        return;
    }
    const std::string& name = names_.at_home(record.name);
    std::string text = doc_comment(record.doc);
    if (!record.cases.empty()) {
        text +=
            fmt::format("enum class {} : ::std::int32_t {{ {} }};\n", name, fmt::join(scope_names(record.cases), ", "));
    } else {
        text += record.external ? declare_extern(record) : declare_struct(index);
    }
    // Two records of one name that differ, as `-D` can make them, are then different types.
    const std::string& name_space = names_.name_space(record.location.file);
    const std::string version = fingerprint(name_space + '\n' + text);
    definitions_ += fmt::format(
        "#ifndef LAY_RECORD_{0}\n#define LAY_RECORD_{0}\nnamespace {1} {{\ninline namespace record_{0} {{\n"
        "{2}}}\n}}\n#endif\n\n",
        version, name_space, text);
    records_[index] = fmt::format("::{}::record_{}::{}", name_space, version, name);
}

std::string PlainTypes::type(const ir::DataType& type) const {
    std::string text = type.record ? records_[*type.record] : scalar_type(type.scalar);
    for (auto extent = type.extents.rbegin(); extent != type.extents.rend(); ++extent) {
        text = fmt::format("::std::array<{}, {}>", text, *extent);
    }
    return text;
}

std::string PlainTypes::braces(const ir::DataType& type, std::size_t axis, const ir::Bits*& next) const {
    std::string items;
    const auto add = [&](const std::string& item) { items += (items.empty() ? "" : ", ") + item; };
    if (axis < type.extents.size()) {
        for (std::int64_t slot = 0; slot < type.extents[axis]; ++slot) add(braces(type, axis + 1, next));
        return "{{" + items + "}}";
    }
    if (!type.record) return literal(type.scalar, *next++);
    const ir::Record& record = module_.records[*type.record];
    if (!record.cases.empty()) return records_[*type.record] + "::" + scope_names(record.cases).at(*next++);
    if (record.list_bound) {
        next += columns_of(module_.records, {.record = type.record}).size();
        return "{}";
    }
    if (record.external) {
        next += ir::product(record.fields[0].type.extents);
        return fmt::format("::lay::detail::zeroed<{}>()", records_[*type.record]);
    }
    for (const ir::Field& field : record.fields) add(braces(field.type, 0, next));
    return "{" + items + "}";
}

std::string PlainTypes::initializer(const ir::Field& field) const {
    const std::vector<ir::Bits>& values = field.defaults;
    if (field.type.record && module_.records[*field.type.record].external) {
        return fmt::format("::lay::detail::zeroed<{}>()", type(field.type));
    }
    // What is written after a list is the default of its items.
    if (values.empty() || (field.type.record && module_.records[*field.type.record].list_bound)) return "{}";
    const bool is_uniform = std::equal(values.begin() + 1, values.end(), values.begin());
    if (is_uniform && !field.type.record && !field.type.extents.empty()) {
        if (values[0] == 0) return "{}";
        return fmt::format("::lay::detail::filled<{}>({})", type(field.type), literal(field.type.scalar, values[0]));
    }
    const ir::Bits* next = values.data();
    return braces(field.type, 0, next);
}

void PlainTypes::add_leaves(const ir::DataType& type, LeafAccess access, int depth,
                            std::vector<LeafAccess>& leaves) const {
    const ir::Record* record = type.record ? &module_.records[*type.record] : nullptr;
    const bool is_leaf = record == nullptr || record->external || !record->cases.empty();
    if (is_leaf && depth == 0) access.whole = access.path;
    for (const std::int64_t extent : type.extents) {
        const std::string index = names_.own(fmt::format("slot{}", depth++));
        access.loops += fmt::format("for (::std::size_t {0} = 0; {0} < {1}; ++{0}) ", index, extent);
        access.path += "[" + index + "]";
        access.subscripts += "[" + index + "]";
    }
    if (is_leaf) return leaves.push_back(std::move(access));
    const std::vector<ir::Field>& fields = record->fields;
    for (std::size_t position = 0; position < fields.size(); ++position) {
        LeafAccess inner = access;
        inner.path += "." + names_.fields(*type.record)[position];
        add_leaves(fields[position].type, std::move(inner), depth, leaves);
    }
}

std::vector<LeafAccess> PlainTypes::leaves(const ir::DataType& type) const {
    std::vector<LeafAccess> result;
    add_leaves(type, {}, 0, result);
    return result;
}

}  // namespace layc::cpp
