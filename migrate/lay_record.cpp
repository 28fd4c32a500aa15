#include "migrate/lay_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace layc::migrate {
namespace {

std::string lay_name(std::string name) {
    const Words reserved{"array", "as",       "assert", "false", "fn",  "import", "in",   "kernel", "layout", "let",
                         "mut",   "parallel", "record", "true",  "var", "bool",   "list", "i8",     "i16",    "i32",
                         "i64",   "u8",       "u16",    "u32",   "u64", "f32",    "f64",  "_"};
    std::ranges::replace_if(name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
    return std::ranges::count(reserved, name) > 0 ? name + "_" : name;
}

class RecordPrinter {
public:
    explicit RecordPrinter(const Context& context) : program_(context.program), subject_(context.subject) {}

    std::string print() {
        const Record& element = *program_.record(subject_.element);
        std::string fields;
        std::string groups;
        std::string blocks;
        Words staying;
        for (const Field& field : element.fields) {
            const Column& column = *subject_.column(field.name);
            if (!field.is_in_first_parse) continue;
            if (!column.is_moved) {
                staying.push_back(field.name);
                continue;
            }
            const std::string name = lay_name(field.name);
            fields += fmt::format("    {}: {},\n", name, type_text(field.type, name));
            const bool is_scalar = column.rank == 0 && program_.types[field.type].kind != Type::Kind::Record &&
                                   program_.types[field.type].size <= 8;
            groups += fmt::format("    {}: {};\n", name, is_scalar || column.is_split ? "soa" : "aos");
            blocks += block_text(field, column);
        }
        const std::string record = element.spelling.empty() ? subject_.name + "_element" : lay_name(element.key);
        const std::string array = lay_name(subject_.soa + "_columns");
        std::string text = fmt::format(
            "// The columns of {}. From C++, its first n elements are\n//\n//     lay::View<{}>::of_blocks({{\n{}//    "
            " }}, n)\n",
            subject_.name, array, blocks);
        if (!staying.empty())
            text += fmt::format("//\n// These members have no column: {}.\n", fmt::join(staying, ", "));
        return fmt::format("{}\n{}record {} {{\n{}}}\n\narray {}: {}[];\n\nlayout {} = {{\n{}}}\n", text, records_,
                           record, fields, array, record, array, groups);
    }

private:
    std::string block_text(const Field& field, const Column& column) const {
        const std::string pointer = subject_.soa + "." + field.name;
        if (!column.is_split) return fmt::format("//         {{{0}, n * sizeof *{0}}},\n", pointer);
        Words slots{pointer};
        for (TypeId type = field.type; program_.types[type].kind == Type::Kind::Array;
             type = program_.types[type].inner) {
            Words longer;
            for (const std::string& slot : slots) {
                for (std::int64_t index = 0; index < length(type); ++index)
                    longer.push_back(fmt::format("{}[{}]", slot, index));
            }
            slots = longer;
        }
        std::string text;
        for (const std::string& slot : slots) text += fmt::format("//         {{{0}, n * sizeof *{0}}},\n", slot);
        return text;
    }

    std::int64_t length(TypeId array) const {
        return program_.types[array].size / std::max<std::int64_t>(program_.inner(array).size, 1);
    }

    /// What Lay has no type for keeps its size as unsigned integers.
    static std::string opaque(std::int64_t size, Words bounds) {
        const std::int64_t unit = std::min<std::int64_t>(size & -size, 8);
        if (size > unit) bounds.push_back(std::to_string(size / unit));
        return with_bounds(fmt::format("u{}", 8 * unit), bounds);
    }

    static std::string with_bounds(const std::string& item, const Words& bounds) {
        return bounds.empty() ? item : fmt::format("{}[{}]", item, fmt::join(bounds, ", "));
    }

    std::string type_text(TypeId id, const std::string& member) {
        Words bounds;
        for (; program_.types[id].kind == Type::Kind::Array; id = program_.types[id].inner)
            bounds.push_back(std::to_string(length(id)));
        const Type& type = program_.types[id];
        const Record* record = type.kind == Type::Kind::Record ? program_.record(type.record) : nullptr;
        if (record != nullptr && record->is_plain) return with_bounds(record_name(*record, member), bounds);
        if (type.kind == Type::Kind::Bool) return with_bounds("bool", bounds);
        if (type.kind == Type::Kind::Signed && type.size <= 8)
            return with_bounds(fmt::format("i{}", 8 * type.size), bounds);
        if (type.kind == Type::Kind::Floating && (type.size == 4 || type.size == 8))
            return with_bounds(fmt::format("f{}", 8 * type.size), bounds);
        return opaque(type.size, bounds);
    }

    std::string record_name(const Record& record, const std::string& member) {
        if (const auto known = names_.find(&record); known != names_.end()) return known->second;
        const std::string name = record.spelling.empty() ? member + "_record" : lay_name(record.key);
        std::string fields;
        for (const Field& field : record.fields) {
            if (field.is_in_first_parse)
                fields += fmt::format("    {}: {},\n", lay_name(field.name),
                                      type_text(field.type, member + "_" + field.name));
        }
        records_ += fmt::format("record {} {{\n{}}}\n\n", name, fields);
        return names_[&record] = name;
    }

    const Program& program_;
    const Subject& subject_;
    std::string records_;
    std::map<const Record*, std::string> names_;
};

}  // namespace

std::string lay_record(const Context& context) { return RecordPrinter(context).print(); }

}  // namespace layc::migrate
