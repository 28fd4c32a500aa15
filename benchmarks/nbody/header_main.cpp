// Usage: PROGRAM update|move BODIES REPEATS [RESULT]. Times a kernel of the generated header.
#include <cstdlib>
#include <string_view>

#include "contender.hpp"
#include "nbody.hpp"

int main(int argument_count, char** arguments) {
    const bool moves = std::string_view(arguments[1]) == "move";
    auto rows = contender::read<nbody::Body>(arguments[2]);
    nbody::Bodies initial(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) initial[index] = rows[index];

    nbody::Bodies bodies(rows.size());
    contender::measure(
        std::atoi(arguments[3]), [&] { lay::copy(initial, bodies); },
        [&] { moves ? nbody::move(bodies) : nbody::update(bodies); });

    if (argument_count < 5) return 0;
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = bodies[index];
    contender::write(arguments[4], rows);
}
