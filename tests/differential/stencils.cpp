#include "tests/differential/stencils.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using fmt::format;
using Text = std::string;
using Texts = std::vector<Text>;

/// How a stencil stays inside its grid.
enum class Edge { Boundary, Interior, Remainder, Clamped, Guarded };

class StencilGenerator {
public:
    explicit StencilGenerator(std::uint64_t seed) : random_(seed) {}

    Program run() {
        declare();
        line(format("{}kernel main(n: i64, m: i64) {{", is_fast_ ? "fast " : ""));
        line("var total = 0;");
        create("u", "T0"), create("v", "T0"), create("w", "T1");
        line(format("var weights = T2({});", random_.percent(3) ? 2 : 64));
        line(format("for [i] in weights {{ weights[i] = {}(i * 7 % 5); }}", type_));
        nest();
        for (const Text& field : fields_) {
            const Text value = is_fast_ ? "i64(e" + field + " * 16)" : "e" + field;
            line(format("for [{0}], e in v {{ print({0}, {1}); }}", joined(indices_), value));
        }
        line("print(total);"), line("}");
        program_.sizes = {{0, 3}, {5, 0}, {1, 1}, {random_.between(2, 9), random_.between(1, 4)}};
        program_.sizes.push_back({random_.between(17, 40), rank_ == 4 ? 5 : random_.between(9, 12)});
        // A strip has at most 512 columns, and a block 1,024.
        program_.sizes.push_back(rank_ == 2 ? Sizes{random_.pick({530, 1100}), random_.between(5, 19)}
                                            : Sizes{random_.between(32, 70), rank_ == 3 ? 8 : 3});
        program_.longest_interpreted = 20;
        return program_;
    }

private:
    void line(const Text& code) { program_.source += code + "\n"; }

    void declare() {
        program_.source = codec_functions(scalar_) + order_functions(rank_);
        line(format("record Cell {{ a: {0}, b: {0}[2] }}", type_));
        Texts words;
        for (int axis = 0; axis < rank_; ++axis) {
            indices_.push_back(format("i{}", axis));
            extents_.push_back(axis == long_axis_ ? "n" : random_.pick({"m", "m", "m + 1"}));
            words.emplace_back(random_.pick({"periodic", "clamp", "zero"}));
        }
        const Element cell{{{{".a"}}, scalar_}, {{{".b"}, {"", 2}}, scalar_}};
        for (int type = 0; type < 2; ++type) {
            line(format("array T{}: {}[{}]{};", type, fields_.size() > 1 ? "Cell" : type_, Text(rank_ - 1, ','),
                        edge_ == Edge::Boundary ? " boundary(" + joined(words) + ")" : ""));
            program_.array_types.push_back(fields_.size() > 1 ? cell : Element{{.scalar = scalar_}});
        }
        line(format("array T2: {}[];", type_));
        program_.array_types.push_back({{.scalar = scalar_}});
        program_.ranks = {rank_, rank_, 1};
    }

    void create(const Text& name, const Text& type) {
        Texts extents = extents_;
        if (random_.percent(10)) extents[random_.below(rank_)] += " + 2";
        line(format("var {} = {}({});", name, type, joined(extents)));
        line(format("parallel for [{}], e in {} {{", joined(indices_), name));
        for (const Text& field : fields_) {
            Text hash = "i0 * " + indices_.back();
            for (const Text& index : indices_) hash += format(" + {} * {}", index, random_.between(1, 9999));
            line(
                format("e{} = {}(({}) % 23 - 9){};", field, type_, hash, is_float(scalar_) && !is_fast_ ? " / 7" : ""));
        }
        line("}");
    }

    Text read(const Text& array, const Text& field, const Texts& offsets) {
        Texts indices;
        Texts inside;
        for (int axis = 0; axis < rank_; ++axis) {
            const Text length = format("len({}, {})", array, axis);
            Text& index = indices.emplace_back(indices_[axis]);
            if (offsets[axis] == "0") continue;
            index += " + " + offsets[axis];
            inside.push_back(format("{0} >= 0 && {0} < {1}", index, length));
            if (edge_ == Edge::Remainder) index = format("({0} + {1}) % {1}", index, length);
            if (edge_ == Edge::Clamped) index = format("min(max({}, 0), {} - 1)", index, length);
        }
        const Text value = format("{}[{}]{}", array, joined(indices), field);
        return edge_ == Edge::Guarded && !inside.empty() ? format("({} ? {} : 0)", joined(inside, " && "), value)
                                                         : value;
    }

