// Usage: PROGRAM EXTENT WAY CALLS. Prints the sum.
#include <cstdio>
#include <string>

#include "walks.hpp"

int main(int, char** argv) {
    const walks::Matrix matrix(std::stoll(argv[1]), std::stoll(argv[1]));
    double total = 0;
    for (int call = 0; call < std::stoi(argv[3]); ++call)
        total += walks::walk(matrix, static_cast<walks::Way>(std::stoi(argv[2])));
    std::printf("%g\n", total);
}
