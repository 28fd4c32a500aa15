#include <doctest/doctest.h>
#include <fmt/core.h>

#include <deque>

#include "tests/math/accuracy.hpp"
#include "tests/math/kernels.hpp"
#include "tests/math/samples.hpp"

namespace layc::tests {
namespace {

/// The remainder with the sign of the divisor.
int floored_remainder(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
    mpfr_fmod(result, x, y, rounding);
    if (mpfr_regular_p(result) && mpfr_signbit(result) != mpfr_signbit(y)) mpfr_add(result, result, y, rounding);
    return mpfr_copysign(result, result, y, rounding);
}

template <auto Function>
int of_first(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr /*y*/, mpfr_rnd_t rounding) {
    return Function(result, x, rounding);
}

struct MathFunction {
    std::string name;
    std::string expression;
    int (*reference)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    double allowed_error = 2;

    bool is_binary() const { return expression.find("y[i]") != std::string::npos; }
};

const MathFunction math_functions[] = {
    {"exp", "exp(x[i])", of_first<mpfr_exp>},           {"log", "log(x[i])", of_first<mpfr_log>},
    {"sin", "sin(x[i])", of_first<mpfr_sin>},           {"cos", "cos(x[i])", of_first<mpfr_cos>},
    {"tan", "tan(x[i])", of_first<mpfr_tan>},           {"asin", "asin(x[i])", of_first<mpfr_asin>},
    {"acos", "acos(x[i])", of_first<mpfr_acos>},        {"atan", "atan(x[i])", of_first<mpfr_atan>},
    {"sinh", "sinh(x[i])", of_first<mpfr_sinh>},        {"cosh", "cosh(x[i])", of_first<mpfr_cosh>},
    {"tanh", "tanh(x[i])", of_first<mpfr_tanh>},        {"pow", "pow(x[i], y[i])", mpfr_pow},
    {"atan2", "atan2(x[i], y[i])", mpfr_atan2},         {"rem", "x[i] % y[i]", mpfr_fmod, 0},
    {"mod", "mod(x[i], y[i])", floored_remainder, 0.5},
};

std::string math_source(std::string_view qualifier) {
    std::string source;
    for (const MathFunction& function : math_functions) {
        for (const char* type : {"f32", "f64"}) {
            source += fmt::format(
                "{3} kernel {0}_of_{1}(x: {1}[], y: {1}[], out: mut {1}[]) {{\n"
                "    parallel for [i] in out {{ out[i] = {2}; }}\n}}\n",
                function.name, type, function.expression, qualifier);
        }
    }
    return source;
}

/// Compiled once for all tests. The first is the widest JIT.
const std::deque<Kernels>& math_kernels() {
    static const std::deque<Kernels> kernels = [] {
        std::deque<Kernels> compiled;
        for (const Engine engine : all_engines()) compiled.emplace_back(math_source(""), engine);
        return compiled;
    }();
    return kernels;
}

template <class T>
struct Arguments {
    std::vector<T> x, y;

    void add(T first, T second = 0) {
        x.push_back(first);
        y.push_back(second);
    }

