// Memory IR built by hand must do the same to memory in the JIT as in the interpreter.
#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <lay/threads.hpp>
#include <random>
#include <utility>

#include "backends/interp/interpreter.hpp"
#include "backends/jit/jit.hpp"
#include "ir/builder.hpp"
#include "ir/verifier.hpp"
#include "support/diagnostics.hpp"

namespace {

using namespace layc;
using namespace layc::ir;
using enum Scalar;
using Bytes = std::vector<unsigned char>;

constexpr std::int64_t input_bytes = 2048;
constexpr std::int64_t output_bytes = 1 << 17;

/// An entry whose one argument is a buffer: random input, then room for results.
struct Sample {
    Module module;
    Function& function = module.functions.emplace_back();
    Builder builder{module, function};
    Value buffer;
    std::int64_t next_output = input_bytes;
    Bytes input = Bytes(input_bytes + output_bytes);

    Sample() {
        function.name = "floor";
        function.body.arguments = {function.new_value(Pointer)};
        buffer =
            builder.insert({.code = Opcode::Read, .operands = function.body.arguments, .memory = Pointer}, Pointer);
        std::mt19937 random(1);
        for (unsigned char& byte : input) byte = random();
    }

    Value at(std::int64_t offset) { return builder.apply(Opcode::Offset, {buffer, builder.index(offset)}); }

    Value read(Type type, std::int64_t offset) {
        return builder.insert({.code = Opcode::Read,
                               .operands = {at(offset)},
                               .immediate = byte_size(type.scalar),
                               .memory = type.scalar},
                              type);
    }

    Value output(std::int64_t bytes) { return at(std::exchange(next_output, next_output + bytes)); }

    void keep(Value value) {
        Type type = builder.type(value);
        if (type.is_vector() && type.scalar == Bool) return keep(builder.apply(Opcode::MaskBits, {value}));
        if (is_float(type.scalar)) value = builder.select(builder.equal(value, value), value, builder.real(type, 7));
        const int size = byte_size(type.scalar);
        builder.insert({.code = Opcode::Write,
                        .operands = {output(size * type.lanes), value},
                        .immediate = size,
                        .memory = type.scalar});
    }

    Bytes run(Executable& executable, int threads = 1) const {
        Bytes bytes = input;
        void* arguments[] = {bytes.data()};
        lay::Context context;
        lay::use_threads(context, threads);
        const bool finished = executable.call(function.name, context, arguments);
        REQUIRE(finished);
        return bytes;
    }

    std::unique_ptr<Executable> interpreted() {
        if (!builder.terminated()) builder.yield();
        verify(module, function);
        return interp::load(clone(module));
    }

    void require_agreement(int threads = 1) {
        REQUIRE(next_output <= input_bytes + output_bytes);
        const Bytes expected = run(*interpreted(), threads);
        REQUIRE(expected != input);
        for (const Target target : cpu_targets()) {
            if (!jit::can_run(target)) continue;
            const Bytes actual = run(*jit::load(module, target), threads);
            CAPTURE(name_of(target));
            CHECK(std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin() ==
                  actual.size());
        }
    }
};

/// Sixteen of them, at `offset`.
void put_awkward_floats(Sample& sample, Scalar scalar, std::int64_t offset, int rotation) {
    const double values[] = {0.0,   -0.0, NAN, 1.5,  2.5,  -0.5, INFINITY, -INFINITY,
                             1e-40, 0.1,  -7,  3e38, -0.0, 0.0,  1,        3};
    for (int index = 0; index < 16; ++index) {
        const Bits bits = float_bits(scalar, values[(index + rotation) % 16]);
        std::memcpy(&sample.input[offset + index * byte_size(scalar)], &bits, byte_size(scalar));
    }
}

void keep_arithmetic(Sample& sample, Type type, std::int64_t offset) {
    using enum Opcode;
    Builder& builder = sample.builder;
    const Value a = sample.read(type, offset);
    const Value b = sample.read(type, offset + 128);
    for (const Opcode code : {Add, Sub, Mul, Min, Max, Equal, NotEqual, Less, LessEqual}) {
        sample.keep(builder.apply(code, {a, b}));
    }
    for (const Opcode code : {Neg, Abs}) sample.keep(builder.apply(code, {a}));
    if (is_float(type.scalar)) {
        for (const Opcode code : {Sqrt, Floor, Ceil, Round, Trunc}) sample.keep(builder.apply(code, {a}));
        for (const Opcode code : {Div, CopySign}) sample.keep(builder.apply(code, {a, b}));
        sample.keep(builder.apply(Fma, {a, b, a}));
        sample.keep(builder.add(builder.mul(a, b), a));
        return;
    }
    const Value small = builder.both(b, builder.integer(type, bit_size(type.scalar) - 1));
    for (const Opcode code : {And, Or, Xor, Shl, Shr}) sample.keep(builder.apply(code, {a, small}));
    for (const Opcode code : {Div, Rem})
        sample.keep(builder.apply(code, {a, builder.add(small, builder.integer(type, 1))}));
    for (const Opcode code : {Not, Popcount}) sample.keep(builder.apply(code, {a}));
    sample.keep(builder.convert(a, byte_size(type.scalar) == 8 ? F64 : F32));
}

}  // namespace

