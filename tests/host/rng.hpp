#pragma once

#include <cstdint>

namespace host {

/// Trivially copyable, but with no default constructor and more alignment than any scalar.
class alignas(16) Rng {
public:
    explicit Rng(std::uint64_t seed) : state_(seed) {}
    std::uint64_t next() { return state_ += ++calls_; }

private:
    std::uint64_t state_;
    std::uint64_t calls_ = 0;
};

}  // namespace host
