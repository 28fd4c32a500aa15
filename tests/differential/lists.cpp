#include "tests/differential/lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace layc::differential {
namespace {

using enum ir::Scalar;
using fmt::format;
using Text = std::string;

/// Where the program stops pushing to a list that has no bound.
constexpr int longest_list = 24;

/// A list field of the record `Node`. `item_K(hash)` makes an item of field K, and `digest_K(item)` hashes one.
struct ListField {
    int number = 0;
    std::vector<Leaf::Step> path;
    Type item;
    std::optional<int> bound;

    int most() const { return bound.value_or(longest_list); }
};

/// The grid is `g`, and the other arrays have rank 1.
bool is_grid(const Text& array) { return array == "g"; }

class ListGenerator {
public:
    explicit ListGenerator(std::uint64_t seed) : random_(seed) {}

    Program run() {
        declare();
        line("kernel main(n: i64, m: i64, a: mut T0) {");
        line("a.resize(n);"), line("var b = T0(n);"), line("var c = T1(n);"), line("var g = T2(m, n / 3);");
        line("var total: u32 = 0;");
        for (const Text& array : arrays_) {
            if (random_.percent(65)) fill(array);
        }
        const bool has_rounds = random_.percent(50);
        if (has_rounds) line("for round in 0..m {");
        for (int count = random_.between(1, 3); count > 0; --count) {
            loop();
            if (random_.percent(50)) change_array();
        }
        if (has_rounds) line("}");
        for (const Text& array : arrays_) line(format("for e in {0} {{ print(\"{0}\", e); }}", array));
        line("print(total);"), line("}");
        program_.sizes = {{0, 1}, {1, 3}, {9, 2}, {33, 5}, {random_.between(2, 150), 2}, {random_.pick({403, 900}), 2}};
        program_.longest_interpreted = 33;
        return program_;
    }

private:
    void line(const Text& code) { program_.source += (code.starts_with("kernel") ? "" : " ") + code + "\n"; }

    void declare() {
        program_.source = types_.declarations() + order_functions(2);
        Element leaves{{{{".id"}}, U32}, {{{".tag"}}, U8, Limits{0, 5}}};
        Text fields = "id: u32, tag: u8 in 0..=5";
        for (int count = random_.pick({1, 1, 2, 2, 3}); count > 0; --count) fields += ", " + add_list(leaves);
        line(format("record Node {{ {} }}", fields));
        line("array T0, T1: Node[];");
        line(format("array T2: Node[,] boundary {};", random_.pick({"periodic", "clamp", "zero"})));
        std::set<Scalar> scalars;
        for (const Leaf& leaf : leaves) scalars.insert(leaf.scalar);
        for (const Scalar scalar : scalars) program_.source += scalar == Bool ? "" : codec_functions(scalar);
        const bool is_lossy = random_.percent(20);
        for (const int rank : {1, 1, 2}) {
            program_.array_types.push_back(is_lossy ? with_lossy_storage(random_, leaves) : leaves);
            program_.ranks.push_back(rank);
        }
    }

    /// Returns the field of `Node` that holds it.
    Text add_list(Element& leaves) {
        ListField list{static_cast<int>(lists_.size())};
        list.item = random_.percent(50) ? Type{.scalar = types_.scalar()} : types_.field();
        if (random_.percent(45)) list.bound = random_.pick({2, 3, 6, 12, 40});
        const bool is_nested = random_.percent(25);
        const Text extent = random_.percent(25) ? "[2]" : "";
        list.path = {{format(".l{}", list.number)}};
        if (!extent.empty()) list.path.push_back({"", 2});
        Text type = format("list<{}{}>", name(list.item), list.bound ? format(", {}", *list.bound) : "");
        if (is_nested) {
            line(format("record Inner{} {{ items: {}{} }}", list.number, type, limits_text(list.item)));
            list.path.push_back({".items"});
        }
        for (Leaf leaf : types_.leaves(list.item)) {
            leaf.list = {format("l{}{}", list.number, is_nested ? ".items" : ""), list.bound};
            leaf.path.insert(leaf.path.begin(), list.path.begin(), list.path.end());
            leaves.push_back(leaf);
        }
        add_item_functions(lists_.emplace_back(list));
        type = is_nested ? format("Inner{}{}", list.number, extent) : type + extent + limits_text(list.item);
        return format("l{}: {}", list.number, type);
    }

