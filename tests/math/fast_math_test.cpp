#include <doctest/doctest.h>
#include <fmt/core.h>

#include <functional>
#include <map>

#include "tests/math/accuracy.hpp"
#include "tests/math/kernels.hpp"
#include "tests/math/samples.hpp"

namespace layc::tests {
namespace {

using ir::Opcode;
using ir::Target;

/// A kernel that stores the expression of `x` and `y`, which differ from lane to lane, and `k`, which does not.
std::string mapping(std::string_view expression, std::string_view qualifier = "fast", std::string_view type = "f32") {
    return fmt::format(
        "{1} kernel map(xs: {2}[], ys: {2}[], out: mut {2}[]) {{\n"
        "    let k = ys[0];\n"
        "    parallel for [i] in out {{ let x = xs[i]; let y = ys[i]; out[i] = {0}; }}\n}}\n",
        expression, qualifier, type);
}

using Counts = std::map<Opcode, int>;

/// The float vector arithmetic of the first innermost loop that has any, just after the pass.
Counts vector_work(const std::string& source, Target target = Target::Avx512) {
    Counts found;
    int least_depth = 0;
    const std::function<void(const ir::Function&, const ir::Region&, int)> search =
        [&](const ir::Function& function, const ir::Region& region, int depth) {
            Counts counts;
            for (const ir::Op& op : region.ops) {
                for (const ir::Region& inner : op.regions)
                    search(function, inner, depth + (op.code == Opcode::For ? 1 : 0));
                if (!is_arithmetic(op.code) || op.code == Opcode::Neg) continue;
                const ir::Type type = function.type(op.result());
                if (type.is_vector() && is_float(type.scalar)) ++counts[op.code];
            }
            if (counts.empty() || depth <= least_depth) return;
            found = counts;
            least_depth = depth;
        };
    passes::Options options{.machine = {target}, .checked = false, .verify_each = true};
    options.after_pass = [&](std::string_view pass, const ir::Module& module) {
        if (pass == "fast-math") search(module.functions.front(), module.functions.front().body, 0);
    };
    driver::Program program = checked_program(source, options);
    program.choose_layouts();
    program.compile();
    return found;
}

constexpr const char* gravity = R"(
    record Vec3 { x: f32, y: f32, z: f32 }
    record Body { pos: Vec3, vel: Vec3, mass: f32 }
    array Bodies: Body[];
    fast kernel update(bodies: mut Bodies) {
        parallel for b in bodies {
            var vel = b.vel;
            for other in bodies {
                let d = other.pos - b.pos;
                let r2 = 0.01 + dot(d, d);
                let r = sqrt(r2);
                vel += PULL;
            }
            b.vel = vel;
        }
    })";

std::string gravity_with(std::string_view pull) {
    std::string source = gravity;
    return source.replace(source.find("PULL"), 4, pull);
}

std::vector<float> repeated(float value) { return std::vector<float>(100, value); }

}  // namespace

TEST_CASE("exact arithmetic is left as it is") {
    CHECK(vector_work(mapping("x * y + 1 / sqrt(x)", "")) ==
          Counts{{Opcode::Mul, 1}, {Opcode::Add, 1}, {Opcode::Div, 1}, {Opcode::Sqrt, 1}});
}

TEST_CASE("a sum of products becomes a chain of fused operations") {
    CHECK(vector_work(mapping("k + (x * x + y * y)")) == Counts{{Opcode::Fma, 2}});
    CHECK(vector_work(mapping("k - (x * x - x * y + y * y)")) == Counts{{Opcode::Fma, 3}});
}

TEST_CASE("factors that a loop does not change are multiplied outside it") {
    CHECK(vector_work(mapping("3 * x * k * y * 5 * k")) == Counts{{Opcode::Mul, 2}});
    CHECK(vector_work(mapping("x / k")) == Counts{{Opcode::Mul, 1}});
    CHECK(vector_work(mapping("x / 3", "fast", "f64")) == Counts{{Opcode::Mul, 1}});
}

TEST_CASE("quotients with one divisor share a division") {
    CHECK(vector_work(mapping("max(x / y, k / y)")).at(Opcode::Div) == 1);
}

TEST_CASE("a plain root, and any in f64, stays with the divider") {
    CHECK(vector_work(mapping("sqrt(x)")) == Counts{{Opcode::Sqrt, 1}});
    CHECK(vector_work(mapping("rsqrt(x)", "fast", "f64")) == Counts{{Opcode::Sqrt, 1}, {Opcode::Div, 1}});
}

