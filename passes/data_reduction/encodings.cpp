#include "passes/data_reduction/encodings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/prices.hpp"
#include "ir/storage_limits.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr int most_exponent_bits = 11;
constexpr int most_mantissa_bits = 52;
/// The stores that are taken to come with each load, where the program cannot be asked.
constexpr double stores_per_load = 0.25;

int fewest_bits(const Leaf& leaf) {
    return leaf.limits ? std::max(1, static_cast<int>(std::bit_width(leaf.limits->high - leaf.limits->low))) : 1;
}

/// Without an offset if the values fit as they are, which saves an addition.
Encoding integer_encoding(const Leaf& leaf, int bits) {
    if (bits >= bit_size(leaf.scalar)) return {};
    if (!leaf.limits) return Encoding::integer(bits, false);
    for (const bool has_sign : {false, true}) {
        if ((bits > 1 || !has_sign) && !storage_limits(leaf, Encoding::integer(bits, has_sign)))
            return Encoding::integer(bits, has_sign);
    }
    return Encoding::integer(bits, false, leaf.limits->low);
}

std::vector<Encoding> integer_encodings(const Leaf& leaf) {
    const int rounded = static_cast<int>(std::bit_ceil(static_cast<unsigned>(fewest_bits(leaf))));
    std::vector<Encoding> encodings;
    // Vectors have no gathers or masked stores of bytes, so the widths between may beat both ends.
    for (const int bits : {std::max(rounded, 8), rounded, std::max(rounded, 32), bit_size(leaf.scalar)}) {
        const Encoding encoding = integer_encoding(leaf, bits);
        if (std::ranges::count(encodings, encoding) == 0) encodings.push_back(encoding);
    }
    return encodings;
}

/// The plain one, the hardware types that keep the tolerance, and the shortest of each other form that does.
std::vector<Encoding> tolerated_encodings(const Leaf& leaf) {
    std::vector<Encoding> encodings{Encoding{}};
    const auto add = [&](const Encoding& encoding) {
        const bool is_allowed = encoding.bits < bit_size(leaf.scalar) && keeps_tolerance(leaf, encoding);
        if (is_allowed) encodings.push_back(encoding);
        return is_allowed;
    };
    for (const Encoding& encoding : {Encoding::floating(8, 23), Encoding::floating(5, 10), Encoding::floating(8, 7)})
        add(encoding);
    for (int exponent = 2; exponent <= most_exponent_bits; ++exponent) {
        int mantissa = 1;
        while (mantissa <= most_mantissa_bits && !add(Encoding::floating(exponent, mantissa))) ++mantissa;
    }
    if (!leaf.limits) return encodings;
    const double low = float_value(leaf.scalar, leaf.limits->low);
    const double high = float_value(leaf.scalar, leaf.limits->high);
    int bits = low < high && std::isfinite(std::ldexp(high - low, most_mantissa_bits)) ? 1 : most_mantissa_bits + 1;
    while (bits <= most_mantissa_bits && !add(Encoding::fixed(low, high, bits))) ++bits;
    return encodings;
}

Encoding lossy_encoding(const Leaf& leaf, bool optimizes_size) {
    const Machine typical{Target::Avx2};
    const analysis::AccessPrices prices = analysis::access_prices(typical);
    const double byte_price = analysis::memory_prices(typical, std::nullopt).streamed_byte;
    const double instruction_price = prices.instruction * byte_size(leaf.scalar) / (4 * prices.lanes);
    const auto price = [&](const Encoding& encoding) {
        const int bits = encoding.bits_for(leaf.scalar);
        if (optimizes_size) return static_cast<double>(bits);
        // Odd widths would also bar rows, and make stores at scattered places atomic.
        if (bits != bit_size(integer_of(bits, false))) return HUGE_VAL;
        return byte_price * bits / 8 +
               instruction_price * (analysis::coding_instructions(leaf, encoding, false) +
                                    stores_per_load * analysis::coding_instructions(leaf, encoding, true));
    };
    return std::ranges::min(tolerated_encodings(leaf), {}, price);
}

}  // namespace

bool is_reducible(const Leaf& leaf) { return leaf.scalar == Scalar::Bool || leaf.limits || leaf.tolerance; }

std::vector<Encoding> encodings_for(const Leaf& leaf, bool optimizes_size) {
    if (leaf.tolerance) return {lossy_encoding(leaf, optimizes_size)};
    if (!is_reducible(leaf) || is_float(leaf.scalar)) return {Encoding{}};
    return optimizes_size ? std::vector{integer_encoding(leaf, fewest_bits(leaf))} : integer_encodings(leaf);
}

std::string licence_of(const Leaf& leaf) {
    if (leaf.tolerance) {
        return fmt::format("`within {}{}` allows the rounding", leaf.tolerance->error,
                           leaf.tolerance->is_absolute ? " absolute" : "");
    }
    if (!leaf.limits) return "a bool has two values";
    if (leaf.named_type) return fmt::format("the enum has {} values", leaf.limits->high + 1);
    return fmt::format("that holds all of {}..={}", to_string(leaf.scalar, leaf.limits->low),
                       to_string(leaf.scalar, leaf.limits->high));
}

}  // namespace layc::passes
