#include "tests/simd/compiled.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstring>

#ifndef __aarch64__
#include <lay/simd/x86.hpp>
#endif

namespace layc::samples {
namespace {

using ir::Bits;
using ir::Scalar;

Bits awkward_integer(Random& random, int width) {
    Bits value = Bits{1} << random() % width;
    switch (random() % 5) {
        case 0: return random();
        case 1: return random() >> random() % 64;
        // Halfway between two f32 or two f64, where rounding twice shows.
        case 2: value |= value >> (random() % 2 == 0 ? 24 : 53) | value >> (random() % 2 == 0 ? 23 : 0); break;
        default: break;
    }
    value += random() % 3 - 1;
    return random() % 2 == 0 ? value : -value;
}

}  // namespace

void for_each_target(const std::function<void(ir::Target, const lay::EntryFunction*)>& test) {
    const auto run = [&](ir::Target target, bool is_supported, const lay::EntryFunction* (*functions)()) {
        const std::string name(name_of(target));
        if (!is_supported) {
            MESSAGE("skipped: this processor has no ", name);
            return;
        }
        CAPTURE(name);
        test(target, functions());
    };
    run(ir::Target::Scalar, true, scalar_functions);
#ifdef __aarch64__
    run(ir::Target::Neon, true, neon_functions);
#else
    run(ir::Target::Avx2, lay::simd::avx2::is_supported(), avx2_functions);
    run(ir::Target::Avx512, lay::simd::avx512::is_supported(), avx512_functions);
#endif
}

Bits awkward_value(Random& random, Scalar scalar) {
    if (scalar == Scalar::Bool) return random() % 2;
    if (!is_float(scalar)) return wrap(scalar, awkward_integer(random, bit_size(scalar)));
    const double sign = random() % 2 == 0 ? 1 : -1;
    const Bits infinity = highest(scalar);
    const Bits specials[] = {0, 1, 3, infinity, infinity - 1, infinity - 2, float_bits(scalar, std::nan(""))};
    switch (random() % 5) {
        case 0: return float_bits(scalar, float_value(scalar, wrap(scalar, random())));
        case 1: return float_bits(scalar, sign * float_value(scalar, specials[random() % std::size(specials)]));
        case 2: return float_bits(scalar, sign * static_cast<double>(random() % 16) / 4);
        case 3:
            return float_bits(scalar, sign * std::ldexp(1.0, static_cast<int>(random() % 68) - 2)) + random() % 3 - 1;
        default:
            return float_bits(scalar,
                              sign * std::ldexp(static_cast<double>(random()), -static_cast<int>(random() % 68)));
    }
}

Bits get_lane(const Register& from, Scalar scalar, int lane) {
    Bits bits = 0;
    std::memcpy(&bits, from.data() + lane * byte_size(scalar), byte_size(scalar));
    return wrap(scalar, bits);
}

void set_lane(Register& into, Scalar scalar, int lane, Bits bits) {
    std::memcpy(into.data() + lane * byte_size(scalar), &bits, byte_size(scalar));
}

}  // namespace layc::samples
