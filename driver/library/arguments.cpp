#include "driver/library/arguments.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "driver/library/data_files.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

using Parameter = ir::Kernel::Parameter;
/// By the whole name, such as `v.x`.
using Texts = std::map<std::string, std::string>;

std::string root_of(const std::string& name) { return name.substr(0, name.find_first_of(".[")); }

std::vector<std::string> full_names(const ir::Module& module, const std::string& root, const ir::DataType& type) {
    std::vector<std::string> names;
    for (const ir::Column& column : ir::columns_of(module.records, type)) names.push_back(full_name(root, column));
    return names;
}

void check_name(const ir::Module& module, const ir::Kernel& kernel, const std::string& name) {
    const std::string root = root_of(name);
    std::vector<std::string> roots;
    for (const Parameter& parameter : kernel.parameters) {
        roots.push_back(parameter.field.name);
        if (parameter.field.name != root) continue;
        if (parameter.array_type) {
            if (name == root) return;
            throw UsageError(fmt::format("'{0}' is an array, so give it whole: {0}=FILE or {0}=EXTENTS", root));
        }
        const std::vector<std::string> names = full_names(module, root, parameter.field.type);
        if (std::find(names.begin(), names.end(), name) != names.end()) return;
        if (name == root) {
            throw UsageError(fmt::format("'{}' is a {}, so give each of its parts: {}", root,
                                         ir::to_string(module.records, parameter.field.type), listed(names)));
        }
        throw UsageError(fmt::format("'{}' has no part '{}'; {}", root, name, known_names_hint(name, names, "parts")));
    }
    throw UsageError(fmt::format("the kernel '{}' has no parameter '{}'; {}", kernel.name, root,
                                 known_names_hint(root, roots, "parameters")));
}

void check_complete(const ir::Module& module, const ir::Kernel& kernel, const Texts& texts) {
    std::vector<std::string> missing;
    for (const Parameter& parameter : kernel.parameters) {
        const std::string& root = parameter.field.name;
        if (parameter.array_type) {
            const bool may_start_empty = parameter.is_mut && module.array_types[*parameter.array_type].rank == 1;
            if (!may_start_empty && !texts.contains(root)) missing.push_back(root + "=<file or extents>");
            continue;
        }
        const Value value(module.records, parameter.field);
        for (const ir::Column& column : value.columns()) {
            const std::string name = full_name(root, column);
            if (value.has_default(column) || texts.contains(name)) continue;
            const std::vector<std::string>& cases = value.cases(column);
            missing.push_back(fmt::format(
                "{}=<{}>", name, cases.empty() ? std::string(ir::name_of(value.scalar(column))) : listed(cases)));
        }
    }
    if (missing.empty()) return;
    throw UsageError(fmt::format("the kernel '{}' is missing {}: {}", kernel.name,
                                 missing.size() == 1 ? "an argument" : "arguments", listed(missing)));
}

Value bind_value(const ir::Module& module, const ir::Field& parameter, const Texts& texts) {
    Value value(module.records, parameter);
    for (const ir::Column& column : value.columns()) {
        const auto given = texts.find(full_name(parameter.name, column));
        if (given != texts.end()) value.set(column, parse_scalar(value, column, given->first, given->second));
    }
    return value;
}

/// Nothing unless the text is digits with single `x`s between them.
std::optional<Extents> parse_extents(const std::string& name, const std::string& text) {
    if (text.find_first_not_of("0123456789x") != std::string::npos) return {};
    Extents extents;
    const char* const end = text.data() + text.size();
    for (const char* at = text.data();; ++at) {
        const auto [next, error] = std::from_chars(at, end, extents.values.emplace_back());
        if (error == std::errc::invalid_argument) return {};
        if (error != std::errc{}) throw Error(fmt::format("{}={}: the extent is too large", name, text));
        at = next;
        if (at == end) return extents;
    }
}

ArraySource bind_array(const std::string& name, std::size_t rank, const Texts& texts) {
    const auto given = texts.find(name);
    if (given == texts.end()) return EmptyArray{};
    const std::string& text = given->second;
    const std::string example = std::string("64x64x64x64").substr(0, 3 * rank - 1);
    if (const auto extents = parse_extents(name, text)) {
        if (extents->values.size() == rank) return *extents;
        throw Error(
            fmt::format("{0}={1}: '{0}' has rank {2}, so its extents look like {3}", name, text, rank, example));
    }
    const bool looks_numeric = text.find_first_not_of("0123456789xXeE+-.,_ ") == std::string::npos;
    if (looks_numeric && access(text.c_str(), F_OK) != 0) {
        throw Error(fmt::format("{}={}: this is neither a file nor extents such as {}", name, text, example));
    }
    return DataFile{text, {}};
}

void name_column(const ir::Module& module, const ir::Kernel& kernel, const Assignment& column,
                 std::vector<Argument>& arguments) {
    const std::string root = root_of(column.name);
    const std::size_t position = find_array(kernel, root, "--column");
    const FileColumns columns(module, kernel.parameters[position]);
    std::vector<std::string> names;
    for (const ir::Column& leaf : columns.columns()) names.push_back(full_name(root, leaf));
    // A written table calls the only column of an array of scalars `value`.
    const bool names_scalar = column.name == root + ".value" && names == std::vector{root};
    const auto found = std::find(names.begin(), names.end(), names_scalar ? root : column.name);
    if (found == names.end()) {
        throw UsageError(fmt::format("--column: there is no leaf '{}'; {}", column.name,
                                     known_names_hint(column.name, names, "leaves")));
    }
    auto* file = std::get_if<DataFile>(&std::get<ArraySource>(arguments[position]));
    if (file == nullptr) throw UsageError(fmt::format("--column {}: '{}' is not read from a file", column.name, root));
    file->named_columns.emplace_back(found - names.begin(), column.text);
}

}  // namespace

std::string full_name(const std::string& root, const ir::Column& column) {
    return column.path.empty() || column.path.front() == '[' ? root + column.path : root + "." + column.path;
}

std::vector<Argument> bind_arguments(const ir::Module& module, const ir::Kernel& kernel,
                                     const std::vector<Assignment>& given, const std::vector<Assignment>& columns) {
    Texts texts;
    for (const auto& [name, text] : given) {
        check_name(module, kernel, name);
        texts[name] = text;
    }
    check_complete(module, kernel, texts);

    std::vector<Argument> arguments;
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.array_type) {
            arguments.emplace_back(
                bind_array(parameter.field.name, module.array_types[*parameter.array_type].rank, texts));
        } else {
            arguments.emplace_back(bind_value(module, parameter.field, texts));
        }
    }
    for (const Assignment& column : columns) name_column(module, kernel, column, arguments);
    return arguments;
}

std::size_t find_array(const ir::Kernel& kernel, const std::string& name, std::string_view option) {
    std::vector<std::string> names;
    for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
        const Parameter& parameter = kernel.parameters[position];
        if (!parameter.array_type) continue;
        if (parameter.field.name == name) return position;
        names.push_back(parameter.field.name);
    }
    throw UsageError(fmt::format("{}: the kernel '{}' has no array '{}'; {}", option, kernel.name, name,
                                 known_names_hint(name, names, "arrays")));
}

}  // namespace layc::driver
