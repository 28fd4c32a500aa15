// Draws the three-kaon mass spectrum of an LHCb CSV file, or of simulated events if none is named.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "b2hhh.hpp"

int main(int argc, char** argv) try {
    if (argc > 2) {
        std::fputs("usage: b2hhh [FILE.csv]\n", stderr);
        return 2;
    }
    b2hhh::Events events;
    if (argc == 2) {
        lay::read(argv[1], events);
    } else {
        b2hhh::generate(events, 1'000'000);
    }

    constexpr int low = 5050, high = 5500, width = 15;
    std::vector<std::int64_t> counts((high - low) / width);
    const std::int64_t selected = b2hhh::spectrum(events, counts, low, high);
    std::printf("%" PRId64 " of %zu events selected\n", selected, events.size());

    std::size_t bytes = 0;
    for (const auto block : events.blocks()) bytes += block.size();
    std::printf("%zu bytes of memory\n", bytes);

    const std::int64_t tallest = std::max<std::int64_t>(std::ranges::max(counts), 1);
    int edge = low;
    for (const std::int64_t count : counts) {
        const std::string bar(static_cast<std::size_t>(60 * count / tallest), '#');
        std::printf("%4d MeV %7" PRId64 " %s\n", edge, count, bar.c_str());
        edge += width;
    }
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