TEST_CASE("arithmetic gives the same bits") {
    for (const int register_bytes : {0, 32, 64}) {
        Sample sample;
        for (const Scalar scalar : {I8, U8, I16, U16, I32, U32, I64, U64, F32, F64}) {
            if (register_bytes > 0 && byte_size(scalar) < 4) continue;
            const Type type(scalar, std::max(1, register_bytes / byte_size(scalar)));
            const std::int64_t start = scalar == F32 ? 512 : scalar == F64 ? 1024 : 0;
            if (is_float(scalar)) put_awkward_floats(sample, scalar, start, 0);
            if (is_float(scalar)) put_awkward_floats(sample, scalar, start + 128, 1);
            for (int first = 0; first < (is_float(scalar) ? 16 : 2); first += type.lanes) {
                keep_arithmetic(sample, type, start + first * byte_size(scalar));
            }
        }
        sample.require_agreement();
    }
}

TEST_CASE("reads and writes agree for every stride, width and mask") {
    Sample sample;
    Builder& builder = sample.builder;
    for (const Scalar memory : {I8, U16, U32, U64}) {
        const Type type = memory == U64 ? Type(U64, 4) : Type(I32, 8);
        const Value mask = builder.less(sample.read(type, 3), sample.read(type, 99));
        for (const int stride : {byte_size(memory), -byte_size(memory), 0, 11, -24}) {
            for (const bool masked : {false, true}) {
                Op op{.code = Opcode::Read,
                      .operands = {sample.at(701)},
                      .immediate = stride,
                      .memory = memory,
                      .masked = masked};
                if (masked) op.operands.push_back(mask);
                sample.keep(builder.insert(op, type));
                op.code = Opcode::Write;
                op.operands[0] = builder.apply(Opcode::Offset, {sample.output(512), builder.index(256)});
                op.operands.insert(op.operands.begin() + 1, sample.read(type, 300));
                builder.insert(op);
            }
        }
        const Value offsets = builder.both(sample.read({I64, 4}, 40), builder.integer({I64, 4}, 16));
        const Value live = builder.less(sample.read({I64, 4}, 3), sample.read({I64, 4}, 99));
        const Value gathered = builder.insert(
            {.code = Opcode::Gather, .operands = {sample.at(9), offsets, live}, .memory = memory, .masked = true},
            {type.scalar, 4});
        builder.insert({.code = Opcode::Scatter, .operands = {sample.output(32), offsets, gathered}, .memory = memory});
        sample.keep(memory == U64 ? gathered
                                  : builder.insert({.code = Opcode::Concat, .operands = {gathered, gathered}}, type));
    }
    sample.require_agreement();
}

