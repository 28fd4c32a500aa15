#include "tests/differential/expressions.hpp"

#include <algorithm>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using std::to_string;

std::string cast(Scalar to, const std::string& value) { return text({name(to), "(", value, ")"}); }

std::string where_guarded(const Guarded& value, const std::string& otherwise) {
    if (value.guards.empty()) return value.text;
    return text({"(", joined(value.guards, " && "), " ? ", value.text, " : ", otherwise, ")"});
}

/// Beyond a `zero` boundary such an element holds what no array may.
bool has_limits(const Choice& choice) {
    return std::ranges::any_of(choice.variable->leaves, [](const Leaf& leaf) { return leaf.limits.has_value(); });
}

}  // namespace

std::string Expressions::scalar(Scalar type, int depth) {
    if (depth <= 0 || random_.percent(15)) return random_.percent(10) ? literal(random_, type) : read(type, depth);
    --depth;
    if (random_.percent(10))
        return cast(type, scalar(random_.percent(50) ? world_.types.scalar() : random_.pick(all_scalars()), depth));
    if (random_.percent(8))
        return text({"(", condition(depth), " ? ", scalar(type, depth), " : ", scalar(type, depth), ")"});
    if (const auto called = random_.percent(10) ? call(type, depth) : std::nullopt) return *called;
    if (type == Bool) return condition(depth);
    if (is_signed(type) && random_.percent(4)) {
        // The lowest value is its own negation, which wider lanes must not notice.
        const std::string lowest = text({"-", to_string(ir::highest(type)), " - 1"});
        return text({random_.pick({"abs(", "(-"}), "(", scalar(type, depth), " & (", lowest, ")))"});
    }
    if (random_.percent(3)) return over_leaves(type, depth - 1);
    switch (random_.below(12)) {
        case 0:
            return text({random_.pick({"min(", "max("}), scalar(type, depth), ", ", right_operand(type, depth), ")"});
        case 1: return text({random_.pick({"abs(", "(-"}), scalar(type, depth), ")"});
        case 2:
        case 3:
        case 4:
        case 5: return is_float(type) ? real(type, depth) : integer(type, depth);
        default:
            return text(
                {"(", scalar(type, depth), random_.pick({" + ", " - ", " * "}), right_operand(type, depth), ")"});
    }
}

std::string Expressions::over_leaves(Scalar type, int depth) {
    const auto pair = [&] { return text({"[", scalar(type, depth), ", ", scalar(type, depth), "]"}); };
    if (random_.percent(50)) return text({"dot(", pair(), ", ", pair(), ")"});
    return text({"sum(", pair(), random_.pick({" * ", " - "}), scalar(type, depth), ")"});
}

std::string Expressions::right_operand(Scalar type, int depth) {
    if (random_.percent(75)) return scalar(type, depth);
    return is_float(type) ? random_.pick({"0", "1", "2", "0.1", "-1", "0.25", "pi"})
                          : random_.pick({"0", "1", "2", "3", "8", "100"});
}

std::string Expressions::condition(int depth) {
    if (depth > 0 && random_.percent(25)) {
        return text({"(", scalar(Bool, depth), random_.pick({" && ", " || ", " & ", " | ", " ^ ", " == "}),
                     scalar(Bool, depth), ")"});
    }
    if (random_.percent(8)) return "(!" + scalar(Bool, depth) + ")";
    if (!scope_.counters.empty() && random_.percent(25)) {
        const std::string counter = random_.pick(scope_.counters).name;
        return text(
            {"(", counter, random_.pick({" % 3 == 1", " % 2 == 0", " < 5", " >= 8", " != 0", " % 37 == 4"}), ")"});
    }
    Scalar type = world_.types.scalar();
    if (type == Bool) type = world_.types.integer();
    if (is_float(type) && random_.percent(12))
        return text({random_.pick({"isnan(", "isinf("}), scalar(type, depth), ")"});
    return text({"(", scalar(type, depth), random_.pick({" < ", " <= ", " > ", " >= ", " < ", " > ", " == ", " != "}),
                 right_operand(type, depth), ")"});
}

