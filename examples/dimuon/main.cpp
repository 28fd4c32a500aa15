// Draws the dimuon mass spectrum of a CMS CSV file, or of simulated events if none is named.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "dimuon.hpp"

int main(int argc, char** argv) try {
    if (argc > 2) {
        std::fputs("usage: dimuon [FILE.csv]\n", stderr);
        return 2;
    }
    dimuon::Events events;
    if (argc == 2) {
        lay::read(argv[1], events);
    } else {
        dimuon::generate(events, 100'000);
    }

    constexpr int low = 60, high = 120, width = 2;
    std::vector<std::int64_t> counts((high - low) / width);
    const std::int64_t selected = dimuon::spectrum(events, counts, low, high);
    std::printf("%" PRId64 " of %zu events selected\n", selected, events.size());

    const std::int64_t tallest = std::max<std::int64_t>(std::ranges::max(counts), 1);
    int edge = low;
    for (const std::int64_t count : counts) {
        const std::string bar(static_cast<std::size_t>(60 * count / tallest), '#');
        std::printf("%3d GeV %7" PRId64 " %s\n", edge, count, bar.c_str());
        edge += width;
    }
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
