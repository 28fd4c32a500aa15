"""examples/stencils: each kernel against NumPy on random grids of awkward extents, and what each `main` reports."""

import itertools
import math
import re
from pathlib import Path

import numpy as np
from harness import LaycTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "stencils"
CUBE = list(itertools.product(range(-2, 3), repeat=3))


def shifted(grid: np.ndarray, offset: tuple[int, ...]) -> np.ndarray:
    return np.roll(grid, [-step for step in offset], range(len(offset)))


def derivative(grid: np.ndarray, axis: int, order: int, reach: int) -> np.ndarray:
    """Its weights are those that are exact for polynomials."""
    offsets = np.arange(-reach, reach + 1)
    weights = np.linalg.inv(np.vander(offsets, increasing=True))[order] * math.factorial(order)
    return np.sum([weight * np.roll(grid, -step, axis) for weight, step in zip(weights, offsets, strict=True)], 0)


def laplacian(grid: np.ndarray, reach: int) -> np.ndarray:
    return np.sum([derivative(grid, axis, 2, reach) for axis in range(grid.ndim)], 0)


def euler_rates(state: np.ndarray) -> np.ndarray:
    density, momentum, energy = state[..., :1], state[..., 1:4], state[..., 4:]
    velocity = momentum / density
    pressure = 0.4 * (energy - (momentum * velocity).sum(-1, keepdims=True) / 2)
    rates = np.zeros_like(state)
    for axis in range(3):
        pushed = np.concatenate([0 * pressure, pressure * np.eye(3)[axis], pressure * velocity[..., [axis]]], -1)
        rates -= derivative(state * velocity[..., [axis]] + pushed, axis, 1, 4)
    return rates


class StencilExamples(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = np.random.default_rng(1)
        self.volume = self.random.random((3, 11, 21))

    def apply(self, example: str, line: str, result: str, **arrays: np.ndarray) -> np.ndarray:
        for name, values in arrays.items():
            np.save(self.folder / f"{name}.npy", values)
        inputs = " ".join(f"{name}={name}.npy" for name in arrays)
        self.layc(f"run '{EXAMPLES / example}.lay' {line} {inputs} --out {result}=result.npy")
        return np.load(self.folder / "result.npy")

    def assert_sweeps(self, example: str, kernel: str, expected: np.ndarray, **arrays: np.ndarray) -> None:
        result = self.apply(example, kernel, "v", v=np.zeros_like(expected), **arrays)
        np.testing.assert_allclose(result.view(np.float64).reshape(expected.shape), expected, 0, 1e-10)

    def assert_reports(self, example: str, *expected: float) -> None:
        output = self.layc(f"run '{EXAMPLES / example}.lay' main").stdout
        np.testing.assert_allclose([float(word) for word in re.findall(r"\d\S*", output)], expected, 1e-5)

    def test_star13(self) -> None:
        self.assert_sweeps("star13", "laplacian", laplacian(self.volume[0], 3), u=self.volume[0])
        errors = []
        for n in (32, 64):
            x = np.arange(n) * 2 * np.pi / n
            wave = np.outer(np.sin(x), np.cos(2 * x))
            errors.append(np.abs(laplacian(wave, 3) / x[1] ** 2 + 5 * wave).max())
        self.assert_reports("star13", errors[0], np.log2(errors[0] / errors[1]))

    def test_heat(self) -> None:
        self.assert_sweeps("heat", "advance", self.volume + laplacian(self.volume, 1) / 8, u=self.volume)
        self.assert_reports("heat", 1, 6 * 12 / 8)

    def test_heat_glows_from_black_to_white(self) -> None:
        block = np.array([[[9] * 5], [[-1, 0.2, 0.4, 0.8, 2]]])
        image = self.apply("heat", "draw_slice plane=1 image=1x5", "image", u=block)
        self.assertEqual(image.tolist(), [[(0, 0, 0), (153, 0, 0), (255, 51, 0), (255, 255, 102), (255, 255, 255)]])

    def test_star25(self) -> None:
        self.assert_sweeps("star25", "laplacian", laplacian(self.volume, 4), u=self.volume)
        self.assert_reports("star25", 3)

    def test_cube(self) -> None:
        neighbours = np.array([shifted(self.volume, offset) for offset in CUBE])
        by_distance, by_offset = self.random.random(13), self.random.random((5, 5, 5))
        blurred = np.tensordot(by_distance[np.square(CUBE).sum(1)], neighbours, 1)
        self.assert_sweeps("cube", "blur", blurred, u=self.volume, weights=by_distance)
        filtered = np.tensordot(by_offset.ravel(), neighbours, 1)
        self.assert_sweeps("cube", "filter", filtered, u=self.volume, weights=by_offset)
        self.assert_reports("cube", 1 / np.exp(-np.square(CUBE).sum(1) / 2).sum(), 1, 1, 125 * 126 / 2)

    def test_hypterm(self) -> None:
        cells = 1 + self.random.random((*self.volume.shape, 9))
        derived = self.apply("hypterm", "derive", "u", u=cells)
        self.assert_sweeps("hypterm", "hypterm spacing=0.5", 2 * euler_rates(cells[..., :5]), u=derived)

        spacing, per_density = 2 * np.pi / 16, np.array([1, 1, 2, -0.5, 5.25 / 2])
        phase = np.indices((16, 16, 16)).sum(0)[..., None] * spacing
        rates = euler_rates((2 + np.sin(phase)) * per_density + [0, 0, 0, 0, 2.5]) / spacing
        self.assert_reports("hypterm", 1, np.linalg.norm(rates + 2.5 * np.cos(phase) * per_density, axis=-1).max())

    def test_life(self) -> None:
        start = board = self.random.integers(0, 2, (13, 70), np.uint8)
        for _ in range(5):
            block = sum(shifted(board, offset) for offset in itertools.product((-1, 0, 1), repeat=2))
            board = (block == 3) | (block == 4) & board
        np.testing.assert_array_equal(self.apply("life", "live generations=5", "board", board=start), board)
        self.assert_reports("life", 5, 5)
