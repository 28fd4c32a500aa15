#include "ir/layout_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ir/storage_limits.hpp"

namespace layc::ir {
namespace {

constexpr std::size_t max_line_length = 100;

std::string options_of(const Cell& cell, const Leaf& leaf, Arrangement arrangement) {
    std::string text;
    if (!cell.encoding) {
        text += " inferred";
    } else if (leaf.named_type && leaf.limits) {
        if (*cell.encoding != enum_encoding(leaf, arrangement))
            text += fmt::format(" bits({})", cell.encoding->bits_for(leaf.scalar));
    } else if (cell.encoding->kind != Encoding::Kind::Plain) {
        text += " as " + to_string(*cell.encoding, leaf.scalar);
    }
    if (leaf.list && cell.inline_slots) {
        text +=
            *cell.inline_slots == leaf.list->bound ? " inline(all)" : fmt::format(" inline({})", *cell.inline_slots);
    }
    if (cell.slots) text += cell.slots == Slots::Split ? " split" : " whole";
    if (cell.key_bits != 0) text += fmt::format(" sliced({})", cell.key_bits);
    return cell.is_streaming ? text + " streaming" : text;
}

/// The paths of the records that hold a leaf or slot, the outermost first. A fixed array of records counts as one.
std::vector<std::string> records_around(const std::string& path) {
    std::vector<std::string> around;
    std::string prefix;
    bool is_in_index = false;
    for (const char letter : path) {
        if (letter == '.') around.push_back(prefix);
        is_in_index |= letter == '[';
        if (!is_in_index) prefix += letter;
        is_in_index &= letter != ']';
    }
    return around;
}

/// With a record's path in place of those inside it, where they are all there.
std::vector<std::string> shortened(const std::vector<std::string>& paths, const std::vector<std::string>& all) {
    std::map<std::string, int> missing;
    for (const std::string& path : all) {
        for (const std::string& record : records_around(path)) ++missing[record];
    }
    for (const std::string& path : paths) {
        for (const std::string& record : records_around(path)) --missing[record];
    }
    std::vector<std::string> result;
    for (const std::string& path : paths) {
        const std::vector<std::string> around = records_around(path);
        const auto whole = std::ranges::find(around, 0, [&](const std::string& record) { return missing[record]; });
        const std::string& name = whole != around.end() ? *whole : path;
        if (result.empty() || result.back() != name) result.push_back(name);
    }
    return result;
}

std::string line_of(const std::vector<std::string>& paths, const std::string& options) {
    std::string text = "   ";
    std::size_t line_start = 0;
    for (const std::string& path : paths) {
        if (text.size() - line_start + path.size() > max_line_length) {
            line_start = text.size();
            text += "\n   ";
        }
        text += " " + (path.empty() ? "_" : path) + (&path == &paths.back() ? ":" : ",");
    }
    return text + options + ";\n";
}

}  // namespace

Encoding Encoding::integer(int bits, bool is_signed, Bits offset) {
    return {.kind = Kind::Integer, .bits = bits, .is_signed = is_signed, .offset = offset};
}

Encoding Encoding::floating(int exponent_bits, int mantissa_bits) {
    return {.kind = Kind::Float, .bits = 1 + exponent_bits + mantissa_bits, .exponent_bits = exponent_bits};
}

Encoding Encoding::fixed(double low, double high, int bits) {
    return {.kind = Kind::Fixed, .bits = bits, .low = low, .high = high};
}

Scalar Encoding::code_for(Scalar declared) const {
    if (kind == Kind::Plain) return declared;
    if (kind == Kind::Codec) return code;
    if (*this == floating(8, 23)) return Scalar::F32;
    if (*this == floating(11, 52)) return Scalar::F64;
    return integer_of(bits, is_signed);
}

LayoutPlan LayoutPlan::uniform(std::size_t leaf_count, Arrangement arrangement) {
    LayoutPlan plan{{arrangement}, {}};
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
        plan.cells.push_back({.leaf = static_cast<int>(leaf), .group = 0, .encoding = Encoding{}});
    }
    return plan;
}