std::string Expressions::cut(const Counter& row) {
    std::optional<Choice> choice = choose(is_in_readable_rows);
    if (!choice || random_.percent(10)) return scalar(Bool, 2);
    if (random_.percent(20)) return text({"(", cut(row), random_.pick({" && ", " || ", " & ", " | "}), cut(row), ")"});
    Access at_row = *choice->access;
    const Variable& array = *choice->variable;
    at_row.claimed.try_emplace(0, std::vector{affine_index(row, 1, 0, false, array.extents[0], array.length(0))});
    choice->access = &at_row;
    const Guarded found = place(*choice, 1);
    const Scalar type = choice->leaf->scalar;
    const std::string comparison =
        text({"(", as_number(choice->leaf->limits, found.text),
              type == Bool ? " == " : random_.pick({" < ", " <= ", " > ", " >= ", " == ", " != "}),
              random_.percent(80) ? literal(random_, type) : scalar(type, 1), ")"});
    return where_guarded({comparison, found.guards}, "false");
}

std::string Expressions::integer(Scalar type, int depth) {
    switch (random_.below(7)) {
        case 0: return text({random_.pick({"(~", "popcount("}), scalar(type, depth), ")"});
        case 1:
        case 2:
            return text({"(", scalar(type, depth), random_.pick({" << ", " >> "}), right_operand(type, depth), ")"});
        case 3:
        case 4: return division(type, depth);
        default:
            return text(
                {"(", scalar(type, depth), random_.pick({" & ", " | ", " ^ "}), right_operand(type, depth), ")"});
    }
}

std::string Expressions::division(Scalar type, int depth) {
    const std::string dividend = scalar(type, depth);
    const auto by = [&](const std::string& divisor) {
        if (random_.percent(25)) return text({"mod(", dividend, ", ", divisor, ")"});
        return text({"(", dividend, random_.pick({" / ", " % "}), divisor, ")"});
    };
    if (random_.percent(40))
        return by(is_signed(type) && random_.percent(30) ? random_.pick({"-1", "-4", "-7"})
                                                         : random_.pick({"1", "2", "3", "4", "8", "10", "16"}));
    if (random_.percent(50)) return by("(" + scalar(type, depth) + " | 1)");
    const std::string divisor = read(type, 0);
    if (world_.slips()) return by(divisor);
    const std::string quotient = by(divisor);
    return where_guarded({quotient, {divisor + " != 0"}}, literal(random_, type));
}

std::string Expressions::real(Scalar type, int depth) {
    const auto operand = [&] { return scalar(type, depth); };
    // Inlined, each of these is hundreds of operations.
    if (random_.percent(6)) {
        if (random_.percent(15)) return cast(type, text({"random(7, ", scalar(I64, depth), ", 1)"}));
        if (random_.percent(8)) return text({"(", operand(), " % ", operand(), ")"});
        if (random_.percent(25))
            return text({random_.pick({"pow(", "atan2(", "mod("}), operand(), ", ", operand(), ")"});
        return text({random_.pick({"exp(", "log(", "sin(", "cos(", "tan(", "asin(", "acos(", "atan(", "sinh(", "cosh(",
                                   "tanh("}),
                     operand(), ")"});
    }
    switch (random_.below(8)) {
        case 0: return text({"fma(", operand(), ", ", operand(), ", ", operand(), ")"});
        // A NaN's sign is not promised, and this `max` never gives one.
        case 1: return text({"copysign(", operand(), ", max(", cast(type, "-inf"), ", ", operand(), "))"});
        case 2: return text({"clamp(", operand(), ", -4, ", operand(), ")"});
        case 3:
        case 4: return text({"(", operand(), " / ", right_operand(type, depth), ")"});
        default:
            return text({random_.pick({"sqrt(", "rsqrt(", "floor(", "ceil(", "round(", "trunc("}), operand(), ")"});
    }
}