TEST_CASE("an inverse cube takes one estimate and one correction, however it is spelled") {
    // The last multiplies each of three components by the mass, where the others multiply their common factor.
    for (const auto& [pull, products] : {std::pair{"d * (other.mass * 0.1 * rsqrt(r2 * r2 * r2))", 4},
                                         {"d * (other.mass / (r2 * r))", 4},
                                         {"d * (other.mass / r / r / r)", 4},
                                         {"d * other.mass / (r * r * r)", 7}}) {
        const std::string spelling = pull;
        CAPTURE(spelling);
        Counts expected{{Opcode::Sub, 3}, {Opcode::RsqrtEstimate, 1}, {Opcode::Mul, products}, {Opcode::Fma, 7}};
        CHECK(vector_work(gravity_with(pull)) == expected);
        ++expected[Opcode::Fma];
        CHECK(vector_work(gravity_with(pull), Target::Avx2) == expected);
    }
}

TEST_CASE("estimated roots and shared divisions are as accurate as promised") {
    struct Case {
        const char* expression;
        double exponent_of_x;
        /// 4 for the root or quotient, and what the source's own multiplications may lose.
        double allowed_error;
        int binades;
    };
    for (const auto& [expression, exponent_of_x, allowed_error, binades] :
         {Case{"rsqrt(x)", -0.5, 4, 126}, Case{"rsqrt(x * x * x)", -1.5, 5, 40},
          Case{"1 / (x * x * sqrt(x))", -2.5, 7, 40}, Case{"1 / (x * x * x * sqrt(x))", -3.5, 8, 30},
          Case{"x / k", 1, 4, 100}}) {
        Sampler<float> sampler;
        std::vector<float> xs(10 * static_cast<std::size_t>(sample_count()));
        for (float& x : xs) x = sampler.magnitude(-binades, binades);
        const float divisor = exponent_of_x > 0 ? 7 : 1;
        for (const Engine engine : jit_engines()) {
            const auto results =
                Kernels(mapping(expression), engine).map<float>("map", xs, std::vector(xs.size(), divisor));
            WorstCase worst;
            for (std::size_t index = 0; index < xs.size(); ++index) {
                Precise truth(std::pow(xs[index], exponent_of_x) / divisor);
                worst.consider({error_in_ulp(results[index], truth), xs[index]});
            }
            CHECK_MESSAGE(worst.error <= allowed_error, fmt::format("{} is off by {:.2f} ULP at {} on {}", expression,
                                                                    worst.error, worst.x, engine.name()));
        }
    }
}

TEST_CASE("roots of zero, infinity and negative numbers keep their values") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    for (const char* expression : {"sqrt(x)", "y * sqrt(x * x * x)", "rsqrt(x)", "y / (x * sqrt(x))"}) {
        const std::vector<float> xs{0, infinity, -1};
        const std::vector<float> ys{2, 2, 2};
        const auto expected = Kernels(mapping(expression, ""), jit_engines().back()).map<float>("map", xs, ys);
        for (const Engine engine : jit_engines()) {
            const auto results = Kernels(mapping(expression), engine).map<float>("map", xs, ys);
            CHECK_MESSAGE(std::ranges::equal(results, expected, same_bits), std::string(expression), " on ",
                          engine.name());
        }
    }
}

TEST_CASE("regrouping keeps signs, and constants that would leave the range together") {
    const std::pair<const char*, double> cases[] = {
        {"rsqrt(x * x)", 0.25},
        {"rsqrt(x * y)", 1.0 / 6},
        {"rsqrt(-x * x * x)", 0.125},
        {"-x * k * -y * -2 / k", -72},
        {"(x * 1e30) * (y * 1e-30) * 1e-30 * 1e-5 * 1e35", 36},
        {"1e-30 * (1e-30 * (1e30 * x)) * y", 36e-30},
        {"k - (x * x - x * y + y * y)", -70},
        {"(x * y - y * y) - k", -36},
        {"k / x - 3 / x", 3},
    };
    for (const auto& [expression, expected] : cases) {
        for (const Engine engine : jit_engines()) {
            const auto results = Kernels(mapping(expression), engine).map<float>("map", repeated(-4), repeated(-9));
            for (const float result : {results.front(), results.back()}) {
                CHECK_MESSAGE(result / expected == doctest::Approx(1), std::string(expression), " on ", engine.name());
            }
        }
    }
}

}  // namespace layc::tests
