// Times examples/tracks with the layouts that the compiler chooses for a GPU, beside all `aos` and all `soa`.
// The argument, if any, is the number of tracks.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "aos.cuh"
#include "chosen.cuh"
#include "soa.cuh"
#include "timing.hpp"

namespace {

using Transport = std::int64_t (*)(std::int64_t tracks);

/// Whether all three deposit the same energy.
bool compare(const char* name, const char* layout, std::int64_t tracks, const Transport (&ways)[3]) {
    double seconds[3] = {};
    std::int64_t deposits[3] = {};
    for (int way = 0; way < 3; ++way) seconds[way] = best_of_rounds([&] { deposits[way] = ways[way](tracks); });
    std::printf("tracks, %-6s %9.3f ms   aos %9.3f ms   soa %9.3f ms   %5.2fx the better, as %s\n", name,
                1e3 * seconds[0], 1e3 * seconds[1], 1e3 * seconds[2], std::min(seconds[1], seconds[2]) / seconds[0],
                layout);
    return deposits[0] == deposits[1] && deposits[0] == deposits[2];
}

}  // namespace

int main(int count, char** words) try {
    const std::int64_t tracks = count > 1 ? std::atoll(words[1]) : 1'000'000;
    if (compare("sparse", chosen::cuda::Pool::layout(), tracks,
                {chosen::cuda::sparse, aos::cuda::sparse, soa::cuda::sparse}) &&
        compare("dense", chosen::cuda::Queue::layout(), tracks,
                {chosen::cuda::dense, aos::cuda::dense, soa::cuda::dense})) {
        return 0;
    }
    std::fputs("error: the layouts give different results\n", stderr);
    return 1;
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
