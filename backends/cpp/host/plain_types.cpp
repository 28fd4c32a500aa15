#include "backends/cpp/host/plain_types.hpp"

#include <fmt/core.h>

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

std::string print_limits(const std::string& name, ir::Scalar scalar, ir::Limits limits, const std::string& place,
                         std::string_view indent) {
    return fmt::format(
        "{0}struct {1} {{\n"
        "{0}    static constexpr {2} low() {{ return {3}; }}\n"
        "{0}    static constexpr {2} high() {{ return {4}; }}\n"
        "{0}    static constexpr const char* range() {{ return \"{5}..={6} of '{7}'\"; }}\n"
        "{0}}};\n",
        indent, name, scalar_type(scalar), literal(scalar, limits.low), literal(scalar, limits.high),
        to_string(scalar, limits.low), to_string(scalar, limits.high), place);
}

PlainTypes::PlainTypes(const ir::Module& module, const HostNames& names)
    : module_(module), names_(names), records_(module.records.size()) {
    for (std::size_t record = 0; record < records_.size(); ++record) define(static_cast<int>(record));
}

void PlainTypes::define(int index) {
    if (!records_[index].empty()) return;
    const ir::Record& record = module_.records[index];
    const std::string& name = names_.at_home(record.name);
    std::string text = doc_comment(record.doc) + "struct " + name + " {\n";
    for (std::size_t position = 0; position < record.fields.size(); ++position) {
        const ir::Field& field = record.fields[position];
        if (field.type.record) define(*field.type.record);
        text += fmt::format("{}    {} {} = {};\n", doc_comment(field.doc, "    "), type(field.type),
                            names_.fields(index)[position], initializer(field));
    }
    // Two records of one name that differ, as `-D` can make them, are then different types.
    const std::string& name_space = names_.name_space(record.location.file);
    const std::string version = fingerprint(name_space + '\n' + text);
    definitions_ += fmt::format(
        "#ifndef LAY_RECORD_{0}\n#define LAY_RECORD_{0}\nnamespace {1} {{\ninline namespace record_{0} {{\n"
        "{2}}};\n}}\n}}\n#endif\n\n",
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
    for (const ir::Field& field : module_.records[*type.record].fields) add(braces(field.type, 0, next));
    return "{" + items + "}";
}

std::string PlainTypes::initializer(const ir::Field& field) const {
    const std::vector<ir::Bits>& values = field.defaults;
    if (values.empty()) return "{}";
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
    if (!type.record && depth == 0) access.whole = access.path;
    for (const std::int64_t extent : type.extents) {
        const std::string index = names_.own(fmt::format("slot{}", depth++));
        access.loops += fmt::format("for (::std::size_t {0} = 0; {0} < {1}; ++{0}) ", index, extent);
        access.path += "[" + index + "]";
        access.subscripts += "[" + index + "]";
    }
    if (!type.record) return leaves.push_back(std::move(access));
    const std::vector<ir::Field>& fields = module_.records[*type.record].fields;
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
