// Takes the arguments of plain.cpp, and prints the same.
#include <string>

#include "b2hhh.hpp"
#include "contender.hpp"

int main(int, char** argv) {
    const std::span<const b2hhh::Event> plain = contender::read<b2hhh::Event>(argv[1]);
    b2hhh::Events events(plain.size());
    lay::copy(plain, events);
    std::vector<std::int64_t> counts;
    const auto restore = [&] {
        counts.assign(500, 0);
        contender::flush_caches();
    };
    contender::measure(std::stoi(argv[2]), restore, [&] { b2hhh::spectrum(events, counts); });
    for (const long count : counts) std::printf("%ld\n", count);
}
