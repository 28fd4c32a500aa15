#include "tests/differential/nests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <span>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using fmt::format;
using Text = std::string;

/// The first two are what nests write, and the others what they read. Only those have boundaries.
constexpr int matrix_count = 4;
/// Of a matrix whose rows are fixed arrays.
constexpr int row_length = 40;

struct NestLoop {
    Text variable;
    Text begin;
    Text end;
    bool is_independent = true;
};

class NestGenerator {
public:
    explicit NestGenerator(std::uint64_t seed) : random_(seed) {}

    Program run() {
        declare();
        open("kernel main(n: i64, m: i64)");
        line("let size = max(n, m) + 2;");
        line("var total = 0;");
        for (int matrix = 0; matrix < matrix_count; ++matrix) create(matrix);
        line(format("var v = T{}(size);", matrix_count));
        line(format("var sums = T{}(size);", matrix_count + 1));
        for (int count = random_.between(1, 2); count > 0; --count) nest();
        for (int matrix = 0; matrix < matrix_count; ++matrix) {
            if (written_.contains(matrix))
                line(format("for [{0}], e in a{1} {{ print({1}, {0}, e); }}", is_rows_[matrix] ? "i" : "i, j", matrix));
        }
        line("for [i] in v { print(i, v[i], sums[i], total); }");
        close();
        program_.sizes = {{0, 3}, {random_.between(1, 9), random_.between(-1, 9)}};
        program_.sizes.push_back({random_.between(9, 20), random_.between(9, 38)});
        // Steps are blocked if there are more than 96, and a strip has at most 64 columns.
        program_.sizes.push_back({has_rows_ ? row_length - 2 : random_.between(99, 104), random_.between(10, 12)});
        program_.longest_interpreted = row_length;
        return program_;
    }

private:
    void line(const Text& code) { program_.source += Text(4 * static_cast<std::size_t>(depth_), ' ') + code + "\n"; }
    void open(const Text& opening) { line(opening + " {"), ++depth_; }
    void close() { --depth_, line("}"); }
    void sometimes(int chance, const std::function<Text()>& statement) {
        if (random_.percent(chance)) line(statement());
    }

    void declare_array(const Text& type, const Element& element, int rank) {
        line(format("array T{}: {};", program_.ranks.size(), type));
        program_.array_types.push_back(is_lossy_ ? with_lossy_storage(random_, element) : element);
        program_.ranks.push_back(rank);
    }

    void declare() {
        program_.source = codec_functions(scalar_) + (scalar_ == I64 ? "" : codec_functions(I64)) + order_functions(2);
        line(format("record Row {{ cells: {}[{}] }}", type_, row_length));
        for (int matrix = 0; matrix < matrix_count; ++matrix) {
            is_rows_[matrix] = has_rows_ && random_.percent(75);
            if (is_rows_[matrix]) {
                declare_array("Row[]", {{{{".cells"}, {"", row_length}}, scalar_}}, 1);
                continue;
            }
            has_boundary_[matrix] = matrix >= 2 && random_.percent(30);
            const auto word = [&] { return random_.pick({"periodic", "clamp", "zero"}); };
            const Text boundary = has_boundary_[matrix] ? text({" boundary(", word(), ", ", word(), ")"}) : "";
            declare_array(type_ + "[,]" + boundary, {{.scalar = scalar_}}, 2);
        }
        declare_array(type_ + "[]", {{.scalar = scalar_}}, 1);
        declare_array("i64[]", {{.scalar = I64}}, 1);
    }

    void create(int matrix) {
        const Text rows = random_.percent(has_boundary_[matrix] ? 40 : 3) ? "max(size - 4, 1)" : "size";
        line(format("var a{0} = T{0}({1}{2});", matrix, rows, is_rows_[matrix] ? "" : ", size"));
        // Floats stay small, so that long recurrences end in numbers.
        const Text value = format("{}((i * 7919 + j * {} + i * j) % 101 - 40){}", type_, random_.between(1, 9999),
                                  is_float(scalar_) ? " / 509" : "");
        line(format("for i in 0..len(a{}, 0), j in 0..size {{ {} = {}; }}", matrix, plain(matrix, "i", "j"), value));
    }

    Text plain(int matrix, const Text& row, const Text& column) const {
        return is_rows_[matrix] ? format("a{}[{}].cells[{}]", matrix, row, column)
                                : format("a{}[{}, {}]", matrix, row, column);
    }

    Text beside(const Text& index) { return index + (begin_ == "1" && random_.percent(50) ? " - 1" : " + 1"); }

