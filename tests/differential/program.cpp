#include "tests/differential/program.hpp"

#include <algorithm>
#include <set>

#include "tests/differential/externs.hpp"
#include "tests/differential/statements.hpp"

namespace layc::differential {
namespace {

using enum ir::Scalar;
using std::to_string;
using Size = Extent::Size;

/// Of the last run.
constexpr std::int64_t large_m = 2;

/// `make_T(h)` turns a hash into a value that is usually small and sometimes awkward.
std::string maker(Scalar scalar) {
    const std::string type = name(scalar);
    if (scalar == Bool) return "fn make_bool(h: u32) -> bool { return h >> 20 & 1 == 0; }\n";
    const std::string usual = is_float(scalar) ? type + "(i32(h >> 24) - 100) / 12"
                                               : text({type, "(i32(h >> 27) - ", is_signed(scalar) ? "9" : "0", ")"});
    return text({"const awkward_", type, ": ", type, "[16] = [", joined(awkward_values(scalar)), "];\n", "fn make_",
                 type, "(h: u32) -> ", type, " { return h >> 13 & 7 == 0 ? awkward_", type, "[h >> 16 & 15] : ", usual,
                 "; }\n"});
}

/// Spreads a hash over the whole range.
std::string within(Limits limits, const std::string& hash) {
    return text({"i64(u64(", hash, ") * 11400714819323198485 % ", to_string(limits.high - limits.low + 1), ") + ",
                 to_string(limits.low)});
}

std::string unnamed_type(const Variable& array) {
    return text({name(array.element), "[", std::string(array.extents.size() - 1, ','), "]"});
}

class Generator {
public:
    explicit Generator(std::uint64_t seed) : world_(seed) {}

    Program run() {
        for (int count = random_.between(0, 2); count > 0; --count) function();
        for (int count = random_.between(2, 3); count > 0; --count) array(Use::ReadWrite);
        if (random_.percent(30)) array(Use::Accumulate);
        if (random_.percent(40)) array(Use::Append);
        if (random_.percent(12)) carrier();
        kernel();
        Program program{{}, array_types_, ranks_, {}};
        for (const int n : {0, 1, 7, 9, 33, random_.between(2, 300)})
            program.sizes.push_back({n, random_.pick({1, 2, 3, 5})});
        program.sizes.push_back({random_.between(1, 3), random_.pick({0, 9, 17})});
        program.sizes.push_back({random_.pick({1511, 3001, 3001, 20011}) / elements_per_n_, large_m});
        if (random_.percent(25)) statements_.census(scope_);
        statements_.line({}, "}");
        program.source = world_.types.declarations() + declarations_ + helpers() + statements_.source();
        return program;
    }

private:
    std::string helpers() const {
        std::string source;
        for (const Scalar scalar : made_) source += maker(scalar);
        for (const Scalar scalar : stored_) source += scalar == Bool ? "" : codec_functions(scalar);
        for (const int rank : std::set(ranks_.begin(), ranks_.end())) source += rank == 1 ? "" : order_functions(rank);
        for (const std::string type : {"f32", "f64"}) {
            if (statements_.source().find("nonzero_" + type) == std::string::npos) continue;
            source += text({"fn nonzero_", type, "(x: ", type, ") -> ", type, " { return x == 0 ? 1 : x; }\n"});
        }
        return source;
    }

    void function() {
        Function function{world_.new_name("g"), {}, world_.types.scalar(), random_.percent(45)};
        Scope scope{.result = function.result, .in_function = true, .depth = 1};
        std::vector<std::string> parameters;
        for (int count = random_.between(1, 3); count > 0; --count) {
            const bool is_mut = function.changes_first && parameters.empty();
            const Scalar type = function.parameters.emplace_back(world_.types.scalar());
            const Variable& added =
                scope.add(world_.types, world_.new_name("p"), {.scalar = type}, is_mut ? Use::ReadWrite : Use::Read);
            parameters.push_back(text({added.name, is_mut ? ": mut " : ": ", name(type)}));
        }
        statements_.line({},
                         text({"fn ", function.name, "(", joined(parameters), ") -> ", name(function.result), " {"}));
        // Reading the place keeps it owned, where updates alone might count as an accumulation.
        if (function.changes_first) {
            const std::string& place = scope.variables[0].name;
            statements_.line(scope,
                             text({place, " = ", place, " == ", literal(random_, function.parameters[0]), " ? ",
                                   Expressions(world_, scope).scalar(function.parameters[0], 1), " : ", place, ";"}));
        }
        statements_.allow(4);
        scope.loop_depth = 2;
        for (int count = random_.between(1, 3); count > 0; --count) statements_.statement(scope);
        statements_.line(scope, "return " + Expressions(world_, scope).scalar(function.result, 2) + ";");
        statements_.line({}, "}");
        world_.functions.push_back(function);
    }

