// Usage: PROGRAM BODIES REPEATS [RESULT]. Times a peer's kernel.
#include <cstdlib>

#include "contender.hpp"
#include "nbody/peer.hpp"

int main(int argument_count, char** arguments) {
    constexpr std::size_t fields = 7;
    auto rows = contender::read<float>(arguments[1]);
    const std::size_t count = rows.size() / fields;

    // Peers get what Lay's arrays have: huge pages, and columns that start in different cache sets.
    const std::size_t stride = count + 144;
    std::vector<float> initial(fields * stride);
    auto* columns = contender::allocate<float>(initial.size());
    const auto place = [&](std::size_t index) { return index % fields * stride + index / fields; };
    for (std::size_t index = 0; index < rows.size(); ++index) initial[place(index)] = rows[index];

    const auto column = [&](std::size_t field) { return columns + field * stride; };
    contender::measure(
        std::atoi(arguments[2]), [&] { std::ranges::copy(initial, columns); },
        [&] {
            kernel(column(0), column(1), column(2), column(3), column(4), column(5), column(6),
                   static_cast<int>(count));
        });

    if (argument_count < 4) return 0;
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = columns[place(index)];
    contender::write(arguments[3], rows);
}