    /// In a near miss it may be another element than the shape calls for.
    Text cell(int matrix, Text row, Text column, bool is_written = false) {
        if (is_near_miss_ && random_.percent(15)) {
            switch (random_.below(5)) {
                case 0: row = beside(row); break;
                case 1: column = beside(column); break;
                case 2: std::swap(row, column); break;
                case 3: (random_.percent(50) ? row : column) = random_.pick<Text>({"0", "1", long_}); break;
                default: matrix = random_.pick({0, 0, 1, 2});
            }
        }
        if (is_written) written_.insert(matrix);
        if (is_transposed_[matrix]) std::swap(row, column);
        return plain(matrix, row, column);
    }

    Text input(Text row, Text column) {
        const int matrix = random_.between(2, 3);
        for (Text* index : {&row, &column}) {
            if (has_boundary_[matrix] && random_.percent(50)) {
                *index = text({random_.pick({"", "", "2 * ", "3 * "}), *index, random_.pick({" - 7", " - 1", " + 3"})});
            } else if (random_.percent(8)) {
                *index = beside(*index);
            }
        }
        return cell(matrix, row, column);
    }

    Text output(int matrix, const Text& row, const Text& column) { return cell(matrix, row, column, true); }
    Text update() { return random_.pick({" += ", " += ", " -= ", " -= ", " max= "}); }
    Text factor() const { return is_float(scalar_) ? "0.75" : "3"; }

    Text term(const Text& x, const Text& y) {
        return random_.pick({text({x, " * ", y}), text({x, " * ", y}), text({factor(), " * ", x, " * ", y}),
                             text({"min(", x, ", ", y, ")"}), text({"(", x, " - ", y, ") * ", x}),
                             text({type_, "(", x, " < ", y, ")"})});
    }

    Text row_term(const Text& row, const Text& step, const Text& column) {
        const Text x = input(row, step);
        const Text product = term(x, input(step, column));
        return product + random_.pick<Text>({"", "", "", " + " + type_ + "(" + step + ")",
                                             text({" * ", type_, "(", row, " - ", column, ")"})});
    }

    /// Only integers are accumulated, since their order is free.
    Text accumulation(const Text& value, const Text& index) {
        return text({random_.pick<Text>({"total", "sums[" + index + "]"}), " += i64(", value, " * 100);"});
    }

    void open(const NestLoop& loop) { open(header(loop)); }

    Text header(const NestLoop& loop, int parallel_chance = 55) {
        const Text forwards = loop.begin + ".." + loop.end;
        const Text backwards = format("{} - 1..={} step -1", loop.end, loop.begin);
        const Text range = random_.percent(92) ? forwards : random_.pick({forwards + " step 2", backwards});
        const bool is_parallel = loop.is_independent && !is_near_miss_ && random_.percent(parallel_chance);
        return format("{}for {} in {}", is_parallel ? "parallel " : "", loop.variable, range);
    }

    /// A rectangle, or one of the triangles beside the diagonal.
    NestLoop columns(const Text& end) {
        const Text edge = random_.pick({"i", "i + 1"});
        return random_.pick<NestLoop>(
            {{"j", begin_, end}, {"j", begin_, end}, {"j", begin_, end}, {"j", edge, end}, {"j", begin_, edge}});
    }

    /// One of three is short, to keep the interpreter's work down.
    std::array<Text, 3> three_ends() {
        std::array<Text, 3> ends{long_, long_, long_};
        ends[random_.below(3)] = short_;
        return ends;
    }

    void contraction_into_variables() {
        const auto ends = three_ends();
        open({"i", begin_, ends[0]});
        line("let scale = " + (random_.percent(70) ? input("i", "1") : cell(1, "i", "1")) + ";");
        sometimes(25, [&] { return output(1, "i", "1") + " += scale;"; });
        open(columns(ends[1]));
        line("let old = " + cell(0, "i", "j") + ";");
        line(format("var t: {} = {};", type_, random_.pick({"0", "1", "old", "scale"})));
        line(format("var u: {} = 0;", type_));
        sometimes(20, [&] { return output(0, "i", "j") + " = scale;"; });
        open({"k", begin_, ends[2], false});
        line(text({"t", update(), row_term("i", "k", "j"), random_.pick({"", "", " * scale", " * old"}), ";"}));
        sometimes(30, [&] { return text({"u", update(), term("t", input("k", "j")), ";"}); });
        sometimes(15, [&] { return text({output(1, "i", "j"), update(), row_term("i", "k", "j"), ";"}); });
        close();
        line(text({output(0, "i", "j"), random_.pick({" = ", " += "}), "t + u", random_.pick({";", " - old;"})}));
        sometimes(25, [&] { return accumulation("t", random_.pick({"i", "j"})); });
        close();
        sometimes(25, [&] { return text({"v[i] += ", cell(0, "i", "1"), random_.pick({";", " * scale;"})}); });
        close();
    }

