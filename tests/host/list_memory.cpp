// How much memory lists take, where it comes from, and what happens when there is none.
#include <cmath>
#include <memory_resource>
#include <random>
#include <vector>

#include "check.hpp"
#include "lists.hpp"

namespace {

using Lengths = std::vector<std::int32_t>;

/// Refuses once it has granted a number of requests.
class Rationed : public std::pmr::memory_resource {
public:
    int grants = 1 << 30;
    std::size_t held = 0;
    std::size_t peak = 0;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (grants-- <= 0) throw std::bad_alloc();
        held += bytes;
        peak = std::max(peak, held);
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }
    void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
        held -= bytes;
        std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

bool all_count_from_zero(const lists::Graph& graph) {
    for (const auto each : graph) {
        int next = 0;
        for (const int number : each.neighbors) {
            if (number != next++) return false;
        }
    }
    return true;
}

void refill_on_host(lists::Graph& graph, const Lengths& lengths) {
    for (std::size_t index = 0; index < graph.size(); ++index) {
        graph[index].neighbors.clear();
        for (int number = 0; number < lengths[index]; ++number) graph[index].neighbors.push_back(number);
    }
}

void refill_in_kernel(lists::Graph& graph, const Lengths& lengths) { lists::refill(graph, lengths); }

void test_no_memory_leaves_the_array_valid() {
    const Lengths lengths(40, 20);
    for (const auto refill : {refill_on_host, refill_in_kernel}) {
        for (int grants = 0, failures = 0; failures == grants; ++grants) {
            Rationed resource;
            {
                lists::Graph graph(lengths.size(), &resource);
                resource.grants = grants;
                try {
                    refill(graph, lengths);
                    CHECK(failures > 1 && resource.held >= graph.capacity_bytes());
                    resource.grants = 0;
                    CHECK_THROWS("not enough memory", graph.shrink_to_fit());
                    CHECK_THROWS("not enough memory", graph.resize(100));
                } catch (const lay::Error& error) {
                    CHECK(std::strstr(error.what(), "not enough memory") != nullptr);
                    ++failures;
                }
                CHECK(graph.size() == lengths.size() && all_count_from_zero(graph));
                resource.grants = 1 << 30;
                refill(graph, lengths);
                CHECK(lists::total(graph) == 40 * 190);
            }
            CHECK(resource.held == 0);
        }
    }
}

void test_refills_do_not_leak() {
    for (const auto refill : {refill_on_host, refill_in_kernel}) {
        std::minstd_rand random(1);
        Lengths lengths(16);
        lists::Graph graph(lengths.size());
        std::size_t early = 0;
        for (int round = 1; round <= 10'000; ++round) {
            for (std::int32_t& length : lengths) length = static_cast<int>(random() % (random() % 64 == 0 ? 40 : 4));
            refill(graph, lengths);
            if (round == 100) early = graph.capacity_bytes();
        }
        CHECK(graph.capacity_bytes() <= 2 * early && all_count_from_zero(graph));
    }
}

void test_elements_that_come_and_go_do_not_leak() {
    const lists::Vertex visitor{0, {0, 1, 2, 3, 4, 5, 6, 7, 8}};
    lists::Graph graph(10, visitor);
    std::size_t early = 0;
    for (int round = 1; round <= 3000; ++round) {
        graph.push_back(visitor);
        graph.pop_back();
        if (round <= 100) early = std::max(early, graph.capacity_bytes());
        CHECK(round <= 100 || graph.capacity_bytes() <= early);
    }
    CHECK(all_count_from_zero(graph));
}

void test_an_inner_loop_that_replaces_elements_does_not_leak() {
    Rationed resource;
    lists::Rows rows(1, &resource);
    rows[0].neighbors.resize(9);
    lists::churn(rows, 2, 100);
    const std::size_t early = resource.peak;
    lists::churn(rows, 2, 10'000);
    CHECK(resource.peak <= 2 * early && rows[0].neighbors.size() == 9);
}

/// With threads, they also make the arena grow under each other.
void test_power_law_lengths_take_little_more_than_csr() {
    std::minstd_rand random(2);
    Lengths lengths(20'000);
    std::size_t items = 0;
    for (std::int32_t& length : lengths) {
        length = static_cast<int>(2 * std::pow(static_cast<double>(random() % 100'000 + 1) / 100'000, -0.7));
        items += static_cast<std::size_t>(length);
    }
    // An id and an offset for each vertex.
    const std::size_t csr = lengths.size() * 2 * sizeof(std::int64_t) + items * sizeof(std::int32_t);
    lists::Graph graph(lengths.size());
    lists::refill(graph, lengths);
    CHECK(graph.capacity_bytes() <= 2 * csr && all_count_from_zero(graph));
    for (std::size_t index = 0; index < lengths.size(); ++index)
        CHECK(std::ssize(graph[index].neighbors) == lengths[index]);

    lists::Rows rows(lengths.size());
    lay::copy(graph, rows);
    rows.shrink_to_fit();
    const auto blocks = rows.blocks();
    CHECK(blocks.back().size() == items * sizeof(std::int32_t) && rows.capacity_bytes() < csr + csr / 8);
}

}  // namespace

int main() {
    test_no_memory_leaves_the_array_valid();
    test_refills_do_not_leak();
    test_elements_that_come_and_go_do_not_leak();
    test_an_inner_loop_that_replaces_elements_does_not_leak();
    test_power_law_lengths_take_little_more_than_csr();
}