std::optional<std::string> Expressions::call(Scalar type, int depth) {
    if (world_.functions.empty()) return std::nullopt;
    const Function& function = random_.pick(world_.functions);
    if (function.changes_first) return std::nullopt;
    std::vector<std::string> arguments;
    for (const Scalar parameter : function.parameters) arguments.push_back(scalar(parameter, depth - 1));
    if (random_.percent(75)) return cast(type, text({function.name, "(", joined(arguments), ")"}));
    const std::string receiver = arguments.front();
    arguments.erase(arguments.begin());
    return cast(type, text({"(", receiver, ").", function.name, "(", joined(arguments), ")"}));
}

std::string Expressions::masked(Scalar type, int mask) {
    return text({"(", read(type, 0), " & ", to_string(mask), ")"});
}

std::string Expressions::value(const Type& type, int depth) {
    std::vector<std::string> parts;
    if (!type.extents.empty()) {
        Type item = type;
        item.extents.erase(item.extents.begin());
        while (std::ssize(parts) < type.extents[0]) parts.push_back(value(item, 0));
        return "[" + joined(parts) + "]";
    }
    if (type.record) {
        int field = 0;
        for (const Type& member : world_.types.fields(*type.record)) {
            if (random_.percent(member.extents.empty() ? 80 : 30))
                parts.push_back(text({"f", to_string(field), ": ", value(member, depth - 1)}));
            ++field;
        }
        const std::string built = text({name(type), "(", joined(parts), ")"});
        const auto whole = choose_whole(
            [&](const Choice& choice) { return choice.variable->element == type && is_readable(choice.access->use); });
        return whole && random_.percent(60)
                   ? where_guarded(element(*whole, depth, !has_limits(*whole)), name(type) + "()")
                   : built;
    }
    if (!type.limits || world_.slips()) return from_number(type.limits, scalar(type.scalar, depth));
    const std::string any = scalar(is_float(type.scalar) ? I32 : type.scalar, depth);
    const std::string clamped =
        text({"clamp(", any, ", ", to_string(type.limits->low), ", ", to_string(type.limits->high), ")"});
    return from_number(type.limits, cast(type.scalar, clamped));
}

std::optional<Choice> Expressions::choose(const std::function<bool(const Choice&)>& suits) {
    std::vector<Choice> choices;
    for (const Variable& variable : scope_.variables) {
        for (std::size_t leaf = 0; leaf < variable.leaves.size(); ++leaf) {
            const Choice choice{&variable, &variable.leaves[leaf], &variable.accesses[leaf]};
            if (suits(choice)) choices.push_back(choice);
        }
    }
    if (choices.empty()) return std::nullopt;
    const std::size_t among = random_.percent(30) ? std::min<std::size_t>(3, choices.size()) : choices.size();
    return choices[choices.size() - 1 - random_.below(among)];
}

std::optional<Choice> Expressions::choose_whole(const std::function<bool(const Choice&)>& suits) {
    return choose([&](const Choice& choice) {
        const auto& accesses = choice.variable->accesses;
        return std::equal(accesses.begin() + 1, accesses.end(), accesses.begin()) && suits(choice);
    });
}

std::string Expressions::read(Scalar type, int depth) {
    const auto is_near = [&](const Choice& choice) {
        // Indices hold reads, so this is what ends the recursion.
        const bool has_index = !choice.variable->extents.empty() || choice.variable->element.record;
        return is_readable(choice.access->use) && (depth >= -1 || !has_index);
    };
    auto choice = choose([&](const Choice& any) { return is_near(any) && any.leaf->scalar == type; });
    if (!choice || random_.percent(30)) choice = choose(is_near);
    if (!choice) return literal(random_, type);
    Guarded found = place(*choice, depth, true);
    found.text = as_number(choice->leaf->limits, found.text);
    const std::string value = where_guarded(found, literal(random_, choice->leaf->scalar));
    return choice->leaf->scalar == type ? value : cast(type, value);
}