    void add_item_functions(const ListField& list) {
        Text stores;
        Text sum = "u32(1)";
        for (const Leaf& leaf : types_.leaves(list.item)) {
            const Limits range = leaf.limits.value_or(Limits{is_unsigned(leaf.scalar) ? 0 : -20, 100});
            const Text made = leaf.scalar == Bool ? hash() + " & 1 == 0"
                                                  : format("{}(i64({}) % {} + {})", name(leaf.scalar), hash(),
                                                           range.high - range.low + 1, range.low);
            Text place = "x";
            Text loops;
            for (const Leaf::Step& step : leaf.path) {
                const Text counter = format("k{}", place.size());
                place += step.member.empty() ? "[" + counter + "]" : step.member;
                if (step.member.empty()) loops += format("{} in 0..{}, ", counter, step.extent);
            }
            stores +=
                format(" for {}once in 0..1 {{ {} = {}; h += 77; }}", loops, place, from_number(leaf.limits, made));
            sum = format("({} * 31 + u32(i64({})))", sum, at("x", leaf.path));
        }
        line(format("fn item_{0}(seed: u32) -> {1} {{ var h = seed; var x: {1};{2} return x; }}", list.number,
                    name(list.item), stores));
        line(format("fn digest_{}(x: {}) -> u32 {{ return {}; }}", list.number, name(list.item), sum));
    }

    /// Of the variable `h`. The `^` spares the race checker a long and hopeless proof.
    Text hash() { return format("(h * {} >> 12 ^ 5)", 1000000001 + 2 * random_.below(500000000)); }
    Text below(const Text& count) { return format("i64({}) % {}", hash(), count); }
    Text item(const ListField& list) { return format("item_{}({})", list.number, hash()); }

    Text at(Text place, const std::vector<Leaf::Step>& path) {
        for (const Leaf::Step& step : path)
            place += step.member.empty() ? format("[{}]", random_.below(step.extent)) : step.member;
        return place;
    }

    /// Opens a block, in which the returned element exists.
    Text any_element(const Text& array, bool may_be_outside = false) {
        if (!is_grid(array)) {
            line(format("if len({}) > 0 {{", array));
            return format("{}[{}]", array, below("len(" + array + ")"));
        }
        line("if len(g, 0) > 0 && len(g, 1) > 0 {");
        if (may_be_outside) return format("g[i % 3 - 1, i + {}]", random_.between(-2, 2));
        const Text row = below("len(g, 0)");
        return format("g[{}, {}]", row, below("len(g, 1)"));
    }

    void open_loop(const Text& array, bool is_parallel) {
        line(format("{}for [{}], e in {} {{", is_parallel ? "parallel " : "", is_grid(array) ? "row, i" : "i", array));
        line(format("let h = (u32(i{}) + e.id + {}) * 2654435761;", is_grid(array) ? " + 977 * row" : "",
                    random_.below(1000)));
    }

    void fill(const Text& array) {
        open_loop(array, random_.percent(70));
        for (const ListField& list : lists_) {
            const Text count = below(std::to_string(std::min(list.most(), random_.pick({3, 7, 20})) + 1));
            const Text place = at("e", list.path);
            line(format("for k in 0..{} {{ {}.push(item_{}(h + u32(k))); }}", count, place, list.number));
        }
        line("}");
    }

    /// It owns the elements of one array, reads a second, and pushes to a third or to its lists.
    void loop() {
        for (std::size_t count = arrays_.size(); count > 1; --count)
            std::swap(arrays_[count - 1], arrays_[random_.below(count)]);
        appends_ = !is_grid(arrays_[2]) && random_.percent(50);
        open_loop(arrays_[0], random_.percent(80));
        for (int count = random_.between(1, 4); count > 0; --count) {
            const bool is_conditional = random_.percent(30);
            if (is_conditional) line(format("if {} == 0 {{", below(random_.pick({"2", "5"}))));
            const ListField& list = random_.pick(lists_);
            const Text place = at("e", list.path);
            const int kind = random_.below(10);
            kind < 3   ? change_length(list, place)
            : kind < 6 ? visit_items(list, place)
            : kind < 8 ? read_other(list, place)
                       : push_to_other(list, place);
            if (is_conditional) line("}");
        }
        line("}");
    }

    void push(const ListField& list, const Text& place, const Text& value) {
        const int limit = list.most() + (random_.percent(2) ? 1 : 0);
        line(format("if len({0}) < {1} {{ {0}.push({2}); }}", place, limit, value));
    }

    void change_length(const ListField& list, const Text& place) {
        const Text pop = format("e.id += digest_{}({}.pop());", list.number, place);
        switch (random_.below(7)) {
            case 0: return line(format("if len({}) > 0 {{ {} }}", place, pop));
            case 1: return line(format("while len({}) > {} {{ {} }}", place, below("5"), pop));
            case 2: return line(format("{}.resize({});", place, below(std::to_string(list.most() + 1))));
            case 3:
                return line(format("if len({0}) > 0 && len({0}) < {1} {{ {0}.push({0}[0]); }}", place, list.most()));
            case 4: return push(list, place, item(list));
            case 5: line(place + ".clear();"); break;
            default: break;
        }
        line(format("for k in 0..{} {{", below("12")));
        push(list, place, format("item_{}(h ^ u32(k))", list.number));
        line("}");
    }

