#include "tests/differential/statements.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using std::to_string;

constexpr int max_loop_depth = 3;

bool is_long(Extent extent) { return extent.size == Extent::Size::Long; }

Scope loop_body(Scope scope) {
    scope.may_break = scope.may_continue = true;
    ++scope.loop_depth;
    return scope;
}

/// A value whose accumulation gives the same bits in any order.
std::string accumulated(Expressions& expressions, Scalar type, const std::string& update) {
    if (!is_float(type)) return expressions.scalar(type, 2);
    if (update == "+=") return text({name(type), "(", expressions.masked(I32, 3), " - 1)"});
    return text({"nonzero_", name(type), "(", expressions.scalar(type, 2), ")"});
}

}  // namespace

void Statements::line(const Scope& scope, const std::string& code) {
    source_ += std::string(4 * scope.depth, ' ') + code + "\n";
}

void Statements::guarded(const Scope& scope, const Guarded& statement) {
    line(scope, statement.guards.empty()
                    ? statement.text
                    : text({"if ", joined(statement.guards, " && "), " { ", statement.text, " }"}));
}

void Statements::block(const Scope& outer, const std::string& head, Scope inner, const std::string& first) {
    line(outer, head + " {" + first);
    inner.depth = outer.depth + 1;
    const bool is_loop = inner.loop_depth > outer.loop_depth;
    if (is_loop && world_.is_careless && random_.percent(inner.in_parallel ? 10 : 50)) unguarded_read(inner);
    const std::size_t first_variable = inner.variables.size();
    for (int count = random_.between(0, is_loop ? 4 : 2); count > 0 && budget_ > 0; --count) statement(inner);
    add_to_digest(inner, first_variable);
    assignment(inner, is_loop && outer.loop_depth == 0);
    if (!is_loop && random_.percent(20)) exit(inner);
}

void Statements::add_to_digest(const Scope& scope, std::size_t first_variable) {
    if (scope.digest.empty()) return;
    const auto add = [&](Scalar type, const std::string& value) {
        line(scope, text({scope.digest, " += u64(", is_float(type) ? "i64(" + value + " * 1024)" : value, ");"}));
    };
    for (const Variable& variable : std::span(scope.variables).subspan(first_variable)) {
        if (variable.extents.empty() && !variable.element.record) add(variable.element.scalar, variable.name);
    }
    for (int count = random_.between(0, 3); count > 0; --count) {
        const Scalar type = random_.percent(50) ? world_.types.scalar() : world_.types.integer();
        add(type, Expressions(world_, scope).scalar(type, 3));
    }
}

/// At an index that the loop does not change, and that only some sizes put inside.
void Statements::unguarded_read(const Scope& scope) {
    const auto choice = Expressions(world_, scope).choose([](const Choice& any) {
        return is_readable(any.access->use) && any.access->claimed.empty() && !any.variable->array_type.empty();
    });
    if (!choice || scope.digest.empty()) return;
    Access fixed = *choice->access;
    for (int axis = 0; axis < std::ssize(choice->variable->extents); ++axis)
        fixed.claimed[axis] = {{random_.pick({"0", "m - 1", "(m / 4) << 40", "(m / 4) << 40"}), {}}};
    const Guarded place = Expressions(world_, scope).place({choice->variable, choice->leaf, &fixed}, 0);
    guarded(scope, {text({scope.digest, " += u64(", place.text, ");"}), place.guards});
}

void Statements::statement(Scope& scope) {
    --budget_;
    Expressions expressions(world_, scope);
    const int kind = random_.below(100);
    const bool may_loop = scope.loop_depth < max_loop_depth;
    if (kind < 22) return declaration(scope);
    if (kind < 36) return branch(scope);
    if (kind < 48 && may_loop) return for_loop(scope);
    if (kind < 54 && may_loop) return while_loop(scope);
    if (kind < 63 && (scope.may_continue || scope.result)) {
        line(scope, "if " + expressions.scalar(Bool, 2) + " {");
        Scope inner = scope;
        ++inner.depth;
        exit(inner);
        return line(scope, "}");
    }
    if (kind >= 96) return whole_assignment(scope);
    if (kind >= 91) return push(scope);
    if (kind >= 87) return changing_call(scope);
    if (kind >= 84) return element_loop(scope);
    if (kind >= 76 && kind < 82 && may_loop) return recurrence(scope);
    if (kind >= 82 && !scope.in_parallel && !scope.in_function)
        return line(scope, "print(" + expressions.scalar(world_.types.scalar(), 2) + ");");
    if (world_.slips()) return line(scope, text({"assert ", expressions.scalar(U8, 1), " != 3, \"100% wrong\";"}));
    assignment(scope, false);
}

