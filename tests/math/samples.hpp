// Seeded arguments for the math functions.
#pragma once

#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace layc::tests {

/// How many arguments are drawn from each range. LAY_MATH_SAMPLES asks for a longer search.
inline int sample_count() {
    const char* requested = std::getenv("LAY_MATH_SAMPLES");
    return requested != nullptr ? std::atoi(requested) : 2000;
}

template <class T>
class Sampler {
public:
    using Limits = std::numeric_limits<T>;

    T between(double low, double high) { return static_cast<T>(std::uniform_real_distribution(low, high)(random_)); }
    T with_any_sign(T value) { return random_() % 2 == 0 ? value : -value; }

    /// Positive, with every binade from 2^low to below 2^high as likely as any other.
    T magnitude(int low = Limits::min_exponent - Limits::digits, int high = Limits::max_exponent) {
        const T significand = between(1, 2 - Limits::epsilon());
        return std::ldexp(significand, std::uniform_int_distribution(low, high - 1)(random_));
    }

    /// At any distance from the centre, from half of it down to its last place.
    T near(double centre) { return static_cast<T>(centre * (1.0 + with_any_sign(magnitude(-Limits::digits, -1)))); }

    /// Ends of the type, and of the functions' domains and ranges, with their neighbours and in both signs.
    static std::vector<T> special_values() {
        const double overflow = std::log(static_cast<double>(Limits::max()));
        const double underflow = std::log(static_cast<double>(Limits::denorm_min()));
        const double last_odd = std::ldexp(1.0, Limits::digits) - 1;
        std::vector<T> values{Limits::quiet_NaN()};
        for (const double each : std::initializer_list<double>{
                 0, Limits::min(), Limits::max(), 0.5, 0.625, 1, 2, 3, 10, std::numbers::pi / 2, std::numbers::pi,
                 overflow, overflow + std::numbers::ln2, underflow, last_odd, 1600000}) {
            const auto value = static_cast<T>(each);
            for (const T close : {std::nextafter(value, T{0}), value, std::nextafter(value, Limits::infinity())}) {
                values.insert(values.end(), {close, -close});
            }
        }
        return values;
    }

private:
    std::mt19937_64 random_{2};
};

}  // namespace layc::tests
