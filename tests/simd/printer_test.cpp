#include <doctest/doctest.h>

#include <algorithm>

#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/variable_names.hpp"
#include "backends/interp/interpreter.hpp"
#include "ir/builder.hpp"
#include "tests/simd/compiled.hpp"
#include "tests/simd/samples/programs.hpp"

namespace layc::samples {
namespace {

using namespace ir;

/// The type that a program takes its operands as.
Scalar first_read(const Function& program) {
    const auto is_read = [](const Op& op) { return op.code == Opcode::Read; };
    return std::find_if(program.body.ops.begin(), program.body.ops.end(), is_read)->memory;
}

TEST_CASE("printed programs give what the interpreter does") {
    for_each_target([](Target target, const lay::EntryFunction* functions) {
        Module module;
        add_programs(module, target);
        const auto interpreter = interp::load(clone(module));
        functions += operations(target).size();
        Random random(3);
        for (const Function& program : module.functions) {
            const lay::EntryFunction function = *functions++;
            const Scalar scalar = first_read(program);
            int wrong = 0;
            for (int round = 0; round < 100; ++round) {
                Frame frame{};
                for (Register& operand : frame.operands) {
                    for (int lane = 0; lane * byte_size(scalar) < 64; ++lane) {
                        set_lane(operand, scalar, lane, is_float(scalar) ? awkward_value(random, scalar) : random());
                    }
                }
                Frame expected = frame;
                lay::Context context;
                interpreter->call(program.name, context, reinterpret_cast<void**>(&expected));
                if (!function(&context, &frame) || frame.result != expected.result) ++wrong;
            }
            CHECK_MESSAGE(wrong == 0, program.name);
        }
    });
}

TEST_CASE("a loop with break and continue reads as one") {
    Module module{.files = {"sum.lay"}};
    Function& function = module.functions.emplace_back();
    function.name = "sum";
    Builder builder(module, function);
    builder.location.line = 7;
    const auto named = [&](Value value, const char* name) {
        function.values[index_of(value)].name = name;
        return value;
    };
    builder.scope({Scalar::I64}, [&](Label after) {
        const auto round = [&](Value index, const Values& carried) {
            const Value total = named(carried[0], "total");
            const auto body = [&](Label next) {
                builder.when(builder.less(builder.index(50), total), [&] { builder.leave(after, {total}); }).cold =
                    true;
                builder.when(builder.equal(index, builder.index(3)), [&] { builder.leave(next, {total}); });
                return Values{builder.add(total, index)};
            };
            return builder.scope({Scalar::I64}, body).results;
        };
        return builder.for_range(builder.index(0), builder.index(9), {builder.index(0)}, round).results;
    });
    named(function.body.ops.back().result(), "total");
    builder.yield();

    const std::string text = cpp::print_functions(module, Target::Scalar);
    CHECK_MESSAGE(text.find(R"(
    total_1 = 0LL;
    // sum.lay:7
    for (scalar::I64 i_1 = 0LL; i_1 < 9LL; ++i_1) {
        if (50LL < total_1) [[unlikely]] {
            break;
        }
        if (i_1 == 3LL) {
            continue;
        }
        total_1 = scalar::add(total_1, i_1);
    }
)") != std::string::npos,
                  text);
}

TEST_CASE("a variable is never a keyword, a macro, a function or another variable") {
    const std::unordered_set<std::string> functions{"step_1"};
    cpp::VariableNames names(functions);
    CHECK(names.fresh("class") == "class_1");
    CHECK(names.fresh("vel.x") == "vel_x_1");
    CHECK(names.fresh("vel_x") == "vel_x_2");
    CHECK(names.fresh("M_PI") == "m_pi_1");
    CHECK(names.fresh("__x86__") == "x86_1");
    CHECK(names.fresh("step") == "step_2");
    CHECK(names.fresh("_") == "t_1");
}

}  // namespace
}  // namespace layc::samples
