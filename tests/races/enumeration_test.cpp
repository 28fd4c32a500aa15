// Seeded random loops with small constant bounds, judged by the checker and by trying every iteration.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "tests/races/checking.hpp"

namespace {

/// An i64 that depends on the parallel loop's `i` and the inner loop's `j`.
struct Expression {
    std::string text;
    std::function<std::int64_t(std::int64_t i, std::int64_t j)> value;
};

struct Operator {
    const char* format;
    std::int64_t (*apply)(std::int64_t x, std::int64_t y, std::int64_t constant);
};

// {0} and {1} are expressions, and {2} is a positive constant.
const std::vector<Operator> operators{
    {"({0} + {1})", [](auto x, auto y, auto) { return x + y; }},
    {"({0} * {1})", [](auto x, auto y, auto) { return x * y; }},
    {"({0} / {2})", [](auto x, auto, auto c) { return x / c; }},
    {"({0} % {2})", [](auto x, auto, auto c) { return x % c; }},
    {"({0} / (abs({1}) + 1))", [](auto x, auto y, auto) { return x / (std::abs(y) + 1); }},
    {"({0} % (abs({1}) + 1))", [](auto x, auto y, auto) { return x % (std::abs(y) + 1); }},
    {"({0} >> 1)", [](auto x, auto, auto) { return x >> 1; }},
    {"({0} & {2})", [](auto x, auto, auto c) { return x & c; }},
    {"({0} | {2})", [](auto x, auto, auto c) { return x | c; }},
    {"({0} ^ {2})", [](auto x, auto, auto c) { return x ^ c; }},
    {"min({0}, {1})", [](auto x, auto y, auto) { return std::min(x, y); }},
    {"max({0}, {1})", [](auto x, auto y, auto) { return std::max(x, y); }},
    {"({0} < {2} ? {0} : {1})", [](auto x, auto y, auto c) { return x < c ? x : y; }},
    {"i64(u8({0} * 64))", [](auto x, auto, auto) -> std::int64_t { return static_cast<std::uint8_t>(x * 64); }},
};

class Loop {
public:
    Loop(int seed, bool is_affine)
        : random_(seed),
          is_affine_(is_affine),
          begin_(between(-3, 3)),
          end_(begin_ + between(2, 6)),
          step_(between(1, 2)),
          inner_end_(between(1, 3)),
          write_(index()),
          read_(between(0, 3) == 0 ? write_ : index()),
          guard_(is_affine || between(0, 1) == 0 ? linear(0) : index()) {}

    std::string text() const {
        return fmt::format(
            "parallel for i in {}..{} step {} {{ for j in 0..{} {{ if {} >= 0 {{ a[{} + {}] = a[{} + {}] * 3; }} }} }}",
            begin_, end_, step_, inner_end_, guard_.text, write_.text, margin, read_.text, margin);
    }

    bool races() const {
        std::map<std::int64_t, std::set<std::int64_t>> visitors;
        std::set<std::int64_t> written;
        for (std::int64_t i = begin_; i < end_; i += step_) {
            for (std::int64_t j = 0; j < inner_end_; ++j) {
                if (guard_.value(i, j) < 0) continue;
                written.insert(write_.value(i, j));
                visitors[write_.value(i, j)].insert(i);
                visitors[read_.value(i, j)].insert(i);
            }
        }
        return std::ranges::any_of(written, [&](std::int64_t place) { return visitors[place].size() > 1; });
    }

private:
    /// Keeps every index above zero.
    static constexpr int margin = 10'000;

    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(random_() % (high - low + 1));
    }

    Expression linear(std::int64_t largest) {
        const std::int64_t a = between(-largest, largest);
        const std::int64_t b = between(-largest / 2, largest / 2);
        const std::int64_t c = between(-largest, largest);
        return {fmt::format("({} * i + {} * j + {})", a, b, c), [=](auto i, auto j) { return a * i + b * j + c; }};
    }

    Expression index() {
        Expression x = linear(5);
        if (is_affine_) return x;
        const Expression y = linear(3);
        const std::int64_t constant = between(1, 7);
        const Operator chosen = operators[random_() % operators.size()];
        return {fmt::format(fmt::runtime(chosen.format), x.text, y.text, constant),
                [=](auto i, auto j) { return chosen.apply(x.value(i, j), y.value(i, j), constant); }};
    }

    std::mt19937 random_;
    bool is_affine_;
    std::int64_t begin_;
    std::int64_t end_;
    std::int64_t step_;
    std::int64_t inner_end_;
    Expression write_;
    Expression read_;
    Expression guard_;
};

TEST_CASE("a loop that races is refused, and an affine one that does not is accepted") {
    constexpr int seeds = 300;
    int accepted = 0;
    for (int seed = 0; seed < seeds; ++seed) {
        const bool is_affine = seed % 3 == 0;
        const Loop loop(seed, is_affine);
        const std::string diagnostics = layc::tests::diagnostics_for(loop.text());
        INFO(loop.text(), "\n", diagnostics);
        if (loop.races()) CHECK(diagnostics.find("data race") != std::string::npos);
        if (!loop.races() && is_affine) CHECK(diagnostics.empty());
        accepted += diagnostics.empty() ? 1 : 0;
    }
    CHECK(accepted > seeds / 5);
}

}  // namespace