    void visit_items(const ListField& list, const Text& place) {
        if (random_.percent(15)) {
            const Text slot = below("len(" + place + ")");
            return line(format("if len({0}) > 0 {{ {0}[{1}] = {0}[len({0}) - 1]; }}", place, slot));
        }
        const bool is_parallel = random_.percent(25);
        const bool is_counted = random_.percent(25);
        const Text x = is_counted ? place + "[k]" : "x";
        const Leaf leaf = random_.pick(types_.leaves(list.item));
        const Text scalar = at(x, leaf.path);
        const Text test = leaf.scalar == Bool ? scalar : as_number(leaf.limits, scalar) + " < 4";
        const Text header = is_counted ? random_.pick({"k in 1..len({})", "k in len({}) - 1..=0 step -1", "[k] in {}"})
                                       : "[k], x in {}";
        line(format("{}for {} {{", is_parallel ? "parallel " : "", format(fmt::runtime(header), place)));
        if (random_.percent(25)) line(format("if {} {{ {}; }}", test, is_parallel ? "continue" : "break"));
        const int kind = random_.below(5);
        if (kind < 2 && !leaf.limits && leaf.scalar != Bool) {
            line(scalar + " += 1;");
        } else if (kind < 3) {
            line(format("{1} = item_{0}(digest_{0}({1}) + u32(k));", list.number, x));
        } else {
            line(format("{} += digest_{}({}) * u32(k + 1);", random_.pick({"total", "e.id"}), list.number, x));
        }
        line("}");
    }

    void read_other(const ListField& list, const Text& place) {
        const Text other = any_element(arrays_[1], true);
        const Text theirs = at(other, list.path);
        switch (random_.below(5)) {
            case 0: line(format("e = {};", other)); break;
            case 1: line(format("{} = {};", place, theirs)); break;
            case 2: line(format("e.tag = u8(len({}) % 6);", theirs)); break;
            case 3: line(format("for x in {} {{ e.id = e.id * 3 + digest_{}(x); }}", theirs, list.number)); break;
            default: line(format("for x in {} {{", theirs)), push(list, place, "x"), line("}");
        }
        line("}");
    }

    void push_to_other(const ListField& list, const Text& place) {
        if (appends_) {
            const Text value = random_.percent(70) ? "e" : format("Node(id: h, l{0}: e.l{0})", list.number);
            return line(format("if i < 300 && {} == 0 {{ {}.push({}); }}", below("2"), arrays_[2], value));
        }
        // A shared list with a bound mostly ends the run, as nothing may ask how full it is.
        if (list.bound && random_.percent(85)) return change_length(list, place);
        const Text theirs = at(any_element(arrays_[2]), list.path);
        line(random_.percent(60) ? format("{}.push({});", theirs, item(list))
                                 : format("{}for [k], x in {} {{ if k < 3 {{ {}.push(x); }} }}",
                                          random_.pick({"", "parallel "}), place, theirs));
        line("}");
    }

    void change_array() {
        const Text array = random_.pick({"a", "b", "c"});
        const Text other = random_.pick({"a", "b", "c"});
        const int kind = random_.below(8);
        if (kind == 0) return line("swap(a, b);");
        if (kind == 1) return line(format("{0}.resize(len({0}) / 2); {0}.resize(n);", array));
        if (kind == 2) return line(array + ".clear();");
        if (kind == 3) return line(format("c.resize(len(a)); copy({});", random_.pick({"a, c", "c, a"})));
        line(format("for i in 0..{} {{", random_.pick({"1", "5", "min(n, 60)"})));
        line("let h = u32(i) + total;");
        const Text element = any_element(array);
        switch (kind) {
            case 4: line(format("{}.push({});", other, element)); break;
            case 5: line(format("{}.push({}.pop());", other, array)); break;
            case 6: line(format("if len({0}) > 1 {{ {0}[0] = {0}.pop(); }}", array)); break;
            default: line(format("if len({0}) > i {{ {0}[i] = {1}; }}", other, element));
        }
        line("}"), line("}");
    }

    Random random_;
    Types types_{random_};
    Program program_;
    std::vector<ListField> lists_;
    std::vector<Text> arrays_{"a", "b", "c", "g"};
    /// Whether the current loop pushes elements to its third array, and not items to that array's lists.
    bool appends_ = false;
};

}  // namespace

Program generate_lists(std::uint64_t seed) { return ListGenerator(seed).run(); }

}  // namespace layc::differential
