// Enums and extern types. Each is a record with one unnamed field, so only what sets them apart is here.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

/// Both texts become part of generated C++, where they must stay a type and a file name.
bool has_only(const std::string& text, std::string_view symbols) {
    return text.find_first_not_of(' ') != std::string::npos && std::ranges::all_of(text, [&](unsigned char letter) {
               return std::isalnum(letter) != 0 || letter > 0x7f ||
                      symbols.find(static_cast<char>(letter)) != std::string_view::npos;
           });
}

bool is_header_name(std::string text) {
    if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
    return has_only(text, "_-+./ @~=,()");
}

}  // namespace

bool Declarations::check_enum(Global& global) {
    const std::vector<ast::Name>& cases = global.declaration->cases;
    ir::Record record{global.name.text, {}, global.declaration->doc, global.name.location};
    if (cases.size() > limits::enum_cases) {
        workspace.diagnostics.error(record.location,
                                    fmt::format("this enum is too large: the limit is {} cases", limits::enum_cases));
        return false;
    }
    std::map<std::string, Location> seen;
    for (const ast::Name& name : cases) {
        const auto [first, is_new] = seen.emplace(name.text, name.location);
        if (is_new) {
            record.cases.push_back(name.text);
        } else {
            workspace.diagnostics.error(name.location, fmt::format("'{}' has two cases '{}'", record.name, name.text))
                .note(first->second, "the first is here");
        }
    }
    record.fields.push_back(
        {.type = {ir::Scalar::I32}, .limits = ir::Limits{0, record.cases.size() - 1}, .location = record.location});
    add_record(global, std::move(record), {});
    return true;
}

bool Declarations::check_extern(Global& global) {
    const ast::External& written = *global.declaration->external;
    Diagnostics& diagnostics = workspace.diagnostics;
    if (!has_only(written.spelling.text, "_:<>, *-()[]")) {
        diagnostics.error(written.spelling.location, "this is not the name of a C++ type")
            .help(R"(write one such as "host::Rng" or "std::array<int, 4>")");
    }
    if (!is_header_name(written.header.text)) {
        diagnostics.error(written.header.location, "this is not the name of a header")
            .help(R"(write one such as "rng.hpp" or "<random>")");
    }
    const auto size = Checker(*this).integer_in(written.size, 1, limits::value_scalars, "a size");
    const auto alignment = Checker(*this).integer_in(written.alignment, 1, limits::extern_alignment, "an alignment");
    if (!size || !alignment) return false;
    if (!std::has_single_bit(static_cast<std::uint64_t>(*alignment))) {
        diagnostics.error(written.alignment.location,
                          fmt::format("an alignment is a power of two, but this is {}", *alignment));
        return false;
    }
    if (*size % *alignment != 0) {
        diagnostics
            .error(written.size.location,
                   fmt::format("the size {} is not a multiple of the alignment {}", *size, *alignment))
            .help("take both from 'sizeof' and 'alignof' in C++");
        return false;
    }
    const ir::Scalar word = ir::integer_of(static_cast<int>(*alignment) * ir::byte_bits, false);
    const ir::DataType words{word, {}, {*size / byte_size(word)}};
    add_record(global,
               {.name = global.name.text,
                .fields = {{.type = words, .location = global.name.location}},
                .doc = global.declaration->doc,
                .location = global.name.location,
                .external = ir::ExternalType{written.spelling.text, written.header.text, *size, *alignment}},
               size_of(words));
    return true;
}

const ir::Record* Checker::named_type_in(const ir::DataType& type, bool takes_enums) const {
    if (!type.record) return nullptr;
    const ir::Record& record = records_[*type.record];
    if (record.external || (takes_enums && !record.cases.empty())) return &record;
    for (const ir::Field& field : record.fields) {
        if (const ir::Record* found = named_type_in(field.type, takes_enums)) return found;
    }
    return nullptr;
}

bool Checker::is_enum(const Type& type) const {
    return type.is_value() && type.data.record && type.data.extents.empty() &&
           !records_[*type.data.record].cases.empty();
}

bool Checker::check_numeric(std::string_view operation, const Type& type, Location location) {
    if (holds_list(type)) {
        error(location,
              fmt::format("'{}' cannot take {}{}", operation, spell(type), is_list(type) ? "" : ", which holds a list"))
            .help("work on a list's items in a loop, as in 'for x in list { x += 1; }'");
        return false;
    }
    const ir::Record* named = named_type_in(type.data);
    if (named == nullptr) return true;
    const std::string whole = spell(type);
    error(location,
          fmt::format("'{}' cannot take {}the {} '{}'", operation, whole == named->name ? "" : whole + ", which holds ",
                      named->external ? "extern type" : "enum", named->name))
        .help(named->external ? "kernels can only copy it"
                              : "an enum has '==' and '!=', and 'i32(...)' gives its number");
    return false;
}

std::optional<typed::Expression> Checker::enum_case(const ast::Expression& written) {
    const ast::Expression& owner = written.operands[0];
    if (owner.kind != ast::Expression::Kind::Name || find_local(owner.text)) return std::nullopt;
    const Global* global = declarations_.find(owner.text);
    if (global == nullptr || global->kind() != ast::Declaration::Kind::Enum) return std::nullopt;
    if (declarations_.resolve({owner.text, owner.mark}) == nullptr) return fail();
    const std::vector<std::string>& cases = records_[*global->type.data.record].cases;
    if (const auto found = std::ranges::find(cases, written.text); found != cases.end()) {
        return make_constant(frontend::make_constant(ir::Scalar::I32, found - cases.begin()), global->type.data,
                             written.location);
    }
    declarations_
        .report_unknown({written.text, written.mark},
                        fmt::format("the enum '{}' has no case '{}'", owner.text, written.text), [&] { return cases; })
        .note(global->name.location, "it is declared here");
    return fail();
}

typed::Expression Checker::case_number(Expression value) const {
    if (!is_enum(value.type)) return value;
    Expression number = wrap(Expression::Kind::Member, Type::of(ir::Scalar::I32), std::move(value));
    number.leaf_count = 1;
    return number;
}

}  // namespace layc::frontend
