// Usage: PROGRAM BODIES TIMES REPEATS. Times memcpy on the same bytes.
#include <cstdlib>
#include <cstring>

#include "contender.hpp"

int main(int /*argument_count*/, char** arguments) {
    const auto bytes = contender::read<char>(arguments[1]);
    char* const from = contender::allocate<char>(bytes.size());
    char* const to = contender::allocate<char>(bytes.size());
    std::ranges::copy(bytes, from);

    const int times = std::atoi(arguments[2]);
    // The compiler would merge the calls if it could see what they are.
    void* (*volatile const copy)(void*, const void*, std::size_t) = std::memcpy;
    contender::measure(
        std::atoi(arguments[3]), [] {},
        [&] {
            for (int round = 0; round < times; ++round) copy(to, from, bytes.size());
        });
    return std::ranges::equal(bytes, std::span(to, bytes.size())) ? 0 : 1;
}