    std::vector<Extent> extents(Use use) {
        if (use == Use::Append) return {{.offset = 0}};
        if (use == Use::Accumulate) return {random_.pick<Extent>({{.offset = 1}, {.offset = 13}, {Size::Long, 1, 3}})};
        std::vector<Extent> axes(random_.pick({1, 1, 1, 1, 1, 2, 2, 3, 4}));
        for (Extent& axis : axes)
            axis = random_.pick<Extent>({{Size::Short, 1, 0}, {Size::Short, 1, 1}, {.offset = 2}});
        axes[random_.below(axes.size())] =
            random_.pick<Extent>({{Size::Long, 1, 0}, {Size::Long, 1, 0}, {Size::Long, 1, 3}, {Size::Long, 2, 1}});
        return axes;
    }

    /// An array that only accumulates holds sums of small whole numbers, which even floats keep exact.
    void array(Use use) {
        const Type element =
            use == Use::Accumulate ? Type{.scalar = random_.pick({F32, F64, I32, U8})} : world_.types.element();
        Variable& array = scope_.add(world_.types, world_.new_name("a"), element, use);
        array.array_type = "T" + to_string(array_types_.size());
        array_types_.push_back(is_lossy_ ? with_lossy_storage(random_, array.leaves) : array.leaves);
        for (const Leaf& leaf : array.leaves) stored_.insert(leaf.scalar);
        array.extents = extents(use);
        ranks_.push_back(static_cast<int>(array.extents.size()));
        if (use == Use::Accumulate) array.accesses[0].update = "+=";
        array.has_boundary = use == Use::ReadWrite && random_.percent(25);
        std::vector<std::string> words;
        while (array.has_boundary && words.size() < array.extents.size())
            words.emplace_back(random_.pick({"periodic", "clamp", "zero"}));
        declarations_ += text({"array ", array.array_type, ": ", unnamed_type(array),
                               words.empty() ? "" : " boundary(" + joined(words) + ")", limits_text(element), ";\n"});
        std::int64_t elements = 1;
        for (const Extent axis : array.extents) {
            elements *= axis.size == Size::Long ? axis.scale : axis.scale * large_m + axis.offset;
        }
        elements_per_n_ = std::max(elements_per_n_, elements);
        if (use != Use::ReadWrite || !random_.percent(15)) return;
        Variable twin = array;
        twin.name = world_.new_name("a");
        twins_.push_back(array.name + ", " + twin.name);
        scope_.variables.push_back(twin);
    }

    void carrier() {
        const Carrier carrier = generate_carrier(random_, "T" + to_string(array_types_.size()));
        declarations_ += carrier.source;
        array_types_.push_back(carrier.element);
        ranks_.push_back(1);
        stored_.insert({U8, U32});
        has_carrier_ = true;
    }

    /// Up to its closing brace.
    void kernel() {
        const std::vector<Variable> arrays = scope_.variables;
        std::vector<std::string> parameters{"n: i64", "m: i64"};
        std::vector<std::string> creations;
        for (const Variable& array : arrays) {
            std::vector<std::string> lengths;
            for (const Extent extent : array.extents) lengths.push_back(name(extent));
            const bool is_parameter = lengths.size() == 1 && random_.percent(50);
            if (is_parameter) parameters.push_back(array.name + ": mut " + array.array_type);
            creations.push_back(
                text({is_parameter ? array.name + ".resize" : text({"var ", array.name, " = ", array.array_type}), "(",
                      joined(lengths), ");"}));
        }
        for (const char* size : {"n", "m"}) scope_.add(world_.types, size, {.scalar = I64}, Use::Read);
        const std::string call = random_.percent(12) ? called_kernel(arrays) : "";
        statements_.line({}, "kernel main(" + joined(parameters) + ") {");
        if (has_carrier_)
            line(text({"var zeros: Blob[", to_string(given_externs), "]; let carried = carry(n, m, zeros);"}));
        for (const std::string& creation : creations) line(creation);
        for (const Variable& array : arrays) fill(array);
        if (!call.empty()) line("print(" + call + ");");
        for (int count = random_.between(0, 1) + (call.empty() ? 1 : 0); count > 0; --count) phase();
        if (random_.percent(5)) line("if n == 9 && " + Expressions(world_, scope_).scalar(Bool, 1) + " { return; }");
        for (const Variable& array : arrays)
            line(text({"for ", indices(array), ", e in ", array.name, " { print(\"", array.name, "\", i0, e); }"}));
    }

