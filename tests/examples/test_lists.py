"""examples/lists: each against the same model in Python, under layouts with and without an arena."""

import collections
import random
import shlex
from pathlib import Path

from harness import LaycTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "lists"
LAYOUTS = ("auto", "aos inline(0)", "soa inline(2) split")


def traffic_distance(side: int, steps: int) -> int:
    street, block = 12, 25

    def exits(cell: int) -> list[int]:
        (row, column), place = divmod(cell // block, side), cell % block
        east, south = row * side + (column + 1) % side, (row + 1) % side * side + column
        return {0: [cell + 1, cell + 1 + street], street: [east * block], 2 * street: [south * block]}.get(
            place, [cell + 1])

    places = list(range(0, side * side * block // 6 * 6, 6))
    dice = [car * 2654435761 % 2**32 for car in range(len(places))]
    speeds = [0] * len(places)

    def roll(car: int, sides: int) -> int:
        dice[car] = (dice[car] * 1664525 + 1013904223) % 2**32
        return (dice[car] >> 16) * sides >> 16

    distance = 0
    for time in range(steps):
        taken, red = set(places), street * (1 + time // 10 % 2)
        for car, here in enumerate(places):
            path = [here]
            while len(path) <= min(speeds[car] + 1, 6 - car % 3) and path[-1] % block != red:
                cell = exits(path[-1])[roll(car, len(exits(path[-1])))]
                row, column = divmod(cell // block, side)
                if cell in taken or 3 + (row + 2 * column) % 4 < len(path):
                    break
                path.append(cell)
            speeds[car] = max(len(path) - 1 - (roll(car, 5) == 0), 0)
            places[car] = path[speeds[car]]
        distance += sum(speeds)
    return distance


class Lists(LaycTest):
    def run_example(self, example: str, *arguments: str) -> str:
        return self.layc(shlex.join(["run", str(EXAMPLES / example), *arguments])).stdout

    def result(self, example: str, *arguments: str) -> dict[str, int]:
        lines = self.run_example(example, *arguments).splitlines()
        return {name: int(value) for name, value in (line.split(" = ") for line in lines)}

    def test_increment(self) -> None:
        expected = sum(sum(range(5)) + 3 * 5 * (i % 7 - 2) for i in range(1003))
        for layout in LAYOUTS:
            output = self.run_example("increment.lay", "objects=1003", "rounds=3", "-Dshortest=5", "-Dlongest=5",
                                      f"--layout=Objects = {layout}")
            self.assertEqual(int(output), expected, layout)

    def test_search(self) -> None:
        generator = random.Random(1)
        roads = [(generator.randrange(900), generator.randrange(900)) for _ in range(1100)]
        (self.folder / "roads.csv").write_text("src,dst\n" + "".join(f"{a},{b}\n" for a, b in roads))
        neighbors = collections.defaultdict(list)
        for a, b in roads:
            neighbors[a].append(b)
            neighbors[b].append(a)
        distances = {roads[0][0]: 0}
        for vertex in (queue := list(distances)):
            for other in set(neighbors[vertex]) - distances.keys():
                distances[other] = distances[vertex] + 1
                queue.append(other)
        expected = {"vertices": len(distances), "depth": max(distances.values()),
                    "total_distance": sum(distances.values())}
        for layout in LAYOUTS:
            self.assertEqual(self.result("search.lay", "roads=roads.csv", f"source={roads[0][0]}",
                                         f"--layout=Graph = {layout}"), expected, layout)

    def test_traffic(self) -> None:
        distance = traffic_distance(7, 45)
        for layout in LAYOUTS:
            flow = self.result("traffic.lay", "side=7", "steps=45", f"--layout=Cars = {layout}",
                               f"--layout=Cells = {layout}")
            self.assertEqual((flow["distance"], flow["taken_cells"]), (distance, flow["cars"]), layout)
