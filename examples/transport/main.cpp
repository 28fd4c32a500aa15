// Transports the same showers both ways. The host sums each plate's hits, and follows the tracks that leak out.
#include <cinttypes>
#include <cstdio>
#include <string>

#include "transport.hpp"

namespace {

constexpr int showers = 200;
constexpr int plates = 12;
/// Of a counter behind the stack.
constexpr double efficiency = 0.9;
constexpr std::int64_t energy_per_mark = 1'000'000;

std::int64_t energy_in(transport::Stack::const_reference plate) {
    std::int64_t energy = 0;
    for (const auto hit : plate.hits) energy += hit.energy;
    return energy;
}

template <class Kernel>
transport::Stack run(const char* name, Kernel kernel, const transport::Tracks& primaries) {
    transport::Stack stack(plates);
    transport::Tracks leaked;
    const std::int64_t rounds = kernel(primaries, stack, leaked);

    std::int64_t escaped = 0;
    int counted = 0;
    for (const auto track : leaked) {
        escaped += track.energy;
        if (track.depth > 0 && track.rng.uniform_for(track.id) < efficiency) ++counted;
    }
    std::printf("%s: %" PRId64 " rounds, %" PRId64 " keV deposited, %" PRId64 " keV leaked, %d of %zu tracks counted\n",
                name, rounds, transport::deposit(stack), escaped, counted, leaked.size());
    return stack;
}

}  // namespace

int main() try {
    transport::Tracks primaries;
    for (int shower = 0; shower < showers; ++shower) {
        const auto number = static_cast<std::uint32_t>(shower);
        primaries.push_back({.shower = shower, .id = number, .rng = host::Rng(number)});
    }
    run("sparse", transport::sparse, primaries);
    const transport::Stack stack = run("dense", transport::dense, primaries);

    for (int index = 0; index < plates; ++index) {
        const std::string bar(static_cast<std::size_t>(energy_in(stack[index]) / energy_per_mark), '#');
        std::printf("plate %2d %6zu hits %s\n", index, stack[index].hits.size(), bar.c_str());
    }
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
