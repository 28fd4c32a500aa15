// Prints what becomes of each thing that a host program does with cells.lay, on whatever processor runs it.
#include <cstdio>
#include <vector>

#include "cells.hpp"

namespace {

constexpr int length = 103;

template <class Work>
void report(const char* name, Work work) {
    try {
        std::printf("%s: %g\n", name, static_cast<double>(work()));
    } catch (const lay::Error& error) {
        std::printf("%s: %s\n", name, error.what());
    }
}

}  // namespace

int main() {
    std::printf("target: %s\n", cells::target_in_use() != nullptr ? cells::target_in_use() : "none");
    cells::Cells all(length - 1);
    all.push_back({.x = 0, .on = true});
    for (auto cell : all) cell.x = 1 + 0x1p-12F;
    report("container", [&] { return cells::Cells(all)[length - 1].on.get(); });
    report("kernel", [&] { return cells::square(all, 1 + 0x1p-11F); });
    report("exact", [&] { return all[length / 2].x == 0; });
    report("copy", [&] {
        std::vector<cells::Cell> structs(length);
        lay::copy(all, structs);
        return structs[1].on;
    });
    report("lanes", [] {
        std::vector<float> xs(256, 1);
        xs.front() = 0x1p30F;
        xs[128] = -0x1p30F;
        return cells::ones_kept(xs);
    });
}