    /// Returns a call of it.
    std::string called_kernel(const std::vector<Variable>& arrays) {
        std::vector<std::string> parameters, arguments;
        for (const Variable& array : arrays) {
            // `swap` needs to know that the types are one.
            const bool is_unnamed = twins_.empty() && random_.percent(50);
            parameters.push_back(text({array.name, ": mut ", is_unnamed ? unnamed_type(array) : array.array_type}));
            arguments.push_back(array.name);
        }
        statements_.line({}, "kernel part(" + joined(parameters) + ", n: i64, m: i64, more: i64 = 1) -> i64 {");
        phase();
        line("return n + more;");
        statements_.line({}, "}");
        return "part(" + joined(arguments) + ", m: m, n: n)";
    }

    static std::string indices(const Variable& array) {
        std::vector<std::string> names;
        while (names.size() < array.extents.size()) names.push_back("i" + to_string(names.size()));
        return "[" + joined(names) + "]";
    }

    void fill(const Variable& array) {
        if (array.accesses[0].use != Use::ReadWrite) return;
        line(text({random_.percent(70) ? "parallel " : "", "for ", indices(array), ", e in ", array.name, " {"}));
        ++scope_.depth;
        std::string position = "i0";
        for (std::size_t axis = 1; axis < array.extents.size(); ++axis)
            position = text({"(", position, ") * 19 + i", to_string(axis)});
        line(text({"let h = u32(", position, " + ", to_string(random_.below(1000)), ") * 2654435761;"}));
        for (const Leaf& leaf : array.leaves) fill(leaf);
        --scope_.depth;
        line("}");
    }

    void fill(const Leaf& leaf) {
        std::string place = "e";
        std::string hash = "(h ^ h >> 15)";
        std::vector<std::string> ranges;
        for (const Leaf::Step& step : leaf.path) {
            const std::string counter = "k" + to_string(ranges.size());
            place += step.member.empty() ? "[" + counter + "]" : step.member;
            if (!step.member.empty()) continue;
            ranges.push_back(counter + " in 0.." + to_string(step.extent));
            hash = text({"(", hash, " * 5 + u32(", counter, "))"});
        }
        hash += " * " + to_string(1000000001 + 2 * random_.below(500000000));
        if (!leaf.limits) made_.insert(leaf.scalar);
        const std::string value = text(
            {leaf.limits ? "" : "make_", name(leaf.scalar), "(", leaf.limits ? within(*leaf.limits, hash) : hash, ")"});
        const std::string store = text({place, " = ", from_number(leaf.limits, value), ";"});
        line(ranges.empty() ? store : text({"for ", joined(ranges), " { ", store, " }"}));
    }

    /// Some variables, a loop that may change them, and what became of them.
    void phase() {
        const std::size_t first = scope_.variables.size();
        for (int count = random_.between(0, 2); count > 0; --count) statements_.declaration(scope_);
        if (random_.percent(25)) {
            const Type type{.scalar = random_.pick({F32, F64})};
            Variable& sum = scope_.add(world_.types, world_.new_name("v"), type, Use::Accumulate);
            sum.accesses[0].update = "+=";
            line(text({"var ", sum.name, ": ", name(type), ";"}));
        }
        if (random_.percent(40)) {
            const Variable& count = scope_.add(world_.types, world_.new_name("v"), {.scalar = I64}, Use::ReadWrite);
            line(text({"var ", count.name, " = 0;"}));
        }
        scope_.digest = random_.percent(world_.is_careless ? 80 : 45) ? world_.new_name("d") : "";
        if (!scope_.digest.empty()) line("var " + scope_.digest + ": u64;");
        statements_.allow(random_.pick({2, 5, 9, 14}));
        random_.percent(30) ? statements_.cut_flow(scope_) : statements_.for_loop(scope_);
        for (std::size_t index = first; index < scope_.variables.size(); ++index) {
            const std::string& variable = scope_.variables[index].name;
            line(text({"print(\"", variable, "\", ", variable, ");"}));
        }
        if (!scope_.digest.empty()) line("print(" + scope_.digest + ");");
        scope_.variables.resize(first);
        if (!twins_.empty()) line(text({random_.pick({"swap(", "swap(", "copy("}), random_.pick(twins_), ");"}));
    }

    void line(const std::string& code) { statements_.line(scope_, code); }

    World world_;
    Random& random_ = world_.random;
    Statements statements_{world_};
    Scope scope_{.depth = 1};
    std::string declarations_;
    std::set<Scalar> made_;
    std::set<Scalar> stored_;
    /// Pairs of arrays of one type and equal extents, as arguments.
    std::vector<std::string> twins_;
    std::vector<Element> array_types_;
    std::vector<int> ranks_;
    bool is_lossy_ = random_.percent(30);
    bool has_carrier_ = false;
    std::int64_t elements_per_n_ = 1;
};

}  // namespace

Program generate(std::uint64_t seed) { return Generator(seed).run(); }

}  // namespace layc::differential