void Statements::declaration(Scope& scope) {
    Expressions expressions(world_, scope);
    Type type = random_.percent(25) ? world_.types.element() : Type{.scalar = world_.types.scalar()};
    type.limits.reset();
    if (random_.percent(15)) type.extents.push_back(random_.pick({2, 3, 4, 9}));
    if (!type.extents.empty() && !type.record && random_.percent(20)) type.extents.push_back(2);
    const std::string variable = world_.new_name("v");
    const bool is_default = random_.percent(type.extents.empty() ? 10 : 80);
    const bool is_mutable = is_default || random_.percent(65);
    line(scope, text({is_mutable ? "var " : "let ", variable,
                      is_default ? ": " + name(type) : " = " + expressions.value(type, 2), ";"}));
    scope.add(world_.types, variable, type, is_mutable ? Use::ReadWrite : Use::Read);
}

void Statements::assignment(const Scope& scope, bool outlives_loop) {
    Expressions expressions(world_, scope);
    const auto is_writable = [](const Choice& choice) {
        const Use use = choice.access->use;
        return use == Use::ReadWrite || use == Use::Accumulate || use == Use::Scatter;
    };
    const auto is_in_array = [&](const Choice& choice) {
        return is_writable(choice) && !choice.variable->array_type.empty();
    };
    auto choice = random_.percent(outlives_loop ? 70 : 25) ? expressions.choose(is_in_array) : std::nullopt;
    if (!choice) choice = expressions.choose(is_writable);
    if (!choice) return;
    const Scalar type = choice->leaf->scalar;
    Guarded place = expressions.place(*choice, 1);
    if (choice->access->use == Use::Accumulate) {
        const std::string& update = choice->access->update;
        place.text += text({" ", update == "+=" && random_.percent(25) ? "-=" : update, " ",
                            accumulated(expressions, type, update), ";"});
    } else if (choice->access->use == Use::Scatter || choice->leaf->limits || random_.percent(50)) {
        place.text += " = " + expressions.value({.scalar = type, .limits = choice->leaf->limits}, 3) + ";";
    } else {
        // A leaf that a parallel loop only updates may count as accumulated, and then its order is not promised.
        const bool may_be_reordered = is_float(type) && scope.in_parallel && !choice->access->claimed.empty();
        const char* update = type == Bool       ? random_.pick({" &= ", " |= ", " ^= "})
                             : may_be_reordered ? random_.pick({" *= ", " /= "})
                             : is_float(type)   ? random_.pick({" += ", " += ", " -= ", " *= ", " min= ", " max= "})
                                                : random_.pick({" += ", " += ", " -= ", " *= ", " ^= ", " |= ", " &= ",
                                                                " >>= ", " <<= ", " min= ", " max= "});
        place.text += is_integer(type) && random_.percent(8)
                          ? text({random_.pick({" /= ", " %= "}), expressions.scalar(type, 1), " | 1;"})
                          : update + expressions.scalar(type, 2) + ";";
    }
    guarded(scope, place);
}

