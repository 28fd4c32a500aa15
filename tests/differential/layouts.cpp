#include "tests/differential/layouts.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <set>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using std::to_string;

/// With a `chooser` it names one slot of a fixed array.
std::string path_text(const Leaf& leaf, Random* chooser = nullptr) {
    std::string path;
    for (const Leaf::Step& step : leaf.path) {
        if (!step.member.empty() || chooser != nullptr)
            path += step.member.empty() ? "[" + to_string(chooser->below(step.extent)) + "]" : step.member;
    }
    return path.empty() ? "_" : path.substr(1);
}

std::string rounding_storage(Random& random, const Leaf& leaf) {
    if (leaf.limits && random.percent(50)) {
        return text({"fixed(", to_string(leaf.limits->low), ", ", to_string(leaf.limits->high), ", ",
                     to_string(random.between(1, 52)), ")"});
    }
    if (random.percent(60)) return random.pick({"f16", "bf16", leaf.scalar == F64 ? "f32" : "f16"});
    // Four bits of exponent hold every default.
    return text({"float(", to_string(random.between(4, 11)), ", ",
                 to_string(random.between(1, random.pick({10, 23, 52}))), ")"});
}

std::string integer_storage(Random& random, const Leaf& leaf) {
    const auto width = [&](int least) {
        return to_string(random.percent(60) ? least
                                            : random.between(least, std::min(64, least + random.pick({3, 63}))));
    };
    const auto bits_of = [](std::int64_t most) {
        return static_cast<int>(std::bit_width(static_cast<ir::Bits>(most)));
    };
    if (leaf.scalar == Bool) return "u" + width(1);
    if (!leaf.limits) return (is_signed(leaf.scalar) ? "i" : "u") + width(bit_size(leaf.scalar));
    const auto [low, high, is_enum] = *leaf.limits;
    if (random.percent(25)) return text({"offset(", to_string(low), ", ", width(bits_of(high - low)), ")"});
    return low < 0 || random.percent(20) ? "i" + width(bits_of(high) + 1) : "u" + width(bits_of(high));
}

std::string exact_storage(Random& random, const Leaf& leaf) {
    if (leaf.scalar != Bool && random.percent(12))
        return text({"codec(encode_", name(leaf.scalar), ", decode_", name(leaf.scalar), ")"});
    if (!is_float(leaf.scalar)) return integer_storage(random, leaf);
    if (leaf.scalar == F64) return "f64";
    return text({"float(", to_string(random.between(8, 11)), ", ", to_string(random.between(23, 52)), ")"});
}

std::string lossless_option(Random& random, const Leaf& leaf) {
    if (random.percent(10)) return " inferred";
    if (leaf.limits && leaf.limits->is_enum) return " bits(" + to_string(random.pick({3, 4, 8, 13, 32})) + ")";
    return " as " + exact_storage(random, leaf);
}

std::string random_arrangement(Random& random) {
    return text({random.pick({"aos", "aos packed", "aos packed", "aos sorted", "soa", "soa", "soa", "soa", "aosoa(3)",
                              "aosoa(1)", "aosoa(4)", "aosoa(16)", "aosoa(24)", "aosoa(64)"}),
                 random.pick({"", "", " split", " whole"})});
}

std::string random_order(Random& random, int rank) {
    if (rank == 1 || random.percent(15)) return "";
    std::vector<std::string> axes, tile, brick, fold;
    for (int axis = 0; axis < rank; ++axis) {
        axes.insert(axes.begin() + random.below(axis + 1), to_string(axis));
        tile.push_back(to_string(random.pick({1, 2, 3, 4, 8, 16, 20, 32})));
        const int folded = random.pick({1, 2, 2, 4});
        fold.push_back(to_string(folded));
        brick.push_back(to_string(folded * random.pick({1, 2, 3, 4, 4})));
    }
    const std::string pad = random.pick({"", "", " pad(0)", " pad(1)", " pad(13)"});
    const std::string tiled = " tiled(" + joined(tile) + ")";
    const std::string bricks = " bricks(" + joined(brick) + ")";
    return random.pick<std::string>({bricks, bricks, bricks + " fold(" + joined(fold) + ")", " row_major" + pad,
                                     " column_major" + pad, " dims(" + joined(axes) + ")" + pad, tiled, tiled,
                                     tiled + " diagonal", " diagonal", " morton",
                                     text({" order(position_", to_string(rank), ", size_", to_string(rank), ")"})});
}

std::string layout_line(const std::string& paths, const std::string& options) {
    return paths.empty() || options.empty() ? "" : text({" ", paths, ":", options, ";"});
}

