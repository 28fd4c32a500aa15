// The analysis as plain C++ over an array of structs. Usage: PROGRAM EVENTS REPEATS. Prints the bins.
#include <array>
#include <cmath>
#include <string>

#include "contender.hpp"

namespace {

struct Hadron {
    double px, py, pz, prob_k, prob_pi;
    int is_muon;
};

struct Event {
    Hadron h1, h2, h3;
};

constexpr double kaon_mass = 493.677, low = 5050, high = 5500;
constexpr long bins = 500;

double energy(const Hadron& h) { return std::sqrt(h.px * h.px + h.py * h.py + h.pz * h.pz + kaon_mass * kaon_mass); }

void spectrum(std::span<const Event> events, std::array<long, bins>& counts) {
    for (const auto& [h1, h2, h3] : events) {
        if (h1.is_muon != 0 || h2.is_muon != 0 || h3.is_muon != 0) continue;
        if (h1.prob_k < 0.5 || h2.prob_k < 0.5 || h3.prob_k < 0.5) continue;
        if (h1.prob_pi > 0.5 || h2.prob_pi > 0.5 || h3.prob_pi > 0.5) continue;
        const double e = energy(h1) + energy(h2) + energy(h3);
        const double x = h1.px + h2.px + h3.px, y = h1.py + h2.py + h3.py, z = h1.pz + h2.pz + h3.pz;
        const double mass = std::sqrt(e * e - (x * x + y * y + z * z));
        if (mass >= low && mass < high)
            ++counts[std::min(static_cast<long>((mass - low) / (high - low) * bins), bins - 1)];
    }
}

}  // namespace

int main(int, char** argv) {
    const auto file = contender::read<Event>(argv[1]);
    const std::span events(contender::allocate<Event>(file.size()), file.size());
    std::ranges::copy(file, events.begin());
    std::array<long, bins> counts{};
    const auto restore = [&] {
        counts = {};
        contender::flush_caches();
    };
    contender::measure(std::stoi(argv[2]), restore, [&] { spectrum(events, counts); });
    for (const long count : counts) std::printf("%ld\n", count);
}
