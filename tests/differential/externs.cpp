#include "tests/differential/externs.hpp"

#include <fmt/core.h>

namespace layc::differential {
namespace {

std::string extern_declaration(Random& random) {
    const int alignment = random.pick({1, 2, 4, 8});
    const int count = random.pick({1, 2, 3, 5, most_extern_bytes / 8});
    return fmt::format("extern type Blob = \"std::array<std::uint{}_t, {}>\" from \"<array>\" size {} align {};\n",
                       8 * alignment, count, alignment * count, alignment);
}

/// It changes only `e` and `out`, and reads `b` anywhere.
std::string extern_statement(Random& random) {
    const auto own = [&] { return random.pick({"e.one", "e.pair[0]", "e.pair[h >> 9 & 1]"}); };
    const std::string other = random.pick({"b[i]", "b[n - 1 - i]", "b[i64(h) % n]"});
    const std::string value =
        random.pick<std::string>({own(), other + ".one", other + ".pair[1]", "given[h >> 20 & 7]"});
    const std::string place = own();
    switch (random.below(7)) {
        case 0: return fmt::format("e = {};", other);
        case 1: return fmt::format("e.pair = [{}, {}];", value, place);
        case 2: return fmt::format("let kept = {0}; {0} = {1}; e.pair[1] = kept;", place, value);
        case 3: return fmt::format("{0} = e.tag < 3 ? {1} : {0}; e.tag = u8(h % 6);", place, value);
        case 4: return fmt::format("out.push(Holder(id: h, one: {}));", value);
        default: return fmt::format("{} = {};", place, value);
    }
}

}  // namespace

Carrier generate_carrier(Random& random, const std::string& array_type) {
    const std::pair<const char*, Leaf> members[] = {
        {"id: u32", {{{".id"}}, Scalar::U32}},
        {"tag: u8 in 0..=5", {{{".tag"}}, Scalar::U8, Limits{0, 5}}},
        {"one: Blob", {.path = {{".one"}}, .is_extern = true}},
        {"pair: Blob[2]", {.path = {{".pair"}, {"", 2}}, .is_extern = true}}};
    Carrier carrier{extern_declaration(random)};
    std::vector<std::string> fields;
    for (const auto& [field, leaf] : members) {
        const int position = random.below(fields.size() + 1);
        fields.insert(fields.begin() + position, field);
        carrier.element.insert(carrier.element.begin() + position, leaf);
    }
    const auto line = [&](const std::string& code) { carrier.source += code + "\n"; };
    const auto open_loop = [&] {
        line(text({random.percent(80) ? " parallel" : "", " for [i], e in a {"}));
        line(fmt::format("  let h = (u32(i) + e.id + {}) * 2654435761;", random.below(1000)));
    };
    line(fmt::format("record Holder {{ {} }}\narray {}: Holder[];", joined(fields), array_type));
    line(fmt::format("kernel carry(n: i64, m: i64, given: Blob[{}]) -> Blob[{}] {{", given_externs, returned_externs));
    line(fmt::format(" var a = {0}(n); var b = {0}(n); var out = {0}(m);", array_type));
    open_loop();
    line("  e = Holder(id: h, tag: u8(h % 6), one: given[h >> 29], pair: [given[i % 8], given[h >> 13 & 7]]);\n }");
    line(" copy(a, b);");
    for (int loops = random.between(1, 2); loops > 0; --loops) {
        open_loop();
        for (int count = random.between(1, 3); count > 0; --count) {
            const char* condition = random.pick({"true", "h >> 7 & 1 == 0", "e.tag == 2"});
            line(fmt::format("  if {} {{ {} }}", condition, extern_statement(random)));
        }
        line(" }");
        if (random.percent(30)) line(" swap(a, b);");
    }
    line(" for e in a { out.push(e); }");
    line(" for e in out { print(e.id, e.tag); }");
    line(fmt::format(" var some: Blob[{}];", returned_externs));
    line(fmt::format(" for k in 0..min(len(out), {}) {{", returned_externs / 3));
    line("  let e = out[len(out) - 1 - k * 7919 % len(out)];");
    line("  some[3 * k] = e.one; some[3 * k + 1] = e.pair[0]; some[3 * k + 2] = e.pair[1];\n }");
    line(" return some;\n}");
    return carrier;
}

}  // namespace layc::differential
