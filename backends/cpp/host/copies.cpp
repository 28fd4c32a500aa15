#include "backends/cpp/host/copies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cpp/header.hpp"
#include "backends/cpp/host/accessors.hpp"
#include "backends/cpp/variable_names.hpp"
#include "ir/array_memory.hpp"
#include "ir/array_operations.hpp"

namespace layc::cpp {
namespace {

/// Stands for the user's C array of structs, and for any array type that serves as one.
constexpr int structs = -1;
/// Pairs of layouts grow with the square. Past this many leaves in all, they are copied by way of structs.
constexpr std::size_t most_leaves_in_pairs = 256;

struct CopyEnds {
    int from;
    int to;
    /// Either end that is a named type.
    int named() const { return std::max(from, to); }
};

int as_source(const ir::Module& module, int array_type) {
    return memory_of(module.records, module.array_types[array_type]).is_plain ? structs : array_type;
}

int as_target(const ir::Module& module, int array_type) {
    const auto is_checked = [](const ir::Leaf& leaf) { return leaf.limits || leaf.tolerance; };
    return std::ranges::any_of(module.array_types[array_type].leaves, is_checked) ? array_type
                                                                                  : as_source(module, array_type);
}

std::vector<CopyEnds> plan_copies(const ir::Module& module) {
    std::vector<int> sources;
    std::vector<int> targets;
    std::vector<CopyEnds> copies;
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        if (module.array_types[index].name.empty()) continue;
        if (has_lists(module.array_types[index].leaves)) {
            // Its structs hold vectors, which only templates can reach.
            sources.push_back(index);
            targets.push_back(index);
            continue;
        }
        if (as_source(module, index) != structs) copies.push_back({sources.emplace_back(index), structs});
        if (as_target(module, index) != structs) copies.push_back({structs, targets.emplace_back(index)});
    }
    for (const int from : sources) {
        const ir::ArrayType& type = module.array_types[from];
        std::vector<int> others = targets;
        std::erase_if(others, [&](int to) {
            const ir::ArrayType& other = module.array_types[to];
            return to == from || other.element.type != type.element.type || other.rank != type.rank;
        });
        if (others.size() * (others.size() + 1) * type.leaves.size() > most_leaves_in_pairs) continue;
        for (const int to : others) copies.push_back({from, to});
    }
    return copies;
}

std::string copy_name(const ir::Module& module, CopyEnds ends) {
    const auto word = [](int end) { return end == structs ? "structs" : std::to_string(end); };
    return helper_name(module, fmt::format("copy_{}_to_{}", word(ends.from), word(ends.to)));
}

std::string tag_of(const HostNames& names, int end) {
    return end == structs ? "::lay::detail::PlainMemory" : traits_name(names, end);
}

}  // namespace

void add_copies(ir::Module& module) {
    for (const CopyEnds ends : plan_copies(module)) {
        ir::Function& function = module.functions.emplace_back();
        function.name = copy_name(module, ends);
        for (const int end : {ends.from, ends.to}) {
            const int type = end == structs ? ir::add_struct_array_type(module, ends.named()) : end;
            const std::string name = end == structs ? "structs" : module.array_types[end].name;
            function.parameters.push_back(
                function.new_storage({.kind = ir::Storage::Kind::ArrayParameter, .name = name, .array_type = type}));
        }
        ir::Builder builder(module, function);
        ir::copy_elements(builder, function.parameters[0], function.parameters[1]);
        builder.yield();
    }
}

std::string traits_name(const HostNames& names, std::size_t array_type) {
    return names.own(fmt::format("Array{}", array_type));
}

std::string source_tag(const ir::Module& module, const HostNames& names, int array_type) {
    return tag_of(names, as_source(module, array_type));
}

std::string target_tag(const ir::Module& module, const HostNames& names, int array_type) {
    return tag_of(names, as_target(module, array_type));
}

std::string print_copies(const ir::Module& module, const HostNames& names, const std::string& fallback_namespace) {
    const std::string qualifier = fallback_namespace.empty() ? "" : fallback_namespace + "::";
    std::string text;
    for (const CopyEnds ends : plan_copies(module)) {
        const ir::Function* function = module.find_function(copy_name(module, ends));
        if (function == nullptr) continue;
        if (!qualifier.empty()) text += "template <class = void>\n";
        text += fmt::format(
            "[[maybe_unused]] static inline ::lay::EntryFunction lay_copy_function({}, {}) {{\n"
            "    return {};\n}}\n",
            tag_of(names, ends.from), tag_of(names, ends.to), qualifier + identifier_of(*function));
    }
    return text;
}

}  // namespace layc::cpp