void Statements::whole_assignment(const Scope& scope) {
    Expressions expressions(world_, scope);
    const auto choice = expressions.choose_whole([](const Choice& any) {
        return any.variable->element.record && (any.access->use == Use::ReadWrite || any.access->use == Use::Scatter);
    });
    if (!choice) return assignment(scope, false);
    const auto& leaves = choice->variable->leaves;
    const bool is_numeric =
        std::none_of(leaves.begin(), leaves.end(), [](const Leaf& leaf) { return leaf.limits || leaf.scalar == Bool; });
    const Type& type = choice->variable->element;
    Guarded place = expressions.element(*choice, 1);
    place.text += " = " + expressions.value(type, 2);
    const bool is_real = std::ranges::all_of(leaves, [](const Leaf& leaf) { return is_float(leaf.scalar); });
    if (is_numeric && random_.percent(50))
        place.text += text({random_.pick({" + ", " - ", " * ", is_real ? " / " : " + -"}), expressions.value(type, 2)});
    place.text += ";";
    guarded(scope, place);
}

void Statements::element_loop(const Scope& scope) {
    Expressions expressions(world_, scope);
    const auto choice = expressions.choose([](const Choice& any) {
        const Variable& variable = *any.variable;
        return variable.array_type.empty() && !variable.extents.empty() && !variable.element.record &&
               any.access->use == Use::ReadWrite && any.access->claimed.empty();
    });
    if (!choice) return assignment(scope, false);
    const std::string element = world_.new_name("e");
    line(scope, text({"for ", element, " in ", choice->variable->name, " { if ", element,
                      " != ", literal(random_, choice->leaf->scalar), " { ", element, " = ",
                      expressions.scalar(choice->leaf->scalar, 2), "; } }"}));
}

void Statements::push(const Scope& scope) {
    Expressions expressions(world_, scope);
    const auto choice = expressions.choose([](const Choice& any) { return any.access->use == Use::Append; });
    if (!choice) return assignment(scope, false);
    line(scope, text({choice->variable->name, ".push(", expressions.value(choice->variable->element, 2), ");"}));
}

void Statements::changing_call(Scope& scope) {
    if (world_.functions.empty()) return assignment(scope, false);
    const Function& function = random_.pick(world_.functions);
    Expressions expressions(world_, scope);
    const auto choice = expressions.choose([&](const Choice& any) {
        return any.access->use == Use::ReadWrite && any.leaf->scalar == function.parameters[0] && !any.leaf->limits;
    });
    if (!function.changes_first || !choice) return assignment(scope, false);
    const Guarded place = expressions.place(*choice, 1);
    std::vector<std::string> arguments{place.text};
    for (std::size_t index = 1; index < function.parameters.size(); ++index) {
        arguments.push_back(world_.new_name("v"));
        line(scope, text({"let ", arguments.back(), " = ", expressions.scalar(function.parameters[index], 1), ";"}));
    }
    const std::string result = world_.new_name("v");
    line(scope, text({"var ", result, ": ", name(function.result), ";"}));
    guarded(scope, {text({result, " = ", function.name, "(", joined(arguments), ");"}), place.guards});
    scope.add(world_.types, result, {.scalar = function.result}, Use::ReadWrite);
}

void Statements::branch(const Scope& scope) {
    Expressions expressions(world_, scope);
    block(scope, "if " + expressions.scalar(Bool, 2), scope);
    if (random_.percent(15)) block(scope, "} else if " + expressions.scalar(Bool, 2), scope);
    if (random_.percent(45)) block(scope, "} else", scope);
    line(scope, "}");
}

void Statements::exit(const Scope& scope) {
    if (scope.result && (!scope.may_continue || random_.percent(50))) {
        line(scope, "return " + Expressions(world_, scope).scalar(*scope.result, 2) + ";");
    } else if (scope.may_continue) {
        line(scope, scope.may_break && random_.percent(55) ? "break;" : "continue;");
    }
}

void Statements::while_loop(Scope& scope) {
    const Counter rounds{world_.new_name("w"), world_.types.integer(), {.offset = random_.between(3, 6)}};
    line(scope, text({"var ", rounds.name, " = ", Expressions(world_, scope).masked(rounds.scalar, 1), ";"}));
    scope.add(world_.types, rounds);
    const std::string limit = to_string(rounds.bound.offset - 1);
    const std::string condition = random_.percent(70) ? " && " + Expressions(world_, scope).scalar(Bool, 2) : "";
    // The count stays on the header's line, where shrinking cannot take it away.
    block(scope, text({"while ", rounds.name, " < ", limit, condition}), loop_body(scope),
          " " + rounds.name + " += 1;");
    line(scope, "}");
}