    void contraction_in_any_order() {
        const auto ends = three_ends();
        const int steps_at = random_.below(3);
        const auto scale_row = [&](int matrix) {
            if (steps_at == 2 || !random_.percent(35)) return;
            open({"j", begin_, ends[1]});
            line(text({output(matrix, "i", "j"), " = ", cell(0, "i", "j"), " * ", factor(), ";"}));
            close();
        };
        const NestLoop steps{"k", begin_, ends[2], false};
        if (steps_at == 0) open(steps);
        open({"i", begin_, ends[0]});
        scale_row(0);
        if (steps_at == 1) open(steps);
        open(columns(ends[1]));
        if (steps_at == 2) open(steps);
        line(text({output(0, "i", "j"), update(), row_term("i", "k", "j"), ";"}));
        close();
        if (steps_at != 0) close();
        scale_row(1);
        close();
        if (steps_at == 0) close();
    }

    /// Either of the matrix itself, or of a second one beside it as in a substitution.
    void elimination() {
        const int target = random_.below(2);
        const NestLoop rows{"i", random_.percent(85) ? "k + 1" : "k + 2", long_};
        const NestLoop along = target == 0 ? NestLoop{"j", is_near_miss_ && random_.percent(20) ? "k" : "k + 1", long_}
                                           : NestLoop{"j", begin_, short_};
        const auto multiplier = [&] {
            const Text pivot = cell(0, "k", "k");
            return text({cell(0, "i", "k"), is_float(scalar_) ? " / (" : " * (", pivot, " + 9)"});
        };
        open({"k", begin_, long_, false});
        sometimes(8, [&] { return format("assert k != {}, \"singular\";", random_.between(90, 120)); });
        sometimes(20, [&] { return text({output(0, "k", "k"), " += 1;"}); });
        if (random_.percent(20)) {
            open(along);
            line(text({output(target, "k", "j"), " *= ", factor(), ";"}));
            close();
        }
        const bool is_split = random_.percent(35);
        open(rows);
        line("let f = " + multiplier() + ";");
        if (is_split || random_.percent(70)) line(output(0, "i", "k") + " = f;");
        if (is_split) close(), open(rows);
        open(along);
        const Text place = output(target, "i", "j");
        const Text x = is_split ? cell(0, "i", "k") : "f";
        line(text({place, " -= ", x, " * ", cell(target, "k", "j"), ";"}));
        close();
        sometimes(25, [&] { return text({"v[i] -= ", x, " * (v[k] + 1);"}); });
        close();
        sometimes(15, [&] { return text({is_near_miss_ ? output(0, "k", "k") : "v[k]", " += 1;"}); });
        close();
    }

    /// Whether it runs down columns or along rows depends on the order and on what is transposed.
    void recurrences() {
        open({"j", begin_, random_.pick({long_, long_, short_})});
        line("var t = " + input("1", "j") + ";");
        for (int count = random_.between(1, 2); count > 0; --count) {
            open({"i", "1", random_.pick({long_, long_, short_}), false});
            for (int statements = random_.between(1, 2); statements > 0; --statements) {
                const int matrix = random_.below(2);
                const Text scaled = text({" * ", factor(), " + ", input("i", "j"), ";"});
                const Text from = random_.pick({"i - 1", "i - 1", "i + 1", "i", "0"});
                switch (random_.below(4)) {
                    case 0: line("t = t" + scaled), line(output(matrix, "i", "j") + " += t;"); break;
                    case 1:
                        line(text({output(matrix, "0", "j"), " += ", cell(random_.below(3), "i", "j"), ";"}));
                        break;
                    default: line(text({output(matrix, "i", "j"), " = ", cell(matrix, from, "j"), scaled}));
                }
            }
            close();
            sometimes(30, [&] { return text({"t += ", cell(0, "1", "j"), ";"}); });
        }
        sometimes(40, [&] { return "v[j] += t;"; });
        sometimes(20, [&] { return accumulation("t", "1"); });
        close();
    }

    /// Transpositions and stencils, alone or next to others over the same range.
    void adjacent_maps() {
        const Text rows = header({"i", begin_, long_}, 85);
        const Text along = header({"j", begin_, random_.pick({long_, short_})}, 85);
        for (int count = random_.pick({1, 2, 2, 3, 4}); count > 0; --count) {
            // Most often a map reads what the one before it wrote.
            const int matrix = random_.percent(70) ? count % 2 : random_.below(2);
            const Text other =
                random_.pick({cell(1 - matrix, "i", "j"), cell(1 - matrix, "i", "j"), cell(1 - matrix, "j", "i"),
                              cell(1 - matrix, "i", "j + 1"), cell(1 - matrix, "i + 1", "j"), input("j", "i")});
            open(rows);
            open(along);
            line(text({output(matrix, "i", "j"), random_.pick({" = ", " += "}), term(other, input("i", "j")), ";"}));
            sometimes(30, [&] {
                return text({"sums[", std::to_string(count - 1), "]", random_.pick({" += ", " max= ", " ^= "}), "i64(",
                             other, " * 100);"});
            });
            close();
            close();
        }
    }

