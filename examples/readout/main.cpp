// Runs a kernel on big-endian bytes without copying them. They could as well be a mapped file.
#include <cstdio>

#include "readout.hpp"

int main() try {
    alignas(readout::Word) const unsigned char packet[] = {
        0, 0, 0x01, 0x2c, 0, 7,  0x00, 0x64,  // time 300, channel 7, charge 100
        0, 1, 0x00, 0x00, 1, 2,  0xc3, 0x50,  // time 65,536, channel 258, charge 50,000
        0, 2, 0x00, 0x00, 0, 11, 0x00, 0x09,  // time 131,072, which is too late
    };
    const auto words = lay::View<const readout::Words>::of_buffer(packet, sizeof packet / sizeof(readout::Word));

    readout::Hits hits;
    readout::calibrate(words, hits);
    for (const readout::Hit hit : hits) std::printf("channel %d: %.3g GeV\n", hit.channel, double{hit.energy});
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
