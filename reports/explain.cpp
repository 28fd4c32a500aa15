#include "reports/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "analysis/layout_cost.hpp"

namespace layc::reports {
namespace {

using namespace ir;

/// Every line is a comment, even one that a line break in a file's name starts.
std::string comment(std::string text) {
    std::ranges::replace(text, '\r', ' ');
    std::istringstream lines(text);
    std::string result;
    for (std::string line; std::getline(lines, line);) result += "// " + line + "\n";
    return result;
}

std::string size_of(const Module& module, const ArrayType& type) {
    const double stored = analysis::stored_bytes(type.layout);
    const double bytes = type.layout.bytes_per_element();
    std::string text = fmt::format("{}: {:.12g} {} per element{}.", type.name, bytes, bytes == 1 ? "byte" : "bytes",
                                   bytes > stored ? fmt::format(", {:.6g} of them padding", bytes - stored) : "");
    for (const ListLayout& list : type.layout.lists) {
        if (!list.arena) continue;
        text += fmt::format(" An item of {} takes {:.12g} in its arena.", type.layout.stored[list.length].path,
                            type.layout.arenas[*list.arena].bytes_per_element());
    }
    if (!type.layout.lists.empty()) return text;
    double declared = 0;
    for (const Leaf& leaf : type.leaves) declared += static_cast<double>(byte_size(leaf.scalar) * leaf.slot_count());
    const double as_struct = lay_out(module.records, type.element, Arrangement{}).bytes_per_element();
    if (bytes == as_struct && stored == declared) return text;
    return text +
           fmt::format(" As declared its leaves take {:.12g}, and a C struct of them {:.12g}.", declared, as_struct);
}

/// In source order, and the loops of one `for` from the outside in.
using Remarks = std::map<Location, std::vector<std::string>>;

std::string explain_loops(const Module& module, const Kernel& kernel, const Remarks& remarks) {
    std::string text = "kernel " + kernel.name;
    for (const auto& [location, texts] : remarks) {
        if (location.line == 0) continue;
        for (const std::string& remark : texts)
            text +=
                fmt::format("\n  {}:{}:{}: {}", module.files.at(location.file), location.line, location.column, remark);
    }
    return comment(text);
}

}  // namespace

std::string explain_layout(const Module& module, const ArrayType& type) {
    return comment(size_of(module, type)) + comment(type.layout_reason) +
           fmt::format("layout {} = {};\n", type.name, to_string(type.request, module.records, type.element));
}

std::string explain(const Module& module) {
    std::string text;
    const auto add_paragraph = [&](const std::string& paragraph) { text += (text.empty() ? "" : "\n") + paragraph; };
    for (const ArrayType& type : module.array_types) {
        if (!type.name.empty()) add_paragraph(explain_layout(module, type));
    }
    if (text.empty()) text = comment("There is no named array type, so there is no layout to choose.");

    std::map<std::string, Remarks> by_function;
    for (const Remark& remark : module.remarks) {
        // A loop that is inlined twice, with one fate, appears once.
        std::vector<std::string>& texts = by_function[remark.function][remark.location];
        if (std::ranges::count(texts, remark.text) == 0) texts.push_back(remark.text);
    }
    for (const Kernel& kernel : module.kernels) {
        const auto found = by_function.find(kernel.function);
        if (found != by_function.end()) add_paragraph(explain_loops(module, kernel, found->second));
    }
    return text;
}

}  // namespace layc::reports