LayoutPlan LayoutPlan::completed(std::size_t leaf_count, Arrangement rest) const {
    LayoutPlan plan = cells.empty() ? uniform(leaf_count, groups.empty() ? rest : groups.front()) : *this;
    plan.order = order;
    for (Cell& cell : plan.cells) {
        if (!cell.encoding) cell.encoding.emplace();
        if (cell.group) continue;
        cell.group = static_cast<int>(groups.size());
        plan.groups.resize(groups.size() + 1, rest);
    }
    return plan;
}

bool LayoutPlan::is_complete() const {
    return !groups.empty() && std::ranges::all_of(cells, [](const Cell& cell) { return cell.group && cell.encoding; });
}

std::string to_string(const Arrangement& arrangement) {
    switch (arrangement.kind) {
        case Arrangement::Kind::Aos: return "aos";
        case Arrangement::Kind::AosPacked: return "aos packed";
        case Arrangement::Kind::AosSorted: return "aos sorted";
        case Arrangement::Kind::Soa: return "soa";
        case Arrangement::Kind::Aosoa: break;
    }
    return fmt::format("aosoa({})", arrangement.block_length);
}

std::string to_string(const Encoding& encoding, Scalar declared) {
    switch (encoding.kind) {
        case Encoding::Kind::Plain: return std::string(name_of(declared));
        case Encoding::Kind::Integer:
            if (encoding.offset == 0) return fmt::format("{}{}", encoding.is_signed ? 'i' : 'u', encoding.bits);
            return fmt::format("offset({}, {})", to_string(declared, encoding.offset), encoding.bits);
        case Encoding::Kind::Fixed: return fmt::format("fixed({}, {}, {})", encoding.low, encoding.high, encoding.bits);
        case Encoding::Kind::Codec: return fmt::format("codec({}, {})", encoding.encode, encoding.decode);
        case Encoding::Kind::Float: break;
    }
    if (encoding == Encoding::floating(8, 23)) return "f32";
    if (encoding == Encoding::floating(5, 10)) return "f16";
    if (encoding == Encoding::floating(8, 7)) return "bf16";
    return fmt::format("float({}, {})", encoding.exponent_bits, encoding.mantissa_bits());
}

std::string to_string(const LayoutPlan& plan, const std::vector<Record>& records, const Field& element) {
    const std::vector<Leaf> leaves = leaves_of(records, element);
    std::map<std::pair<int, std::int64_t>, std::string> slot_paths;
    if (std::ranges::any_of(plan.cells, [](const Cell& cell) { return cell.slot.has_value(); })) {
        for (const Column& column : columns_of(records, element.type))
            slot_paths[{column.leaf, column.slot}] = column.path;
    }
    std::vector<std::string> all;
    std::vector<std::vector<std::string>> by_group(plan.groups.size());
    std::map<std::string, std::vector<std::string>> by_options;
    for (const Cell& cell : plan.cells) {
        if (leaves[cell.leaf].is_length()) continue;
        const std::string& path = cell.slot ? slot_paths[{cell.leaf, *cell.slot}] : leaves[cell.leaf].path;
        all.push_back(path);
        by_group[*cell.group].push_back(path);
        by_options[options_of(cell, leaves[cell.leaf], plan.groups[*cell.group])].push_back(path);
    }
    const bool is_one_group = plan.groups.size() == 1;
    std::string text = is_one_group ? to_string(plan.groups[0]) : "";
    if (plan.order) text += (is_one_group ? " " : "") + to_string(*plan.order);
    if (is_one_group && by_options.size() <= 1) return by_options.empty() ? text : text + by_options.begin()->first;

    text += text.empty() ? "{\n" : " {\n";
    for (std::size_t group = 0; group < by_group.size() && !is_one_group; ++group) {
        if (!by_group[group].empty())
            text += line_of(shortened(by_group[group], all), " " + to_string(plan.groups[group]));
    }
    for (const auto& [options, paths] : by_options) {
        if (!options.empty()) text += line_of(shortened(paths, all), options);
    }
    return text + "}";
}

}  // namespace layc::ir
