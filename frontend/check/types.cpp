// Types as they are written, and the limits and defaults that may follow them.
#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "frontend/check/checker.hpp"
#include "frontend/check/foreign_names.hpp"
#include "frontend/constants.hpp"
#include "frontend/limits.hpp"
#include "ir/evaluate.hpp"

namespace layc::frontend {

using ir::Scalar;
using typed::Type;

std::optional<Scalar> Checker::find_scalar(std::string_view name) {
    for (int at = 0; at < static_cast<int>(Scalar::Pointer); ++at) {
        if (name_of(static_cast<Scalar>(at)) == name) return static_cast<Scalar>(at);
    }
    return std::nullopt;
}

std::vector<std::string> Checker::scalar_names() {
    std::vector<std::string> names;
    for (int at = 0; at < static_cast<int>(Scalar::Pointer); ++at) names.emplace_back(name_of(static_cast<Scalar>(at)));
    return names;
}

Type Checker::named_type(const ast::Name& name) {
    const Global* global = declarations_.find(name.text);
    if (global != nullptr && global->is_type()) {
        return declarations_.resolve(name) != nullptr ? global->type : fail().type;
    }
    if (const auto scalar = find_scalar(name.text)) return Type::of(*scalar);
    const std::string unknown = fmt::format("unknown type '{}'", name.text);
    if (global != nullptr) {
        error(name.location, fmt::format("'{}' is {}, not a type", name.text, global->description()))
            .note(global->name.location, "it is declared here");
    } else if (name.text == "list") {
        error(name.location, "a list needs the type of its items, as in 'list<i32>'");
    } else if (is_foreign_text_type(name.text) && !declarations_.may_be_declared(name.text)) {
        error(name.location, unknown)
            .help("there is no type for text: use an enum, or leave the field out and its column is ignored");
    } else if (const std::string_view ours = lay_spelling(name.text); find_scalar(ours)) {
        error(name.location, fmt::format("{}; did you mean '{}'?", unknown, ours));
    } else if (!declarations_.may_be_declared(name.text)) {
        declarations_.report_unknown(name, unknown, [&] {
            std::vector<std::string> names = declarations_.names(&Global::is_type);
            std::ranges::copy(scalar_names(), std::back_inserter(names));
            return names;
        });
    }
    return fail().type;
}

Type Checker::type(const ast::Type& written) {
    const int before = failures_;
    Type result = written.item.empty() ? named_type(written.name) : list_type(written);
    std::vector<std::int64_t> extents;
    for (const ast::Type::Extents& brackets : written.extents) {
        if (result.is_array() && (brackets.rank > 0 || result.array_type)) {
            error(brackets.location, "an array with run-time extents cannot be an element of another array")
                .help("an array of rank 2 is written 'f64[,]'");
            return {};
        }
        if (brackets.rank > limits::array_rank) {
            error(brackets.location, fmt::format("an array's rank is at most {}", limits::array_rank));
        } else if (brackets.rank > 0) {
            result.kind = Type::Kind::Array;
            result.rank = brackets.rank;
        }
        for (const ast::Expression& extent : brackets.values) {
            extents.push_back(integer_in(extent, 1, limits::value_scalars, "a fixed array's extent").value_or(1));
        }
    }
    if (result.is_array() && result.data.record && records_[*result.data.record].list_bound) {
        error(written.location, "a list can only be a field of a record")
            .help(fmt::format("declare 'record Row {{ items: {} }}', and an array of that",
                              records_[*result.data.record].name));
    }
    if (!extents.empty()) result.data.extents = std::move(extents);
    if (failures_ != before || !declarations_.check_size(declarations_.size_of(result.data), written.location)) {
        return fail().type;
    }
    return result;
}

Type Checker::value_type(const ast::Type& written, std::string_view what) {
    Type result = type(written);
    if (!result.is_array()) return result;
    return fail(written.location, fmt::format("{} cannot be an array with run-time extents", what)).type;
}

std::string Checker::spell(const Type& type) const {
    const std::string data = to_string(records_, type.data);
    switch (type.kind) {
        case Type::Kind::String: return "a string";
        case Type::Kind::Integer: return type.is_scalar() ? "an integer literal" : data;
        case Type::Kind::Real: return type.is_scalar() ? "a float literal" : data;
        case Type::Kind::Data: return data;
        case Type::Kind::Array:
            return type.array_type ? declarations_.module.array_types[*type.array_type].name
                                   : data + "[" + std::string(type.rank - 1, ',') + "]";
        default: return "nothing";
    }
}

std::vector<Scalar> Checker::scalars_in(const ir::DataType& type) const {
    if (!type.record) return {type.scalar};
    std::vector<Scalar> scalars;
    for (const ir::Field& field : records_[*type.record].fields) {
        for (const Scalar scalar : scalars_in(field.type)) {
            if (std::ranges::find(scalars, scalar) == scalars.end()) scalars.push_back(scalar);
        }
    }
    return scalars;
}

ir::Field Checker::stored_field(const ast::Binding& binding, const Type& type) {
    using Kind = ast::Qualifier::Kind;
    if (type.data.record && records_[*type.data.record].list_bound) return list_field(binding, type);
    ir::Field field{binding.name.text, type.data, {}, {}, binding.doc, binding.name.location};
    for (const ast::Qualifier& qualifier : binding.qualifiers) {
        if (qualifier.kind != Kind::Boundary && !type.is_error()) {
            qualifier.kind == Kind::Within ? add_tolerance(field, qualifier) : add_limits(field, qualifier);
        }
    }
    if (binding.value && !type.is_error()) add_defaults(field, *binding.value);
    if (failures_ == 0 && !type.is_error()) check_defaults(field, binding);
    return field;
}

void Checker::add_limits(ir::Field& field, const ast::Qualifier& range) {
    const Scalar scalar = field.type.scalar;
    const bool is_exclusive = range.kind == ast::Qualifier::Kind::ExclusiveRange;
    if (field.type.record || scalar == Scalar::Bool) {
        error(range.location, fmt::format("only numbers have a range, but this is {}", spell(Type::of(field.type))));
        return;
    }
    if (field.limits || is_exclusive) {
        error(range.location,
              field.limits ? "there is a range already" : "a range of values includes its end: write '..='");
        return;
    }
    const auto bound = [&](const ast::Expression& written) {
        return evaluate(coerce(value(written), Type::of(scalar), "this range"), "a range's end");
    };
    const typed::Constant low = bound(range.values[0]);
    const typed::Constant high = bound(range.values[1]);
    if (!low || !high) return;
    if (is_at_most(scalar, bits_of(low), bits_of(high))) {
        field.limits = {bits_of(low), bits_of(high)};
    } else {
        error(range.location, "this range is empty");
    }
}

void Checker::add_tolerance(ir::Field& field, const ast::Qualifier& within) {
    if (field.type.record || !is_float(field.type.scalar)) {
        error(within.location, fmt::format("only floats take 'within', but this is {}", spell(Type::of(field.type))))
            .help(field.type.record ? "write it on each float field"
                                    : "an integer shrinks with a range, as in 'in 0..=100'");
        return;
    }
    const std::optional<double> allowed = finite_real(within.values[0], "the error of 'within'");
    if (!allowed) return;
    if (field.tolerance) {
        error(within.location, "there is a 'within' already");
    } else if (*allowed <= 0) {
        error(within.values[0].location, "the error of 'within' must be above zero")
            .help("to store it exactly, leave 'within' out");
    } else if (*allowed >= 1 && !within.is_absolute) {
        error(within.values[0].location, "a relative error must be below 1")
            .help("for an absolute error, write 'absolute' after it");
    } else {
        field.tolerance = {*allowed, within.is_absolute};
    }
}

void Checker::add_defaults(ir::Field& field, const ast::Expression& written) {
    Expression given = value(written);
    const bool is_for_each = !field.type.record && given.type.is_scalar();
    const Type wanted = is_for_each ? Type::of(field.type.scalar) : Type::of(field.type);
    if (const auto defaults = evaluate(coerce(std::move(given), wanted, "the default"), "a default")) {
        field.defaults = by_column(records_, wanted.data, defaults);
    }
}

void Checker::check_defaults(const ir::Field& field, const ast::Binding& binding) {
    if (!field.limits && !binding.value) return;
    for (const ir::Leaf& leaf : leaves_of(records_, field)) {
        const auto is_too_large = [&](ir::Bits bits) {
            const double size = std::abs(float_value(leaf.scalar, bits));
            return size > FLT_MAX && std::isfinite(size);
        };
        if (leaf.tolerance && !leaf.tolerance->is_absolute && std::ranges::any_of(leaf.defaults, is_too_large)) {
            error(binding.value->location, "this default is too large: 'within' keeps values to the range of f32");
            return;
        }
        for (std::int64_t slot = 0; leaf.limits && slot < std::max<std::int64_t>(std::ssize(leaf.defaults), 1);
             ++slot) {
            const ir::Bits bits = leaf.default_at(slot);
            const auto [low, high] = *leaf.limits;
            if (is_at_most(leaf.scalar, low, bits) && is_at_most(leaf.scalar, bits, high)) continue;
            const std::string range = to_string(leaf.scalar, low) + "..=" + to_string(leaf.scalar, high);
            if (binding.value) {
                error(binding.value->location,
                      fmt::format("the default {} is outside the range {}", to_string(leaf.scalar, bits), range));
            } else {
                error(field.location,
                      fmt::format("'{}' needs a default, because its range {} lacks zero", field.name, range))
                    .help(fmt::format("add one after the range, as in '= {}'", to_string(leaf.scalar, low)));
            }
            return;
        }
    }
}

}  // namespace layc::frontend
