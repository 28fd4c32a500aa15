#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <random>

#include "tests/math/kernels.hpp"

namespace layc::tests {
namespace {

using Words = std::array<std::uint32_t, 4>;

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

Words philox(std::uint64_t seed, std::uint64_t i, std::uint64_t j) {
    Words words{low_word(i), high_word(i), low_word(j), high_word(j)};
    for (std::uint32_t round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
        const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
        words = {high_word(second) ^ words[1] ^ (low_word(seed) + round * 0x9e3779b9), low_word(second),
                 high_word(first) ^ words[3] ^ (high_word(seed) + round * 0xbb67ae85), low_word(first)};
    }
    return words;
}

}  // namespace

TEST_CASE("the reference generator gives Random123's known answers") {
    CHECK(philox(0, 0, 0) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(philox(~0ULL, ~0ULL, ~0ULL) == Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    CHECK(philox(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e) ==
          Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("random is the top 53 bits of Philox4x32-10 on every back end") {
    std::vector<std::uint64_t> seeds{0, ~0ULL};
    std::vector<std::uint64_t> firsts = seeds;
    std::vector<std::uint64_t> seconds = seeds;
    std::mt19937_64 random(2);
    for (int count = 0; count < 1000; ++count) {
        for (auto* arguments : {&seeds, &firsts, &seconds}) arguments->push_back(random() >> count % 64);
    }
    std::vector<double> expected;
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        const Words words = philox(seeds[index], firsts[index], seconds[index]);
        expected.push_back(static_cast<double>((std::uint64_t{words[1]} << 32 | words[0]) >> 11) * 0x1p-53);
    }
    const std::string source = R"(
        kernel draw(seeds: u64[], firsts: i64[], seconds: i64[], out: mut f64[]) {
            parallel for [i] in out { out[i] = random(seeds[i], firsts[i], seconds[i]); }
        })";
    for (const Engine engine : all_engines()) {
        CHECK_MESSAGE(Kernels(source, engine).map<double>("draw", seeds, firsts, seconds) == expected, engine.name());
    }
}

}  // namespace layc::tests
