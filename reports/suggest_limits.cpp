#include "reports/suggest_limits.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <map>
#include "ir/evaluate.hpp"

namespace layc::reports {
namespace {

using namespace ir;

struct Declaration {
    std::string name;
    const Field* field = nullptr;
    std::optional<Limits> range;
    bool is_all_seen = true;
    Scalar scalar = Scalar::I64;
};

/// The field that declares each leaf, in the order of the leaves.
void find_declarations(const Module& module, const std::string& name, const Field& field,
                       std::vector<Declaration>& found) {
    if (!field.type.record) return found.push_back({name, &field});
    const Record& record = module.records[*field.type.record];
    if (record.list_bound) {
        // No limits can be declared for a length, and those of scalar items follow the list's type.
        found.push_back({"", &field});
        const Field& items = record.fields[1];
        return items.type.record ? find_declarations(module, name, items, found) : found.push_back({name, &field});
    }
    for (const Field& member : record.fields) find_declarations(module, record.name + "." + member.name, member, found);
}

/// To one digit of the larger end.
std::optional<std::string> float_limits(double low, double high, double largest) {
    const double size = std::max(std::abs(low), std::abs(high));
    if (!std::isfinite(low) || !std::isfinite(high) || low == high || size > largest / 10 || size < 10 / largest)
        return std::nullopt;
    const double unit = std::pow(10.0, std::floor(std::log10(size)));
    const auto outwards = [&](double end, double direction) {
        for (double units = std::trunc(end / unit);; units += direction) {
            const std::string text = fmt::format("{:.6g}", units * unit + 0.0);
            if ((std::stod(text) - end) * direction >= 0) return text;
        }
    };
    return outwards(low, -1) + "..=" + outwards(high, 1);
}

std::optional<std::string> limits_text(Scalar scalar, const Limits& range) {
    if (is_float(scalar)) return float_limits(float_value(scalar, range.low), float_value(scalar, range.high), 1e37);
    const int bits = static_cast<int>(std::bit_width(range.high - range.low));
    if (scalar == Scalar::Bool || bits == 0 || bits > bit_size(scalar) / 2) return std::nullopt;
    // From zero, the rest of the last bit costs nothing.
    return to_string(scalar, range.low) + "..=" + to_string(scalar, range.low == 0 ? low_bits(bits) : range.high);
}

bool comes_before(Scalar scalar, Bits first, Bits second) {
    return evaluate(Opcode::Less, Scalar::Bool, scalar, first, second) != 0;
}

}  // namespace

void widen(std::optional<Limits>& range, Scalar scalar, const std::optional<Limits>& other) {
    if (!other) return;
    if (!range) range = other;
    const auto is_nan = [&](Bits bits) { return is_float(scalar) && std::isnan(float_value(scalar, bits)); };
    if (is_nan(other->low) || comes_before(scalar, other->low, range->low)) range->low = other->low;
    if (is_nan(other->high) || comes_before(scalar, range->high, other->high)) range->high = other->high;
}

std::vector<ProfileSummary::Suggestion> suggest_limits(const Module& module, const Profile& profile) {
    std::map<std::pair<Location, std::string>, Declaration> declarations;
    for (std::size_t index = 0; index < module.array_types.size(); ++index) {
        const ArrayType& type = module.array_types[index];
        if (profile.elements(static_cast<int>(index)).value_or(0) == 0) continue;
        std::vector<Declaration> sources;
        find_declarations(module, type.name, type.element, sources);
        for (std::size_t position = 0; position < type.leaves.size(); ++position) {
            const Leaf& leaf = type.leaves[position];
            const Declaration& source = sources[position];
            if (leaf.limits || leaf.named_type || source.name.empty()) continue;
            std::optional<Limits> seen;
            for (const Profile::Array& array : profile.arrays) {
                if (array.type == static_cast<int>(index)) widen(seen, leaf.scalar, array.ranges[position]);
            }
            const Location location = type.element.type.record ? source.field->location : type.location;
            Declaration& declaration = declarations.try_emplace({location, source.name}, source).first->second;
            declaration.scalar = leaf.scalar;
            declaration.is_all_seen &= seen.has_value();
            widen(declaration.range, leaf.scalar, seen);
            for (const Bits value : leaf.defaults) widen(declaration.range, leaf.scalar, Limits{value, value});
            if (source.field->defaults.empty()) widen(declaration.range, leaf.scalar, Limits{});
        }
    }

    std::vector<ProfileSummary::Suggestion> suggestions;
    for (const auto& [key, declaration] : declarations) {
        if (!declaration.is_all_seen) continue;
        if (const auto limits = limits_text(declaration.scalar, *declaration.range)) {
            const std::string type = to_string(module.records, declaration.field->type);
            suggestions.push_back({key.first, fmt::format("{}: {} in {}", declaration.name, type, *limits)});
        }
    }
    return suggestions;
}

}  // namespace layc::reports