Guarded Expressions::element(const Choice& choice, int depth, bool is_only_read) {
    const Variable& variable = *choice.variable;
    Guarded found{variable.name, {}};
    std::vector<std::string> indices;
    for (int axis = 0; axis < std::ssize(variable.extents); ++axis) {
        const auto claim = choice.access->claimed.find(axis);
        if (claim == choice.access->claimed.end() && is_only_read && variable.has_boundary && random_.percent(70)) {
            indices.push_back(free_index(variable.extents[axis], variable.length(axis), std::min(depth, 1) - 1).text);
            if (variable.extents[axis].offset == 0) found.guards.push_back(variable.length(axis) + " > 0");
            continue;
        }
        if (claim == choice.access->claimed.end()) {
            indices.push_back(index(variable.extents[axis], variable.length(axis), depth, found.guards));
            continue;
        }
        const Guarded& claimed = random_.pick(claim->second);
        indices.push_back(claimed.text);
        found.guards.insert(found.guards.end(), claimed.guards.begin(), claimed.guards.end());
    }
    if (!indices.empty()) found.text += "[" + joined(indices) + "]";
    if (const auto alias = scope_.aliases.find(found.text); alias != scope_.aliases.end() && random_.percent(80)) {
        found.text = alias->second;
    }
    return found;
}

Guarded Expressions::place(const Choice& choice, int depth, bool is_only_read) {
    Guarded found = element(choice, depth, is_only_read);
    for (const Leaf::Step& step : choice.leaf->path) {
        const std::string length = to_string(step.extent);
        found.text +=
            step.member.empty() ? "[" + index({.offset = step.extent}, length, depth, found.guards) + "]" : step.member;
    }
    return found;
}

std::string Expressions::index(Extent extent, const std::string& length, int depth, std::vector<std::string>& guards) {
    const Guarded found = free_index(extent, length, std::min(depth, 1) - 1);
    if (!world_.slips()) guards.insert(guards.end(), found.guards.begin(), found.guards.end());
    return found.text;
}

Guarded Expressions::free_index(Extent extent, const std::string& length, int depth) {
    std::vector<Counter> counters;
    for (const Counter& counter : scope_.counters) {
        if (counter.bound.size == extent.size || random_.percent(15)) counters.push_back(counter);
    }
    if (!counters.empty() && random_.percent(75)) {
        const Counter& counter = random_.pick(counters);
        if (random_.percent(55)) return affine_index(counter, 1, 0, false, extent, length);
        if (random_.percent(85)) {
            const int scale = random_.pick({1, 1, 1, 2, 3});
            const int offset = random_.pick({-9, -1, 0, 1, 2, 3});
            return affine_index(counter, scale, offset, random_.percent(25), extent, length);
        }
        // This one may wrap in a narrow counter's own type.
        const std::string moved = counter.name + random_.pick({" + 120", " * 100", " - 3"});
        return {moved, {text({"i64(", moved, ") >= 0"}), text({"i64(", moved, ") < ", length})}};
    }
    if (extent.offset > 0 && random_.percent(50)) return {to_string(random_.below(extent.offset)), {}};
    const std::vector<std::string> has_elements(extent.offset > 0 ? 0 : 1, length + " > 0");
    const Scalar type = world_.types.integer();
    const std::string any = read(type, depth);
    switch (random_.below(4)) {
        case 0: return {text({"mod(i64(", any, "), ", length, ")"}), has_elements};
        case 1: return {text({"clamp(i64(", any, "), 0, ", length, " - 1)"}), has_elements};
        case 2: return {text({"u32(", any, ") % u32(", length, ")"}), has_elements};
        default: return {any, {text({"u64(", any, ") < u64(", length, ")"})}};
    }
}

}  // namespace layc::differential
