#include "tests/simd/samples/programs.hpp"

#include <fmt/core.h>

#include <random>

#include "ir/builder.hpp"
#include "tests/simd/samples/operations.hpp"

namespace layc::samples {
namespace {

using namespace ir;
using enum Opcode;
using enum Scalar;

/// Builds one function, with access to its Frame.
class Program : public Builder {
public:
    Program(Module& module, std::string_view name) : Builder(module, module.functions.emplace_back()) {
        function().name = fmt::format("{}_{}", name, module.functions.size());
        function().body.arguments = {function().new_value(Pointer), function().new_value(Pointer)};
        location = {.line = 1};
    }

    Value read(Type of, Value pointer) {
        return insert({.code = Read, .operands = {pointer}, .immediate = byte_size(of.scalar), .memory = of.scalar},
                      of);
    }
    void write(Value pointer, Value value) {
        const Scalar scalar = type(value).scalar;
        insert({.code = Write, .operands = {pointer, value}, .immediate = byte_size(scalar), .memory = scalar});
    }
    Value operand(Type of, std::size_t which) { return read(of, at(which * sizeof(Register))); }
    void give(Value value) { write(at(offsetof(Frame, result)), value); }

private:
    Value at(std::size_t offset) {
        return apply(Offset, {function().body.arguments[1], index(static_cast<std::int64_t>(offset))});
    }
};

void add_roundings(Module& module, Type type) {
    const auto sum_with = [&](const std::function<Value(Program&, Value)>& term) {
        Program program(module, "rounding");
        const Value sum = program.add(term(program, program.operand(type, 0)), program.operand(type, 1));
        // A NaN's bits are not promised.
        program.give(program.select(program.equal(sum, sum), sum, program.real(type, 0)));
        program.yield();
    };
    sum_with([&](Program& program, Value x) { return program.mul(x, program.operand(type, 2)); });
    sum_with([&](Program& program, Value x) { return program.apply(Div, {x, program.real(type, 0.5)}); });
    sum_with([&](Program& program, Value x) { return program.add(x, x); });
    sum_with([&](Program& program, Value x) { return program.sub(x, program.apply(Neg, {x})); });
    sum_with([&](Program& program, Value x) {
        return program.apply(Fma, {x, program.operand(type, 2), program.real(type, -0.0)});
    });
    if (type.scalar == F64) {
        sum_with([&](Program& program, Value x) { return program.convert(program.convert(x, F32), F64); });
    }
}

/// Products of 64-bit lanes that are below 2^32, and of some that only look it.
void add_products(Module& module, Type type) {
    const auto product_of = [&](const std::function<Value(Program&, Value)>& factor) {
        Program program(module, "product");
        const Value x = factor(program, program.operand(type, 0));
        program.give(program.mul(x, program.constant(type, 0xd2511f53)));
        program.yield();
    };
    for (const Bits extra : {0, 1}) {
        product_of(
            [&](Program& program, Value x) { return program.apply(Shr, {x, program.constant(type, 32 - extra)}); });
        product_of([&](Program& program, Value x) {
            return program.both(x, program.constant(type, extra << 32 | 0xffffffff));
        });
        product_of([&](Program& program, Value x) {
            return program.convert(program.convert(x, extra == 0 ? U32 : I32), type.scalar);
        });
    }
}

/// Copies a text and a table to the stack, and from there into a sum.
void add_data(Module& module) {
    Program program(module, "data");
    const char raw[] = "\"\\n\n?\?/ ?\?\?= */ %s \0007\xff\xe2\x80\xae\\";
    const std::string text(raw, sizeof raw - 1);
    const StorageId table = program.function().new_storage(
        {.kind = Storage::Kind::Table, .name = "class", .type = I8, .extents = {2}, .contents = {lowest(I8), 5}});
    const Value stack = program.insert({.code = Stack, .immediate = 8}, Pointer);
    program.write(stack,
                  program.convert(program.read(U16, program.insert({.code = Table, .storage = table}, Pointer)), U64));
    const Value bytes = program.insert({.code = Text, .text = {text}}, Pointer);
    program.for_range(program.index(0), program.index(static_cast<std::int64_t>(text.size())), [&](Value index) {
        const Value byte = program.convert(program.read(U8, program.apply(Offset, {bytes, index})), U64);
        program.write(stack, program.add(program.mul(program.read(U64, stack), program.constant(U64, 257)), byte));
    });
    program.give(program.read(U64, stack));
    program.yield();
}

/// Nests every kind of control at random. Values are passed on in any order, often by the last operation of a region.
class RandomControl {
public:
    RandomControl(Module& module, unsigned seed) : program_(module, "control"), random_(seed) {}

