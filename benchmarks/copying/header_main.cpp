// Usage: PROGRAM BODIES TIMES REPEATS [RESULT]. Times lay::copy.
#include <cstdlib>

#include "contender.hpp"
#include "convert.hpp"

int main(int argument_count, char** arguments) {
    auto rows = contender::read<convert::Body>(arguments[1]);
    convert::From from(rows.size());
    convert::To to(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) from[index] = rows[index];

    const int times = std::atoi(arguments[2]);
    contender::measure(
        std::atoi(arguments[3]), [] {},
        [&] {
            for (int round = 0; round < times; ++round) lay::copy(from, to);
        });

    if (argument_count < 5) return 0;
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = to[index];
    contender::write(arguments[4], rows);
}
