// Stands in for libFuzzer. A seed that is no longer valid would leave most of its target unexplored.
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/fuzz/harness.hpp"

int main(int count, char** paths) {
    int refused = 0;
    for (int index = 1; index < count; ++index) {
        std::ostringstream input;
        input << std::ifstream(paths[index], std::ios::binary).rdbuf();
        if (layc::fuzz::accepts(input.str())) continue;
        std::cerr << paths[index] << " is refused\n";
        ++refused;
    }
    return count > 1 && refused == 0 ? 0 : 1;
}