    std::vector<T> results(const Kernels& kernels, const std::string& function) const {
        return kernels.map<T>(function + "_of_" + type_name<T>, x, y);
    }
};

/// The kinds of argument alternate, so that each vector mixes common ones with rare ones.
template <class T>
Arguments<T> unary_arguments() {
    Arguments<T> arguments;
    for (const T value : Sampler<T>::special_values()) arguments.add(value);
    // The numbers of each type that are closest to a multiple of pi/2.
    arguments.add(static_cast<T>(std::is_same_v<T, float> ? 0x1.f37c8ap+95 : 0x1.6ac5b262ca1ffp+849));
    Sampler<T> sampler;
    const double range = 1.2 * std::log(std::numeric_limits<T>::max());
    for (int count = sample_count(); count > 0; --count) {
        const double quarter_turns = std::round(sampler.magnitude(0, 26));
        for (const T value :
             {sampler.between(0, 1), sampler.between(0, 4), sampler.between(0, range), sampler.near(1),
              sampler.magnitude(), sampler.magnitude(-30, 30), static_cast<T>(quarter_turns * std::numbers::pi / 2)}) {
            arguments.add(sampler.with_any_sign(value));
        }
    }
    return arguments;
}

template <class T>
Arguments<T> binary_arguments() {
    Arguments<T> arguments;
    const std::vector<T> specials = Sampler<T>::special_values();
    for (const T x : specials) {
        for (const T y : specials) arguments.add(x, y);
    }
    Sampler<T> sampler;
    const double range = 1.2 * std::log(std::numeric_limits<T>::max());
    const auto add_signed = [&](T x, T y) {
        const T first = sampler.with_any_sign(x);
        arguments.add(first, sampler.with_any_sign(y));
    };
    for (int count = sample_count(); count > 0; --count) {
        const T any = sampler.magnitude();
        const T small = sampler.between(0, 4);
        add_signed(any, sampler.magnitude());
        add_signed(any, sampler.near(any));
        add_signed(small, sampler.between(0, 4));
        add_signed(small, std::round(sampler.between(0, 40)));
        // Powers across the whole range of results.
        for (const T base : {any, small, sampler.near(1)}) {
            arguments.add(base, sampler.between(-range, range) / std::log(base));
        }
    }
    return arguments;
}

template <class T>
Arguments<T> arguments_for(const MathFunction& function) {
    return function.is_binary() ? binary_arguments<T>() : unary_arguments<T>();
}

template <class T>
void check_same_results(const Kernels& kernels, const MathFunction& function) {
    const Arguments<T> arguments = arguments_for<T>(function);
    const std::vector<T> expected = arguments.results(math_kernels().front(), function.name);
    const std::vector<T> results = arguments.results(kernels, function.name);
    const auto differing = std::ranges::mismatch(results, expected, same_bits).in1;
    const auto index = static_cast<std::size_t>(differing - results.begin());
    CHECK_MESSAGE(index == results.size(),
                  fmt::format("{} differs on {} at {}, {}", function.name, kernels.engine(),
                              arguments.x[index % results.size()], arguments.y[index % results.size()]));
}

}  // namespace

TEST_CASE_TEMPLATE("math functions are as accurate as promised", T, float, double) {
    for (const MathFunction& function : math_functions) {
        const Arguments<T> arguments = arguments_for<T>(function);
        const std::vector<T> results = arguments.results(math_kernels().front(), function.name);
        WorstCase worst;
        for (std::size_t index = 0; index < results.size(); ++index) {
            Precise truth, x(arguments.x[index]), y(arguments.y[index]);
            function.reference(truth.get(), x.get(), y.get(), MPFR_RNDN);
            worst.consider({error_in_ulp(results[index], truth), arguments.x[index], arguments.y[index]});
        }
        CHECK_MESSAGE(worst.error <= function.allowed_error,
                      fmt::format("{} is off by {:.2f} ULP at {}, {}", function.name, worst.error, worst.x, worst.y));
    }
}

TEST_CASE_TEMPLATE("math functions give the same bits on every back end", T, float, double) {
    for (std::size_t index = 1; index < math_kernels().size(); ++index) {
        for (const MathFunction& function : math_functions) check_same_results<T>(math_kernels()[index], function);
    }
}

TEST_CASE("math functions give the same bits in a fast kernel") {
    const Kernels fast(math_source("fast"), jit_engines().front());
    for (const MathFunction& function : math_functions) {
        check_same_results<float>(fast, function);
        check_same_results<double>(fast, function);
    }
}

TEST_CASE_TEMPLATE("whole powers that the type holds are exact", T, float, double) {
    Arguments<T> arguments;
    std::vector<T> expected;
    for (int base = 2; base <= 100; ++base) {
        T power = 1;
        for (int exponent = 0; power < 1 / std::numeric_limits<T>::epsilon();
             ++exponent, power *= static_cast<T>(base)) {
            arguments.add(static_cast<T>(base), static_cast<T>(exponent));
            expected.push_back(power);
        }
    }
    CHECK(arguments.results(math_kernels().front(), "pow") == expected);
}

}  // namespace layc::tests
