#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace layc::differential {

/// Choices that depend on the seed alone, whatever the standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    int below(std::size_t count) { return static_cast<int>(engine_() % count); }
    int between(int low, int high) { return low + below(high - low + 1); }
    bool percent(int chance) { return below(100) < chance; }

    template <class Item>
    const Item& pick(const std::vector<Item>& items) {
        return items[below(items.size())];
    }
    template <class Item>
    Item pick(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

private:
    std::mt19937_64 engine_;
};

/// Unlike `+`, braces are evaluated in order, so a seed gives the same text under every compiler.
inline std::string text(std::initializer_list<std::string> pieces) {
    std::string whole;
    for (const std::string& piece : pieces) whole += piece;
    return whole;
}

inline std::string joined(const std::vector<std::string>& pieces, const std::string& separator = ", ") {
    std::string whole;
    for (const std::string& piece : pieces) whole += (whole.empty() ? "" : separator) + piece;
    return whole;
}

}  // namespace layc::differential