TEST_CASE("a mask is carried round a loop until no lane is live") {
    Sample sample;
    Builder& builder = sample.builder;
    const Type type(U32, 8);
    const Value one = builder.integer(type, 1);
    const Op& scope = builder.scope({type}, [&](Label done) {
        builder.loop({builder.constant({Bool, 8}, 1), sample.read(type, 0), one}, [&](const Values& carried) {
            const Value live = builder.both(carried[0], builder.less(builder.integer(type, 1 << 29), carried[1]));
            builder.when(builder.invert(builder.apply(Opcode::Any, {live})),
                         [&] { builder.leave(done, {carried[2]}); });
            return Values{live, builder.apply(Opcode::Shr, {carried[1], one}),
                          builder.select(live, builder.add(carried[2], one), carried[2])};
        });
        return Values{one};
    });
    sample.keep(scope.result());
    sample.require_agreement();
}

TEST_CASE("chunks run on any number of threads") {
    Sample sample;
    Function& chunk = sample.module.functions.emplace_back();
    chunk.kind = Function::Kind::Chunk;
    chunk.name = "chunk";
    const Values& arguments =
        chunk.body.arguments = {chunk.new_value(Pointer), chunk.new_value(I64), chunk.new_value(I64)};
    Builder inner(sample.module, chunk);
    const Value place = inner.apply(Opcode::Offset, {arguments[0], inner.mul(arguments[1], inner.index(8))});
    inner.insert({.code = Opcode::Write, .operands = {place, arguments[2]}, .memory = I64});
    inner.yield();

    Builder& builder = sample.builder;
    const Value workers = builder.insert({.code = Opcode::Call, .immediate = static_cast<int>(Routine::Workers)}, I64);
    const Value body = builder.insert({.code = Opcode::FunctionAddress, .immediate = 1}, Pointer);
    sample.keep(
        builder.insert({.code = Opcode::Call,
                        .operands = {body, sample.output(80), builder.index(10), workers, builder.boolean(true)},
                        .immediate = static_cast<int>(Routine::RunChunks)},
                       Bool));
    for (const int threads : {1, 3}) sample.require_agreement(threads);
}

TEST_CASE("AVX-512 code fills its registers, and its shapes run on narrower targets") {
    Sample sample;
    const Type type(F32, 16);
    for (int lane = 0; lane < type.lanes; ++lane) {
        const auto square = static_cast<float>((lane + 1) * (lane + 1));
        std::memcpy(&sample.input[sizeof square * lane], &square, sizeof square);
    }
    sample.keep(sample.builder.apply(Opcode::RsqrtEstimate, {sample.read(type, 0)}));
    sample.builder.yield();
    const std::string assembly = jit::assembly(sample.module, Target::Avx512);
    CHECK(assembly.find("vrsqrt14ps") != std::string::npos);
    CHECK(assembly.find("zmm") != std::string::npos);
    CHECK(jit::llvm_text(sample.module, Target::Avx512).find("<16 x float>") != std::string::npos);

    const Bytes bytes =
        sample.run(*jit::load(sample.module, jit::can_run(Target::Avx2) ? Target::Avx2 : jit::native_target()));
    for (int lane = 0; lane < type.lanes; ++lane) {
        float estimate = 0;
        std::memcpy(&estimate, &bytes[input_bytes + sizeof estimate * lane], sizeof estimate);
        CHECK(std::abs(estimate * static_cast<float>(lane + 1) - 1) < 1e-3F);
    }
}

TEST_CASE("the interpreter refuses memory IR that breaks a promise to back ends") {
    Sample sample;
    Builder& builder = sample.builder;
    SUBCASE("a divisor of -1") { builder.apply(Opcode::Div, {builder.index(4), builder.index(-1)}); }
    SUBCASE("a wide shift") { builder.apply(Opcode::Shl, {builder.index(4), builder.index(64)}); }
    SUBCASE("a float that does not fit") { builder.convert(builder.real(F32, 256), U8); }
    SUBCASE("narrow lanes") { builder.integer({I16, 16}, 1); }
    SUBCASE("a ramp") { builder.ramp(builder.index(0), 1, 4); }
    CHECK_THROWS_AS(sample.run(*sample.interpreted()), InternalError);
}
