// Measures errors against MPFR.
#pragma once

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace layc::tests {

/// A number with far more bits than any result under test.
class Precise {
public:
    explicit Precise(double value = 0) {
        mpfr_init2(value_, 96);
        mpfr_set_d(value_, value, MPFR_RNDN);
    }
    Precise(const Precise&) = delete;
    Precise& operator=(const Precise&) = delete;
    ~Precise() { mpfr_clear(value_); }

    mpfr_ptr get() { return value_; }

private:
    mpfr_t value_;
};

/// Any two NaNs count as the same, and the two zeros do not.
inline bool same_bits(double a, double b) {
    return (std::isnan(a) && std::isnan(b)) || std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

/// In units of the true value's last place. It is infinite for a wrong sign, and for a miss of a NaN, an infinity or
/// an exact zero.
template <class T>
double error_in_ulp(T result, Precise& truth) {
    using Limits = std::numeric_limits<T>;
    const T nearest = static_cast<T>(mpfr_get_d(truth.get(), MPFR_RNDN));
    if (!std::isfinite(nearest) || !std::isfinite(result) || mpfr_zero_p(truth.get()) != 0 ||
        std::signbit(result) != std::signbit(nearest)) {
        return same_bits(result, nearest) ? 0 : Limits::infinity();
    }
    const long last_place = std::max<long>(mpfr_get_exp(truth.get()), Limits::min_exponent) - Limits::digits;
    Precise error;
    mpfr_sub_d(error.get(), truth.get(), result, MPFR_RNDN);
    mpfr_mul_2si(error.get(), error.get(), -last_place, MPFR_RNDN);
    return std::abs(mpfr_get_d(error.get(), MPFR_RNDN));
}

/// The largest of many errors, and the arguments that gave it.
struct WorstCase {
    double error = 0;
    double x = 0;
    double y = 0;

    void consider(const WorstCase& other) {
        if (other.error > error) *this = other;
    }
};

}  // namespace layc::tests