/// A line for each list.
std::string list_lines(const Element& element, const std::function<std::string(const Leaf::List&)>& options) {
    std::string lines;
    std::set<std::string> named;
    for (const Leaf& leaf : element) {
        if (leaf.list && named.insert(leaf.list->path).second)
            lines += layout_line(leaf.list->path, options(*leaf.list));
    }
    return lines;
}

std::string random_inlining(Random& random, const Leaf::List& list) {
    if (random.percent(10)) return "";
    const std::string count =
        list.bound && random.percent(25) ? "all" : random.pick({"0", "0", "1", "2", "3", "4", "8"});
    return " inline(" + count + ")";
}

/// Some leaves and slots leave for groups of their own.
std::string group_lines(Random& random, const Element& element) {
    std::vector<std::string> groups[2];
    for (const Leaf& leaf : element) {
        if (!leaf.path.empty() && random.percent(50))
            groups[random.below(2)].push_back(
                path_text(leaf, !leaf.list && !leaf.is_extern && random.percent(30) ? &random : nullptr));
    }
    std::string lines;
    for (const auto& paths : groups) lines += layout_line(joined(paths), " " + random_arrangement(random));
    return lines;
}

}  // namespace

Element with_lossy_storage(Random& random, Element element) {
    for (Leaf& leaf : element) {
        if (is_float(leaf.scalar) && random.percent(60)) leaf.lossy_storage = " as " + rounding_storage(random, leaf);
    }
    return element;
}

bool is_lossy(const Element& element) {
    return std::ranges::any_of(element, [](const Leaf& leaf) { return !leaf.lossy_storage.empty(); });
}

bool has_lists(const Element& element) {
    return std::ranges::any_of(element, [](const Leaf& leaf) { return leaf.list.has_value(); });
}

std::string simplest_layout(const Element& element) {
    std::string lines =
        list_lines(element, [](const Leaf::List& list) { return list.bound ? " inline(all)" : " inline(40)"; });
    for (const Leaf& leaf : element) lines += layout_line(path_text(leaf), leaf.lossy_storage);
    return lines.empty() ? "aos" : "aos {" + lines + " }";
}

std::string random_layout(Random& random, const Element& element, int rank) {
    std::string whole = random.percent(85) ? random_arrangement(random) : "auto";
    whole += random_order(random, rank);
    std::string lines = random.percent(35) ? group_lines(random, element) : "";
    lines += list_lines(element, [&](const Leaf::List& list) { return random_inlining(random, list); });
    const int encoded = random.pick({0, 0, 40, 90});
    for (const Leaf& leaf : element) {
        std::string options = leaf.lossy_storage;
        if (options.empty() && !leaf.is_extern && random.percent(encoded)) options = lossless_option(random, leaf);
        if (!leaf.is_extern && random.percent(encoded / 4)) options += random.pick({" sliced(8)", " sliced(16)"});
        if (random.percent(5)) options += " streaming";
        lines += layout_line(path_text(leaf), options);
    }
    return lines.empty() ? whole : text({whole, " {", lines, " }"});
}

std::string order_functions(int rank) {
    // Column-major with a gap after each element, and the first axis backwards on every other line.
    std::vector<std::string> indices, extents;
    std::string line = "0";
    std::string size = "2";
    for (int axis = 0; axis < rank; ++axis) {
        indices.push_back(text({"i", to_string(axis), ": i64"}));
        extents.push_back(text({"n", to_string(axis), ": i64"}));
        size += " * n" + to_string(axis);
        if (axis > 0) line = text({"(", line, " * n", to_string(axis), " + i", to_string(axis), ")"});
    }
    return text({"fn position_", to_string(rank), "(", joined(indices), ", ", joined(extents), ") -> i64 { let line = ",
                 line, "; if line % 2 == 1 { return 2 * (line * n0 + n0 - 1 - i0); } return 2 * (line * n0 + i0); }\n",
                 "fn size_", to_string(rank), "(", joined(extents), ") -> i64 { return ", size, "; }\n"});
}

std::string codec_functions(Scalar scalar) {
    // Neither gives zero bits for zero, which new elements must hold all the same.
    const std::string type = name(scalar);
    const std::string undone = is_float(scalar) ? "-x" : "x ^ 90";
    return text({"fn encode_", type, "(x: ", type, ") -> ", type, " { return ", undone, "; }\n", "fn decode_", type,
                 "(x: ", type, ") -> ", type, " { return ", undone, "; }\n"});
}

}  // namespace layc::differential