/// A value that a short loop carries, with a number of rounds that differs from lane to lane.
void Statements::recurrence(Scope& scope) {
    const Scalar type = world_.types.scalar();
    const std::string value = world_.new_name("v");
    line(scope, text({"var ", value, " = ", Expressions(world_, scope).scalar(type, 1), ";"}));
    scope.add(world_.types, value, {.scalar = type}, Use::ReadWrite);
    const std::string rounds = short_header(scope).text;
    line(scope, text({"for ", rounds, " { ", value, " = ", value, type == Bool ? " ^ " : " * 3 + ",
                      Expressions(world_, scope).scalar(type, 1), "; }"}));
}

void Statements::for_loop(const Scope& scope) {
    const Header loop = header(scope);
    const auto [head, inner] = enter(scope, loop);
    block(scope, head, inner);
    line(scope, "}");
}

void Statements::census(const Scope& scope) {
    const auto array = Expressions(world_, scope).choose(is_in_readable_rows);
    if (!array) return;
    const Counter row{"row", I64, array->variable->extents[0], true};
    Scope inner = loop_body(scope);
    inner.add(world_.types, row);
    line(scope, "var counted = 0;");
    line(scope, text({"for [row] in ", array->variable->name, " { counted = ", Expressions(world_, inner).cut(row),
                      random_.pick({" ? counted : counted + row + 1; }", " ? counted + row + 1 : counted; }"})}));
    line(scope, "print(counted);");
}

void Statements::cut_flow(const Scope& scope) {
    const auto array = Expressions(world_, scope).choose(is_in_readable_rows);
    if (!array) return for_loop(scope);
    const Variable& rows = *array->variable;
    const Header loop = random_.percent(75) ? array_header(rows) : range_header(rows.extents[0], rows.length(0));
    auto [head, inner] = enter(scope, loop);
    for (int cuts = random_.between(1, 4); cuts > 0; --cuts) {
        if (!head.empty()) line(inner, head + " {"), ++inner.depth;
        if (random_.percent(50)) count_row(inner, loop.counters[0]);
        if (random_.percent(10)) statement(inner);
        head = "if " + Expressions(world_, inner).cut(loop.counters[0]);
        if (cuts > 1 && random_.percent(50)) line(inner, std::exchange(head, "") + " { continue; }");
    }
    block(inner, head, inner);
    for (; inner.depth >= scope.depth; --inner.depth) line(inner, "}");
}

void Statements::count_row(const Scope& scope, const Counter& row) {
    Expressions expressions(world_, scope);
    const auto choice = expressions.choose([](const Choice& any) {
        const bool sums = any.access->use == Use::Accumulate && any.access->update == "+=";
        return is_integer(any.leaf->scalar) && !any.leaf->limits &&
               (sums || (any.access->use == Use::ReadWrite && any.variable->array_type.empty()));
    });
    if (!choice) return;
    Guarded place = expressions.place(*choice, 0);
    place.text += random_.pick({" += 1;", " += 1;", " += 3;", " -= 1;"});
    if (random_.percent(50))
        place.text = text({"if ", expressions.cut(row), random_.pick({" { ", " { } else { "}), place.text, " }"});
    guarded(scope, place);
}

std::pair<std::string, Scope> Statements::enter(const Scope& scope, const Header& loop) {
    const bool is_parallel =
        !scope.in_function && !loop.counters.empty() && random_.percent(scope.in_long_loop ? 25 : 70);
    const bool is_independent = is_parallel || (!scope.in_long_loop && random_.percent(50));
    Scope inner = loop_body(scope);
    for (const Counter& counter : loop.counters) {
        if (is_independent) divide_among_iterations(random_, inner, counter);
        inner.add(world_.types, counter);
        inner.in_long_loop |= is_long(counter.bound);
    }
    inner.aliases.insert(loop.aliases.begin(), loop.aliases.end());
    inner.in_parallel |= is_parallel;
    inner.may_break = !is_parallel;
    return {(is_parallel ? "parallel for " : "for ") + loop.text, inner};
}