    /// Short loops over one range, which are fused unless one reaches what another iteration of the other touches.
    void vector_maps() {
        const Text rows = header({"i", begin_, long_}, 100);
        for (int count = random_.between(2, 4); count > 0; --count) {
            const Text own = random_.percent(75) ? "i" : "i + 1";
            const Text other = random_.percent(60) ? "i" : beside("i");
            open(rows);
            line(count % 2 == 0 ? format("v[{}] += {}(sums[{}] % 9 + i);", own, type_, other)
                                : format("sums[{}] += i64(v[{}] * {});", own, other, factor()));
            close();
        }
    }

    /// Mostly the loop variable that suits the axis, so that accesses often meet.
    Text tangled_index(const std::vector<Text>& variables, const Text& usual) {
        if (random_.percent(20)) return random_.pick({"0", "1"});
        const bool is_usual = std::ranges::count(variables, usual) > 0 && random_.percent(75);
        const Text variable = is_usual ? usual : random_.pick(variables);
        return random_.percent(30) ? beside(variable) : variable;
    }

    void tangled_statement(const std::vector<Text>& variables) {
        const auto place = [&](int matrix) {
            const Text row = tangled_index(variables, "i");
            return plain(matrix, row, tangled_index(variables, "j"));
        };
        const auto source = [&] { return place(random_.pick({0, 0, 1, 2, 3})); };
        const int matrix = random_.pick({0, 0, 1});
        written_.insert(matrix);
        const Text assignment = text({place(matrix), random_.pick({" = ", " = ", " += ", " -= "}),
                                      random_.pick({text({source(), " * ", factor(), " + ", source()}),
                                                    text({place(2), " * ", source()}), source()}),
                                      ";"});
        line(random_.percent(90) ? assignment : text({"if ", source(), " > 0 { ", assignment, " }"}));
    }

    /// Serial loops of no known shape, with any dependences at all.
    void tangle(std::vector<Text> variables, std::span<const Text> inner, std::span<const Text> ends) {
        const bool is_triangle = !variables.empty() && random_.percent(15);
        open({inner[0], is_triangle ? variables.back() + " + 1" : begin_, ends[0], false});
        variables.push_back(inner[0]);
        if (inner.size() == 1) {
            for (int count = random_.between(1, 3); count > 0; --count) tangled_statement(variables);
        } else {
            if (random_.percent(20)) tangled_statement(variables);
            for (int count = random_.pick({1, 1, 1, 2}); count > 0; --count)
                tangle(variables, inner.subspan(1), ends.subspan(1));
            if (random_.percent(20)) tangled_statement(variables);
        }
        close();
    }

    void tangle() {
        is_near_miss_ = true;
        const auto order = random_.pick<std::vector<Text>>(
            {{"i", "j"}, {"i", "j"}, {"j", "i"}, {"j", "i"}, {"i", "j", "k"}, {"i", "k", "j"}, {"k", "i", "j"}});
        tangle({}, order, three_ends());
    }

    void nest() {
        is_near_miss_ = random_.percent(35);
        begin_ = random_.pick({"0", "1"});
        const bool is_narrow = random_.percent(20);
        long_ = is_narrow ? "i32(n)" : "n";
        short_ = is_narrow ? "i32(m)" : "m";
        for (bool& is_transposed : is_transposed_) is_transposed = random_.percent(30);
        switch (random_.below(8)) {
            case 0: return contraction_into_variables();
            case 1: return contraction_in_any_order();
            case 2: return elimination();
            case 3: return recurrences();
            case 4: return vector_maps();
            case 5: return adjacent_maps();
            default: return tangle();
        }
    }

    Random random_;
    Program program_;
    int depth_ = 0;
    Scalar scalar_ = random_.pick({F64, F64, F32, F32, I32, I64, U32, I16, U8});
    Text type_ = name(scalar_);
    bool is_lossy_ = random_.percent(20);
    bool has_rows_ = random_.percent(15);
    std::array<bool, matrix_count> is_rows_{};
    std::array<bool, matrix_count> has_boundary_{};
    std::set<int> written_;

    // Of the nest being written. A near miss has no parallel loop, since it may have any dependence.
    bool is_near_miss_ = false;
    std::array<bool, matrix_count> is_transposed_{};
    Text begin_;
    Text long_;
    Text short_;
};

}  // namespace

Program generate_nests(std::uint64_t seed) { return NestGenerator(seed).run(); }

}  // namespace layc::differential