    /// Of the cell at these offsets.
    Text quantity(int kind, const Texts& offsets) {
        const Text first = read("u", fields_.front(), offsets);
        const Text second = read(reads_both_ ? "w" : "u", fields_.back(), offsets);
        switch (kind) {
            case 0: return second;
            case 1: return format("({0} * {1} + {0})", first, second);
            case 2: return format("({0} < {1} ? {0} : 3)", first, second);
            default: return first;
        }
    }

    Text coefficient() {
        const Text number = is_float(scalar_) ? random_.pick({"0.25", "1.5", "-2", "0"}) : random_.pick({"2", "3"});
        return random_.pick<Text>({"", "", number + " * ", number + " * ", format("weights[{}] * ", random_.below(3))});
    }

    void add_points() {
        const int kind = random_.below(6);
        for (int count = random_.between(1, 5); count > 0; --count) {
            Texts offsets;
            for (int axis = 0; axis < rank_; ++axis)
                offsets.push_back(std::to_string(random_.percent(50) ? 0 : random_.between(-reach_, reach_)));
            const Text update = random_.pick({"+=", "+=", "+=", "-=", "-=", "max="});
            const Text factor = coefficient();
            line(format("sum {} {}{};", update, factor, quantity(kind, offsets)));
        }
    }

    void add_box() {
        Texts offsets(rank_, "0");
        Texts ranges;
        Text square = "0";
        for (int axis = rank_; axis-- > 0 && ranges.size() < 3;) {
            if (!ranges.empty() && random_.percent(25)) continue;
            offsets[axis] = format("d{}", axis);
            const int reach = std::min(reach_, ranges.size() < 2 ? 2 : 1);
            ranges.push_back(format("{} in -{}..={}", offsets[axis], reach, random_.percent(85) ? reach : 0));
            square += format(" + {0} * {0}", offsets[axis]);
        }
        const Text factor =
            random_.pick<Text>({"", "weights[" + square + "] * ", format("{}({}) * ", type_, offsets.back())});
        line(format("for {} {{ sum += {}{}; }}", joined(ranges), factor, quantity(random_.below(8), offsets)));
    }

    void nest() {
        const int shift = random_.percent(15) ? 1 : 0;
        const int margin = edge_ == Edge::Interior ? reach_ - (random_.percent(8) ? 1 : 0) : random_.pick({0, 0, 0, 1});
        Texts ranges;
        Texts target = indices_;
        for (int axis = 0; axis < rank_; ++axis) {
            ranges.insert(random_.percent(20) ? ranges.begin() : ranges.end(),
                          format("i{} in {}..{} - {}", axis, margin, extents_[axis], margin + shift));
            if (shift > 0 && random_.percent(50)) target[axis] += " + 1";
        }
        line(format("{}for {} {{", random_.percent(80) ? "parallel " : "", joined(ranges)));
        line(format("var sum: {} = {};", type_, random_.pick<Text>({"0", "0", "1", type_ + "(i0 - i1)"})));
        for (const Text& field : fields_) {
            for (int count = random_.between(1, 2); count > 0; --count) random_.percent(40) ? add_box() : add_points();
            line(format("v[{}]{} {} sum;", joined(target), field, random_.pick({"=", "=", "+="})));
            if (random_.percent(50)) break;
        }
        if (random_.percent(25)) line("total += i64(sum * 4);");
        line("}");
    }

    Random random_;
    Program program_;
    Scalar scalar_ = random_.pick({F64, F64, F64, F32, F32, I32, I64, U8});
    Text type_ = name(scalar_);
    bool is_fast_ = is_float(scalar_) && random_.percent(60);
    int rank_ = random_.pick({2, 2, 2, 2, 3, 3, 3, 3, 4});
    int long_axis_ = random_.percent(80) ? rank_ - 1 : 0;
    int reach_ = random_.pick({1, 1, 1, 2, 2, 4, 11});
    Edge edge_ = random_.pick({Edge::Boundary, Edge::Boundary, Edge::Boundary, Edge::Interior, Edge::Interior,
                               Edge::Remainder, Edge::Clamped, Edge::Guarded});
    bool reads_both_ = random_.percent(25);
    Texts fields_ = random_.percent(35) ? Texts{".a", ".b[1]", ".b[0]"} : Texts{""};
    Texts indices_;
    Texts extents_;
};

}  // namespace

Program generate_stencils(std::uint64_t seed) { return StencilGenerator(seed).run(); }

}  // namespace layc::differential
