#include "reports/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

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

std::string explain_layout(const Module& module, const ArrayType& type) {
    std::int64_t data_bytes = 0;
    for (const Leaf& leaf : type.leaves) data_bytes += byte_size(leaf.scalar) * leaf.slot_count();
    const double bytes = type.layout.bytes_per_element();
    const double padding = bytes - static_cast<double>(data_bytes);
    const std::string size =
        fmt::format("{}: {:.12g} {} per element{}.", type.name, bytes, bytes == 1 ? "byte" : "bytes",
                    padding > 0 ? fmt::format(", {:.3g} of them padding", padding) : "");
    return comment(size) + comment(type.layout_reason) +
           fmt::format("layout {} = {};\n", type.name, to_string(type.layout.plan, module.records, type.element));
}

/// In source order. A loop that is inlined twice, with one fate, appears once.
using Remarks = std::set<std::pair<Location, std::string>>;

std::string explain_loops(const Module& module, const Kernel& kernel, const Remarks& remarks) {
    std::string text = "kernel " + kernel.name;
    for (const auto& [location, remark] : remarks) {
        if (location.line == 0) continue;
        text += fmt::format("\n  {}:{}:{}: {}", module.files.at(location.file), location.line, location.column, remark);
    }
    return comment(text);
}

}  // namespace

std::string explain(const Module& module) {
    std::string text;
    const auto add_paragraph = [&](const std::string& paragraph) { text += (text.empty() ? "" : "\n") + paragraph; };
    for (const ArrayType& type : module.array_types) {
        if (!type.name.empty()) add_paragraph(explain_layout(module, type));
    }
    if (text.empty()) text = comment("There is no named array type, so there is no layout to choose.");

    std::map<std::string, Remarks> by_function;
    for (const Remark& remark : module.remarks) by_function[remark.function].emplace(remark.location, remark.text);
    for (const Kernel& kernel : module.kernels) {
        const auto found = by_function.find(kernel.function);
        if (found != by_function.end()) add_paragraph(explain_loops(module, kernel, found->second));
    }
    return text;
}

}  // namespace layc::reports
