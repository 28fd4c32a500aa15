// Lists as ranges, and the containers whose elements hold them.
#include "lists.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "check.hpp"

namespace {

using Numbers = std::vector<std::int32_t>;

static_assert(std::is_same_v<decltype(lists::Vertex::neighbors), Numbers>);
static_assert(std::is_same_v<decltype(lists::Graph()[0].neighbors[0]), std::int32_t&>);
static_assert(std::is_same_v<decltype(std::declval<const lists::Graph&>()[0].neighbors[0]), const std::int32_t&>);
static_assert(std::ranges::random_access_range<decltype(lists::Graph()[0].neighbors)>);
static_assert(std::is_same_v<decltype(lists::Event::path), path::Path>);

lists::Vertex vertex(int id) {
    lists::Vertex made{id, {}};
    for (int k = 0; k < id % 7; ++k) made.neighbors.push_back(100 * id + k);
    return made;
}

template <class Array>
bool follows_ids(const Array& array) {
    for (const auto& each : array) {
        if (each.neighbors != vertex(static_cast<int>(each.id)).neighbors) return false;
    }
    return true;
}

lists::Graph vertices(int count) {
    lists::Graph graph;
    for (int id = 0; id < count; ++id) graph.push_back(vertex(id));
    return graph;
}

void test_a_list_is_a_range() {
    lists::Graph graph(3);
    const auto list = graph[1].neighbors;
    CHECK(list.empty() && list.begin() == list.end());
    for (const int number : {5, 3, 9, 1, 7}) list.push_back(number);
    CHECK(list.size() == 5 && list.front() == 5 && list.back() == 7 && list.at(2) == 9 && lists::total(graph) == 25);
    std::ranges::sort(graph[1].neighbors);
    list.erase(list.begin() + 1);
    list.pop_back();
    list[0] += 1;
    list.resize(4);
    list.resize(5, list[2]);
    CHECK(list == Numbers{2, 5, 7, 0, 7});

    graph[0].neighbors = {4, 4, 4};
    graph[2].neighbors = graph[1].neighbors;
    graph[1].neighbors = Numbers{8};
    std::swap(graph[0].neighbors, graph[1].neighbors);
    lists::Rows rows(1);
    rows[0].neighbors = graph[2].neighbors;
    graph[2].neighbors.clear();
    const Numbers copied = rows[0].neighbors;
    CHECK(copied == Numbers{2, 5, 7, 0, 7} && list == Numbers{4, 4, 4} && lists::total(graph) == 20);

    CHECK_THROWS("the list 'Graph.neighbors' has no index 3: its length is 3", list.at(3));
    CHECK_THROWS("has nothing to pop", graph[2].neighbors.pop_back());
    CHECK_THROWS("cannot have the length -1", list.resize(-1));
}

void test_elements_keep_their_lists() {
    lists::Graph graph = vertices(40);
    std::sort(graph.begin(), graph.end(), [](const auto& a, const auto& b) { return a.id > b.id; });
    graph.erase(graph.begin() + 1, graph.begin() + 4);
    graph.push_back(graph[0]);
    CHECK(graph.size() == 38 && graph[1].id == 35 && graph.back().id == 39 && follows_ids(graph));

    lists::Graph copy = graph;
    graph.resize(5);
    graph.resize(12, vertex(6));
    graph[7].neighbors[5] = 0;
    CHECK(graph[8].neighbors[5] == 605 && graph[11].neighbors[5] == 605 && follows_ids(copy));

    lists::Graph moved = std::move(copy);
    moved.swap(graph);
    graph.shrink_to_fit();
    CHECK(graph.size() == 38 && graph.capacity() == 38 && follows_ids(graph));

    // Elements that come back have nothing of those that left.
    moved.clear();
    moved.shrink_to_fit();
    moved.resize(12);
    CHECK(lists::total(moved) == 0);
    graph.reset({3});
    graph.shrink_to_fit();
    CHECK(graph[2].neighbors.empty());
}

void test_items_of_every_kind() {
    lists::Events events(6);
    const auto event = events[5];
    event.hits.resize(4);
    event.hits[3].pads[1] = 15;
    event.hits.push_back({7, 6, {1, 2}});
    event.path.points = {{1, 2, 3}, {4, 5, 6}};
    event.sides[1].resize(2);
    event.flags = {true, false};
    for (const unsigned seed : {10U, 20U}) event.tags.push_back({lists::Kind::Pion, host::Rng(seed)});
    CHECK(event.tags[1].rng.next() == 21);

    CHECK_THROWS("'Events.hits' cannot have the length 6: it holds 0 to 5 items", event.hits.push_back({}));
    CHECK_THROWS("outside the range 1..=6", events[0].hits.push_back({1, 0, {}}));
    CHECK_THROWS("does not fit", events[0].hits = {{}, {}, {1, 1, {0, 16}}});
    CHECK_THROWS("does not fit", event.sides[1].resize(9, 16));
    lists::Event plain = event;
    plain.weight = 5;
    plain.flags.resize(4);
    CHECK_THROWS("holds 0 to 3 items", events[0] = plain);
    CHECK_THROWS("holds 0 to 3 items", events.push_back(plain));
    CHECK(events.size() == 6 && events[0].weight == 1 && events[0].hits.empty() && events[0].tags.empty());

    events[0] = events[5];
    plain = lists::Events(events)[0];
    CHECK(plain.hits.size() == 5 && plain.hits[2].energy == 2 && plain.hits[2].plane == 1);
    CHECK(plain.hits[3].pads[1] == 15 && plain.hits[4].plane == 6 && plain.path.points.at(1).z == 6);
    CHECK(plain.sides[0].empty() && plain.sides[1] == std::vector<std::uint16_t>{3, 3});
    CHECK(plain.flags == std::vector{true, false} && plain.tags.at(1).kind == lists::Kind::Pion);
    CHECK(plain.tags[0].rng.next() == 11 && plain.tags[1].rng.next() == 23);

    lists::Cells cells(3, 2);
    cells(2, 0).kinds = {lists::Kind::Muon, lists::Kind::Pion};
    cells(0, 1).kinds.resize(3);
    cells.shrink_to_fit();
    CHECK(cells.begin()[4].kinds[1] == lists::Kind::Pion && cells(0, 1).kinds[2] == lists::Kind::Electron);
}

void test_lists_are_copied() {
    const lists::Graph graph = vertices(50);
    lists::Rows rows(50, vertex(3));
    lay::copy(graph, rows);
    lists::Rows same(50, vertex(1));
    lay::copy(rows, same);
    rows.clear();
    std::vector<lists::Vertex> structs(50, vertex(2));
    lay::copy(same, std::span(structs));
    lists::Graph back(50);
    lay::copy(structs, back);
    CHECK(back[48].id == 48 && follows_ids(back) && follows_ids(structs));
}

void test_views_grow_no_list() {
    lists::Graph graph = vertices(20);
    const std::int64_t before = lists::total(graph);
    const auto part = lay::subrange(graph, 0, 4);
    const std::int64_t inside = lists::total(part);
    lists::negate(part);
    CHECK(inside == 100 + 401 + 903 && lists::total(graph) == before - 2 * inside);

    CHECK_THROWS("cannot grow through a view", part[1].neighbors.push_back(1));
    CHECK_THROWS("which a view cannot follow", lists::refill(part, Numbers(4)));
    CHECK_THROWS("cannot grow through a view", lay::copy(lists::Rows(4, vertex(6)), part));

    // Under `aosoa` its last block holds other elements too.
    lists::Graph copy = lay::subrange(graph, 0, 4).array();
    const std::int64_t copied = lists::total(copy);
    copy.resize(9);
    copy[4].neighbors.resize(4);
    CHECK(lists::total(copy) == copied);
}

void test_lists_in_files() {
    lay::write("graph.csv", vertices(5000));
    lists::Rows rows;
    lay::read("graph.csv", rows);
    CHECK(rows.size() == 5000 && rows[4999].id == 4999 && follows_ids(rows));
    CHECK_THROWS("a .npy file cannot hold the list 'neighbors'", lay::write("graph.npy", rows));
    CHECK_THROWS("cannot be read into a view", lay::read("graph.csv", lay::subrange(rows, 0, 5000)));

    const char* const header = "hits.pads[0],hits.pads[1],sides[1],tags.kind,tags.rng[1],flags\n";
    std::ofstream("events.csv") << header << "[1 2],[3 4],\"[7, 8]\",[Pion],[5],[true false]\n[],[],,,,\n";
    lists::Events events;
    lay::read("events.csv", events);
    lay::write("events.tsv", events);
    events.clear();
    lay::read("events.tsv", events);
    lists::Event first = events[0];
    CHECK(first.hits.size() == 2 && first.hits[1].energy == 2 && first.hits[1].pads[1] == 4);
    CHECK(first.sides[0].empty() && first.sides[1] == std::vector<std::uint16_t>{7, 8});
    CHECK(first.tags[0].kind == lists::Kind::Pion && first.tags[0].rng.next() == 6);
    CHECK(first.flags == std::vector{true, false} && events.size() == 2 && events[1].hits.empty());

    std::ofstream("events.csv") << header << "[],[],,,,1\n[1],[16],,,,\n";
    CHECK_THROWS("events.csv:3: error: the value 16 does not fit", lay::read("events.csv", events));
    CHECK(events[0].hits.size() == 2);
}

}  // namespace

int main() {
    test_a_list_is_a_range();
    test_elements_keep_their_lists();
    test_items_of_every_kind();
    test_lists_are_copied();
    test_views_grow_no_list();
    test_lists_in_files();
}
