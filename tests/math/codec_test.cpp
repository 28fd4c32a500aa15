// Small floats as storage, against MPFR's own rounding to their formats.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/math/accuracy.hpp"
#include "tests/math/kernels.hpp"
#include "tests/math/samples.hpp"

namespace layc::tests {
namespace {

struct SmallFloat {
    int exponent_bits;
    int mantissa_bits;

    int bits() const { return 1 + exponent_bits + mantissa_bits; }
    int bias() const { return (1 << (exponent_bits - 1)) - 1; }
    std::string name(const std::string& type) const {
        return fmt::format("{}_{}_{}", type, exponent_bits, mantissa_bits);
    }

    /// By IEEE 754's definition. With `is_finite` the highest exponent is like any other.
    double value_of(std::uint64_t code, bool is_finite = false) const {
        const std::uint64_t mantissa = code & ir::low_bits(mantissa_bits);
        const auto exponent = static_cast<int>(code >> mantissa_bits & ir::low_bits(exponent_bits));
        const std::uint64_t significand = exponent == 0 ? mantissa : mantissa | std::uint64_t{1} << mantissa_bits;
        double size = std::ldexp(static_cast<double>(significand), std::max(exponent, 1) - bias() - mantissa_bits);
        if (exponent == 2 * bias() + 1 && !is_finite) size = mantissa == 0 ? HUGE_VAL : std::nan("");
        return (code >> (bits() - 1) & 1) != 0 ? -size : size;
    }

    double rounded(double value) const {
        const mpfr_exp_t range[] = {mpfr_get_emin(), mpfr_get_emax()};
        mpfr_set_emin(2 - bias() - mantissa_bits);
        mpfr_set_emax(bias() + 1);
        mpfr_t small;
        mpfr_init2(small, mantissa_bits + 1);
        mpfr_subnormalize(small, mpfr_set_d(small, value, MPFR_RNDN), MPFR_RNDN);
        mpfr_set_emin(range[0]);
        mpfr_set_emax(range[1]);
        const double result = mpfr_get_d(small, MPFR_RNDN);
        mpfr_clear(small);
        return result;
    }
};

/// The first two are f16 and bf16.
constexpr SmallFloat small_floats[] = {{5, 10}, {8, 7},  {2, 13}, {11, 4}, {4, 3},   {2, 1},  {6, 16},
                                       {8, 23}, {7, 23}, {8, 24}, {9, 22}, {10, 52}, {11, 41}};

std::string codec_source() {
    std::string source;
    for (const SmallFloat format : small_floats) {
        for (const char* type : {"f32", "f64"}) {
            source += fmt::format(R"(
                array S_{0}: {1}[];
                layout S_{0} = soa as float({2}, {3});
                kernel through_{0}(x: {1}[], y: mut {1}[]) {{
                    var stored = S_{0}(len(x));
                    copy(x, stored);
                    copy(stored, y);
                }})",
                                  format.name(type), type, format.exponent_bits, format.mantissa_bits);
            if (format.bits() != 16) continue;
            source += fmt::format(R"(
                kernel decode_{0}(x: S_{0}, y: mut {1}[]) {{ copy(x, y); }}
                kernel encode_{0}(x: {1}[], y: mut S_{0}) {{ copy(x, y); }})",
                                  format.name(type), type);
        }
    }
    return source;
}

/// Every code of up to 16 bits, and a seeded choice of wider ones.
std::vector<std::uint64_t> codes_to_try(SmallFloat format, int step) {
    std::vector<std::uint64_t> codes;
    std::mt19937_64 random(format.bits());
    const int count = format.bits() <= 16 ? 1 << format.bits() : 4 * sample_count();
    for (int index = 0; index < count; index += step)
        codes.push_back(format.bits() <= 16 ? index : random() & ir::low_bits(format.bits()));
    const std::uint64_t first_normal = std::uint64_t{1} << format.mantissa_bits;
    const std::uint64_t infinity = ir::low_bits(format.exponent_bits) << format.mantissa_bits;
    codes.insert(codes.end(), {0, 1, first_normal - 1, first_normal, infinity - 1, infinity, infinity + 1});
    return codes;
}

/// Each code's value, and the tie with the next code, with the numbers just beside that.
template <class T>
std::vector<T> values_to_try(SmallFloat format, const std::vector<std::uint64_t>& codes) {
    std::vector<T> values = Sampler<T>::special_values();
    const T infinity = std::numeric_limits<T>::infinity();
    for (const std::uint64_t code : codes) {
        const double value = format.value_of(code);
        const auto tie = static_cast<T>(value + (format.value_of(code + 1, true) - value) / 2);
        values.insert(values.end(),
                      {static_cast<T>(value), tie, std::nextafter(tie, infinity), std::nextafter(tie, -infinity)});
    }
    return values;
}

template <class T>
void check_codec(const Kernels& kernels, SmallFloat format, int step) {
    const std::string name = format.name(type_name<T>);
    INFO(name, " in ", kernels.engine());
    const auto require_same = [](auto input, double actual, double expected) {
        if (!same_bits(actual, expected)) FAIL(fmt::format("{} gives {:a}, not {:a}", input, actual, expected));
    };
    const std::vector<std::uint64_t> codes = codes_to_try(format, step);
    const std::vector<T> values = values_to_try<T>(format, codes);
    const std::vector<T> loaded = kernels.map<T>("through_" + name, values);
    const std::vector<std::uint16_t> halves(codes.begin(), codes.end());
    const bool is_half = format.bits() == 16;
    const auto encoded = is_half ? kernels.map<std::uint16_t>("encode_" + name, values) : halves;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double expected = format.rounded(values[index]);
        require_same(values[index], loaded[index], static_cast<T>(expected));
        if (is_half) require_same(values[index], format.value_of(encoded[index]), expected);
    }
    if (!is_half) return;
    const std::vector<T> decoded = kernels.map<T>("decode_" + name, halves);
    for (std::size_t index = 0; index < halves.size(); ++index)
        require_same(halves[index], decoded[index], static_cast<T>(format.value_of(halves[index])));
}

TEST_CASE("small floats round once, to even, and decode exactly") {
    const std::string source = codec_source();
    for (const Engine& engine : all_engines()) {
        const Kernels kernels(source, engine);
        const int step = engine.backend == driver::Backend::Interpreter ? 61 : 1;
        for (const SmallFloat format : small_floats) {
            check_codec<float>(kernels, format, step);
            check_codec<double>(kernels, format, step);
        }
    }
}

}  // namespace
}  // namespace layc::tests