    void build() {
        for (std::size_t which = 0; which < 3; ++which) visible_.push_back(program_.operand(I64, which));
        fill(0, 5);
        if (!program_.terminated()) program_.yield();
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    Value recent() { return visible_[visible_.size() - 1 - below(std::min<std::size_t>(visible_.size(), 5))]; }

    Value value() {
        if (below(2) == 0) return recent();
        const Value scaled = program_.mul(recent(), program_.index(3));
        return program_.sub(scaled, recent());
    }

    Values values(std::size_t count) {
        Values result;
        while (result.size() < count) result.push_back(value());
        return result;
    }

    Value condition() {
        const Value bit = program_.index(std::int64_t{1} << below(8));
        return program_.equal(program_.both(value(), bit), bit);
    }

    /// Mixes a value into the result, which so depends on the whole path taken.
    void observe(Value seen) {
        program_.give(program_.add(program_.mul(program_.operand(I64, 3), program_.index(1'000'003)), seen));
    }

    void leave() {
        const auto [label, count] = scopes_[scopes_.size() - 1 - below(std::min<std::size_t>(scopes_.size(), 3))];
        program_.leave(label, values(count));
    }

    Values fill(std::size_t count, int depth, const Values& arguments = {}) {
        const std::size_t outer = visible_.size();
        visible_.insert(visible_.end(), arguments.begin(), arguments.end());
        for (const Value argument : arguments) observe(argument);
        if (!scopes_.empty() && below(2) == 0) program_.when(condition(), [&] { leave(); });
        if (depth > 0 && below(2) == 0) {
            constexpr const char* names[] = {"", "new", "M_PI", "vel.x", "__x86", "scalar", "9"};
            for (const Value result : control(below(3), depth - 1)) {
                program_.function().values[index_of(result)].name = names[below(std::size(names))];
                observe(visible_.emplace_back(result));
            }
        }
        Values yielded;
        if (depth > 0 && below(4) != 0) {
            yielded = control(count, depth - 1);
        } else if (!scopes_.empty() && below(6) == 0) {
            leave();
        } else {
            yielded = values(count);
        }
        visible_.resize(outer);
        return yielded;
    }

    Values scope(std::size_t count, const std::function<Values(Label)>& body) {
        const auto inside = [&](Label label) {
            scopes_.emplace_back(label, count);
            Values yielded = body(label);
            scopes_.pop_back();
            return yielded;
        };
        return program_.scope(std::vector<Type>(count, I64), inside).results;
    }

    /// The result so far decides when it ends, since what it carries is arbitrary.
    Values loop(Label label, std::size_t count, int depth) {
        program_.loop(values(below(3)), [&](const Values& carried) {
            observe(program_.index(1));
            const Value bits = program_.apply(Shr, {program_.operand(I64, 3), program_.index(40)});
            const Value is_done = program_.equal(program_.both(bits, program_.index(3)), program_.index(0));
            program_.when(is_done, [&] { program_.leave(label, values(count)); });
            return fill(carried.size(), depth, carried);
        });
        return values(count);
    }

    Values control(std::size_t count, int depth) {
        const auto side = [&] { return fill(count, depth); };
        const auto round = [&](Value, const Values& carried) { return fill(count, depth, carried); };
        switch (below(5)) {
            case 0: return program_.branch(condition(), std::vector<Type>(count, I64), side, side).results;
            case 1: return scope(count, [&](Label label) { return loop(label, count, depth); });
            case 2: {
                const Value end = program_.both(value(), program_.index(3));
                const Value begin = program_.index(-1);
                return program_.for_range(begin, end, values(count), round).results;
            }
            default: return scope(count, [&](Label) { return side(); });
        }
    }

    Program program_;
    std::mt19937 random_;
    Values visible_;
    std::vector<std::pair<Label, std::size_t>> scopes_;
};

}  // namespace

void add_programs(Module& module, Target target) {
    module.files = {"a \"name\" */ with\na line break ?\?/\\"};
    const int lanes = Machine{target}.lanes();
    add_roundings(module, {F32, lanes});
    add_roundings(module, {F64, (lanes + 1) / 2});
    for (const Scalar scalar : {I64, U64}) add_products(module, {scalar, (lanes + 1) / 2});
    if (target != Target::Scalar) return;
    add_data(module);
    for (unsigned seed = 0; seed < 30; ++seed) RandomControl(module, seed).build();
}

}  // namespace layc::samples
