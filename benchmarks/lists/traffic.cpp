// Usage: PROGRAM lay|vectors|flat SIDE. Prints how many cells the cars have crossed.
// The peers take their town from the generated header's kernels.
#include "traffic.hpp"

#include <functional>
#include <string>

#include "lists/flat.hpp"

namespace {

/// Queues have formed by then.
constexpr int first_steps = 20;
/// One whole cycle of the lights.
constexpr int timed_steps = 2 * traffic::green_steps;
constexpr int repeats = 2;

std::int32_t roll(std::uint32_t& dice, std::size_t sides) {
    dice = dice * 1664525 + 1013904223;
    return static_cast<std::int32_t>((dice >> 16) * static_cast<std::uint32_t>(sides) >> 16);
}

template <class SetRed>
void switch_lights(std::size_t cells, int time, SetRed set_red) {
    if (time % traffic::green_steps != 0) return;
    const bool stops_east = time / traffic::green_steps % 2 == 0;
    for (std::size_t crossing = 0; crossing < cells; crossing += traffic::block_cells) {
        set_red(crossing + traffic::street_length, stops_east);
        set_red(crossing + 2 * traffic::street_length, !stops_east);
    }
}

struct WithVectors {
    std::vector<traffic::Cell> cells;
    std::vector<traffic::Car> cars;

    std::int64_t operator()(int time) {
        switch_lights(cells.size(), time, [&](std::size_t cell, bool is_red) { cells[cell].is_red = is_red; });
        std::int64_t distance = 0;
        for (traffic::Car& car : cars) {
            const int wanted = std::min(static_cast<int>(car.path.size()) + 1, car.top_speed);
            car.path.clear();
            std::uint32_t dice = car.dice;
            for (int here = car.cell, k = 0; k < wanted && !cells[here].is_red; ++k) {
                here = cells[here].exits[roll(dice, cells[here].exits.size())];
                if (!cells[here].is_free || cells[here].limit <= k) break;
                car.path.push_back(here);
            }
            if (roll(dice, 5) == 0 && !car.path.empty()) car.path.pop_back();
            car.dice = dice;
            distance += std::ssize(car.path);
        }
        for (traffic::Car& car : cars) {
            if (car.path.empty()) continue;
            cells[car.cell].is_free = true;
            car.cell = car.path.back();
            cells[car.cell].is_free = false;
        }
        return distance;
    }
};

/// Paths change, so each has a row of fixed length.
auto with_flat_arrays(const WithVectors& town) {
    return [cells = town.cells.size(), cars = town.cars.size(),
            exits = FlatLists(town.cells, std::mem_fn(&traffic::Cell::exits)),
            limits = column(town.cells, &traffic::Cell::limit), is_free = column(town.cells, &traffic::Cell::is_free),
            is_red = column(town.cells, &traffic::Cell::is_red), places = column(town.cars, &traffic::Car::cell),
            top_speeds = column(town.cars, &traffic::Car::top_speed), dices = column(town.cars, &traffic::Car::dice),
            speeds = std::vector<std::int32_t>(town.cars.size()),
            paths = contender::allocate<std::int32_t>(town.cars.size() * traffic::fastest)](int time) mutable {
        switch_lights(cells, time, [&](std::size_t cell, bool red) { is_red[cell] = red; });
        std::int64_t distance = 0;
        for (std::size_t car = 0; car < cars; ++car) {
            const int wanted = std::min(speeds[car] + 1, top_speeds[car]);
            std::uint32_t dice = dices[car];
            int speed = 0;
            for (int here = places[car]; speed < wanted && !is_red[here]; ++speed) {
                const auto ways = exits[here];
                here = ways[roll(dice, ways.size())];
                if (!is_free[here] || limits[here] <= speed) break;
                paths[car * traffic::fastest + speed] = here;
            }
            if (roll(dice, 5) == 0 && speed > 0) --speed;
            dices[car] = dice;
            distance += speeds[car] = speed;
        }
        for (std::size_t car = 0; car < cars; ++car) {
            if (speeds[car] == 0) continue;
            const int to = paths[car * traffic::fastest + speeds[car] - 1];
            is_free[std::exchange(places[car], to)] = true;
            is_free[to] = false;
        }
        return distance;
    };
}

template <class Advance>
void report(Advance advance) {
    int time = 0;
    std::int64_t distance = 0;
    const auto run = [&](int steps) {
        for (const int end = time + steps; time < end; ++time) distance += advance(time);
    };
    run(first_steps);
    contender::measure(repeats, [] {}, [&] { run(timed_steps); });
    std::printf("%ld\n", distance);
}

}  // namespace

int main(int, char** argv) {
    const std::string way = argv[1];
    traffic::Cells cells;
    traffic::Cars cars;
    traffic::build(std::stoi(argv[2]), cells, cars);
    if (way == "lay") return report([&](int time) { return traffic::advance(cells, cars, time); }), 0;
    WithVectors town{{cells.begin(), cells.end()}, {cars.begin(), cars.end()}};
    way == "vectors" ? report(std::move(town)) : report(with_flat_arrays(town));
}
