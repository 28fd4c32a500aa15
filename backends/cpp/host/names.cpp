#include "backends/cpp/host/names.hpp"

#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <iterator>
#include <sstream>

namespace layc::cpp {
namespace {

using Words = std::unordered_set<std::string>;

Words words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

constexpr const char* keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq ";

constexpr const char* macros =
#include "backends/cpp/host/standard_macros.inc"
    ;

constexpr const char* globals =
#include <algorithm>
#include "backends/cpp/host/standard_globals.inc"
    ;

bool is_taken(const std::string& name) {
    static const Words taken = words_of(std::string(keywords) + macros);
    // The implementation's own names end in two underscores at most.
    const bool is_reserved = name.size() > 1 && name[0] == '_' && (name[1] == '_' || std::isupper(name[1]) != 0);
    if (is_reserved) return !name.ends_with("___");
    constexpr std::string_view macro_prefixes[] = {"LAY_", "MPI_", "OMPI_", "MPICH", "OPEN_MPI"};
    const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
    return taken.contains(name) || (std::ranges::any_of(macro_prefixes, starts_name) && !name.ends_with('_'));
}

bool is_global(const std::string& name) {
    static const Words taken = words_of(globals);
    return taken.contains(name);
}

/// Adds the result to `used`, which holds the name already.
std::string freed(std::string name, Words& used) {
    do {
        name += '_';
    } while (is_taken(name) || !used.insert(name).second);
    return name;
}

std::string namespace_part(std::string name, bool is_outermost) {
    for (char& character : name) {
        if (std::isalnum(static_cast<unsigned char>(character)) == 0) character = '_';
    }
    if (name.empty() || std::isdigit(name[0]) != 0) name.insert(0, "_");
    while (is_taken(name) || (is_outermost && is_global(name))) name += '_';
    return name;
}

std::string nested_namespace(const std::string& given) {
    std::string result;
    for (std::size_t start = 0; start < given.size();) {
        const std::size_t end = std::min(given.find("::", start), given.size());
        result += (start == 0 ? "" : "::") + namespace_part(given.substr(start, end - start), start == 0);
        start = end + 2;
    }
    return result;
}

template <class Items, class Name>
std::vector<std::string> names_in(const Items& items, Name name_of) {
    std::vector<std::string> wanted;
    for (const auto& item : items) wanted.push_back(name_of(item));
    return scope_names(wanted);
}

}  // namespace

std::vector<std::string> scope_names(const std::vector<std::string>& wanted) {
    Words used(wanted.begin(), wanted.end());
    std::vector<std::string> names;
    for (const std::string& name : wanted) names.push_back(is_taken(name) ? freed(name, used) : name);
    return names;
}

std::vector<std::string> parameter_names(const ir::Kernel& kernel) {
    return names_in(kernel.parameters, [](const auto& parameter) { return parameter.field.name; });
}

// FNV-1a, since std::hash may differ between two builds of the compiler.
std::string fingerprint(std::string_view code) {
    std::uint64_t hash = 0xcbf29ce484222325;
    std::istringstream lines{std::string(code)};
    for (std::string line; std::getline(lines >> std::ws, line);) {
        if (line.starts_with("///")) continue;
        for (const char character : line) hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
    }
    return fmt::format("{:08x}", static_cast<std::uint32_t>(hash ^ hash >> 32));
}

HostNames::HostNames(const ir::Module& module, const std::string& name_space) {
    for (const std::string& file : module.files) {
        namespaces_.push_back(namespace_part(std::filesystem::path(file).stem().string(), true));
    }
    if (!name_space.empty()) namespaces_.at(0) = nested_namespace(name_space);

    std::vector<std::vector<std::string>> by_file(module.files.size());
    Words used;
    const auto declare = [&](const std::string& name, Location location) {
        if (!name.empty() && used.insert(name).second) by_file.at(location.file).push_back(name);
    };
    for (const ir::Record& record : module.records) declare(record.name, record.location);
    for (const ir::NamedConstant& constant : module.constants) declare(constant.field.name, constant.field.location);
    for (const ir::ArrayType& type : module.array_types) declare(type.name, type.location);
    for (const ir::Kernel& kernel : module.kernels) declare(kernel.name, kernel.location);

    // The program's own file comes first, so that its names are the same here as at home.
    for (const std::vector<std::string>& wanted : by_file) {
        const std::vector<std::string> names = scope_names(wanted);
        for (std::size_t index = 0; index < names.size(); ++index) {
            const std::string& name = at_home_[wanted[index]] = names[index];
            all_.insert(declared_[wanted[index]] = all_.contains(name) ? freed(name, used) : name);
            used.insert(name);
        }
    }
    for (const ir::Record& record : module.records) {
        fields_.push_back(names_in(record.fields, [](const ir::Field& field) { return field.name; }));
        all_.insert(fields_.back().begin(), fields_.back().end());
    }
    for (const ir::Kernel& kernel : module.kernels) {
        for (std::string& name : parameter_names(kernel)) all_.insert(std::move(name));
    }
}

std::string HostNames::own(std::string name) const {
    while (is_taken(name) || all_.contains(name)) name += '_';
    return name;
}

}  // namespace layc::cpp
