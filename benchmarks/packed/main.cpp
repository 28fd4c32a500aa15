// Usage: PROGRAM COUNT REPEATS. Prints the sum.
#include <string>

#include "contender.hpp"
#include "sum.hpp"

int main(int, char** argv) {
    sum::Values values(std::stoll(argv[1]));
    sum::fill(values);
    double total = 0;
    contender::measure(std::stoi(argv[2]), [] {}, [&] { total = static_cast<double>(sum::total(values)); });
    std::printf("%.17g\n", total);
}
