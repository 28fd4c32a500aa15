// Usage: PROGRAM lay|vectors|flat SIDE. Prints the sum of all distances.
// The peers take their graph from the generated header's kernels, and search it by the same steps.
#include "search.hpp"

#include <functional>
#include <string>

#include "lists/flat.hpp"

namespace {

constexpr int repeats = 3;

template <class Distance, class Finder, class Neighbors>
std::int64_t breadth_first(std::size_t count, std::int32_t source, Distance distance, Finder finder,
                           Neighbors neighbors) {
    for (std::size_t v = 0; v < count; ++v) distance(v) = -1;
    distance(source) = 0;
    std::vector<std::int32_t> frontier{source};
    std::vector<std::int32_t> found;
    std::int64_t total = 0;
    for (std::int32_t depth = 0; !frontier.empty();) {
        total += std::ssize(frontier) * depth++;
        found.clear();
        for (const std::int32_t v : frontier) {
            for (const std::int32_t n : neighbors(v)) {
                if (distance(n) == -1) found.push_back(n);
            }
        }
        for (std::int32_t k = 0; k < std::ssize(found); ++k) finder(found[k]) = k;
        frontier.clear();
        for (std::int32_t k = 0; k < std::ssize(found); ++k) {
            if (finder(found[k]) != k) continue;
            distance(found[k]) = depth;
            frontier.push_back(found[k]);
        }
    }
    return total;
}

template <class Search>
void report(Search search) {
    std::int64_t total = 0;
    contender::measure(repeats, [] {}, [&] { total = search(); });
    std::printf("%ld\n", total);
}

}  // namespace

int main(int, char** argv) {
    const std::string way = argv[1];
    const int side = std::stoi(argv[2]);
    const int source = side / 2 * (side + 1);
    search::Roads roads;
    search::Graph graph;
    search::lay_roads(side, roads);
    search::connect(roads, graph);
    if (way == "lay") return report([&] { return search::search(graph, source).total_distance; }), 0;

    std::vector<search::Vertex> plain(graph.begin(), graph.end());
    if (way == "vectors") {
        report([&] {
            return breadth_first(
                plain.size(), source, [&](std::size_t v) -> auto& { return plain[v].distance; },
                [&](std::size_t v) -> auto& { return plain[v].finder; },
                [&](std::size_t v) -> auto& { return plain[v].neighbors; });
        });
        return 0;
    }
    const FlatLists lists(plain, std::mem_fn(&search::Vertex::neighbors));
    std::int32_t* distances = column(plain, &search::Vertex::distance);
    std::int32_t* finders = column(plain, &search::Vertex::finder);
    report([&] {
        return breadth_first(
            plain.size(), source, [=](std::size_t v) -> auto& { return distances[v]; },
            [=](std::size_t v) -> auto& { return finders[v]; }, [=](std::size_t v) { return lists[v]; });
    });
}