Statements::Header Statements::header(const Scope& scope) {
    const auto array = Expressions(world_, scope).choose([](const Choice& any) {
        return !any.variable->array_type.empty() && any.access->use != Use::Append;
    });
    if (!array || random_.percent(scope.in_long_loop ? 60 : 8)) return short_header(scope);
    const Variable& over = *array->variable;
    if (!scope.in_long_loop && random_.percent(50)) return array_header(over);
    int axis = random_.below(over.extents.size());
    const auto long_axis = std::find_if(over.extents.begin(), over.extents.end(), is_long);
    if (!scope.in_long_loop && long_axis != over.extents.end() && random_.percent(70)) {
        axis = static_cast<int>(long_axis - over.extents.begin());
    }
    const Extent bound = over.extents[axis];
    const std::string end = random_.percent(70) ? over.length(axis) : "i64(" + name(bound) + ")";
    return range_header(bound, scope.in_long_loop && is_long(bound) ? "min(" + end + ", 5)" : end);
}

Statements::Header Statements::array_header(const Variable& array) {
    Header loop;
    std::vector<std::string> names;
    std::vector<std::string> ranges;
    for (const Extent extent : array.extents) {
        loop.counters.push_back({world_.new_name("j"), I64, extent, true});
        ranges.push_back(loop.counters.back().name + " in 0.." + array.length(static_cast<int>(names.size())));
        names.push_back(loop.counters.back().name);
    }
    const std::string indices = "[" + joined(names) + "]";
    if (random_.percent(50)) {
        const std::string& element = loop.aliases[array.name + indices] = world_.new_name("e");
        loop.text = text({indices, ", ", element, " in ", array.name});
    } else {
        loop.text = random_.percent(60) ? indices + " in " + array.name : joined(ranges);
    }
    return loop;
}

Statements::Header Statements::range_header(Extent bound, const std::string& end) {
    const Counter counter{world_.new_name("j"), random_.percent(55) ? I64 : world_.types.integer(), bound};
    const std::string type = name(counter.scalar);
    const std::string fitted =
        byte_size(counter.scalar) < 4 ? text({"min(", end, ", ", to_string(ir::highest(counter.scalar)), ")"}) : end;
    const std::string last = counter.scalar == I64 ? end : text({type, "(", fitted, ")"});
    std::string range = text({random_.pick({"0", "0", "0", "1", "3"}), "..", last});
    if (random_.percent(15)) range += " step " + to_string(random_.pick({2, 3, 16}));
    if (is_signed(counter.scalar) && random_.percent(15))
        range = text({last, " - 1..=0 step ", random_.pick({"-1", "-1", "-2"})});
    return {counter.name + " in " + range, {counter}, {}};
}

Statements::Header Statements::short_header(const Scope& scope) {
    Expressions expressions(world_, scope);
    const Scalar type = world_.types.integer();
    const std::string counter = world_.new_name("j");
    if (random_.percent(30)) {
        const int count = random_.between(1, 5);
        return range_header({.offset = count}, "i64(" + to_string(count) + ")");
    }
    if (random_.percent(15)) {
        // It ends at the type's highest value, which a careless `<=` never passes.
        const std::string top = to_string(ir::highest(type));
        return {
            text({counter, " in ", top, " - ", expressions.masked(type, 3), "..=", top, random_.pick({"", " step 2"})}),
            {},
            {}};
    }
    const std::string first = random_.percent(60) ? "0" : expressions.masked(type, 3);
    const std::string last = expressions.masked(type, 3);
    const std::string range = is_signed(type) && random_.percent(20)
                                  ? text({last, random_.pick({"..", "..="}), first, " step -1"})
                                  : text({first, random_.pick({"..", "..="}), last, random_.pick({"", "", " step 2"})});
    return {counter + " in " + range, {{counter, type, {.offset = 4}}}, {}};
}

}  // namespace layc::differential
