#pragma once

#include <array>
#include <cstdint>
#include <random>

namespace host {

/// Stands for the generator of a larger simulation, whose state must follow each track.
class Rng {
public:
    explicit Rng(std::uint32_t seed) { std::seed_seq{seed}.generate(state_.begin(), state_.end()); }

    /// In [0, 1). It depends only on the state and the track, and not on the order in which tracks come back.
    double uniform_for(std::uint64_t track) const {
        std::seed_seq seeds(state_.begin(), state_.end());
        std::mt19937_64 engine(seeds);
        engine.seed(engine() ^ track);
        return static_cast<double>(engine() >> 11) * 0x1p-53;
    }

private:
    alignas(8) std::array<std::uint32_t, 8> state_;
};

}  // namespace host
