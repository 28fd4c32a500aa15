#!/usr/bin/python3
"""Derives the polynomial coefficients of frontend/prelude.lay and prints them, lowest degree first.

Needs mpmath (Debian's python3-mpmath). No build step runs this: the prelude holds the results.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore

Real = Any
Function = Callable[[Real], Real]

GRID_POINTS = 200
EXCHANGES = 8


@dataclass(frozen=True)
class Problem:
    """Approximate `target` on [low, high]. An error there, times `weight`, is the relative error of the result."""

    name: str
    bits: int
    terms: int
    low: float
    high: float
    target: Function
    weight: Function


def alternating_extremes(errors: list[Real], count: int) -> list[int]:
    """The places of the largest error in each run of one sign, less the smaller ends if there are too many."""
    places = [0]
    for place, error in enumerate(errors):
        if (error < 0) != (errors[places[-1]] < 0):
            places.append(place)
        elif abs(error) > abs(errors[places[-1]]):
            places[-1] = place
    while len(places) > count:
        places.pop(0 if abs(errors[places[0]]) < abs(errors[places[-1]]) else -1)
    return places


def remez(grid: list[Real], values: list[Real], weights: list[Real], terms: int) -> list[Real]:
    """The polynomial with the least weighted error over the grid, by Remez's exchange."""
    places = [(2 * i + 1) * len(grid) // (2 * terms + 2) for i in range(terms + 1)]
    attempts = []
    for _ in range(EXCHANGES):
        rows = [[grid[p] ** n for n in range(terms)] + [(-1) ** i / weights[p]] for i, p in enumerate(places)]
        coefficients = list(mp.lu_solve(rows, [values[p] for p in places]))[:terms]
        errors = [(mp.polyval(coefficients[::-1], x) - v) * w for x, v, w in zip(grid, values, weights, strict=True)]
        attempts.append((max(abs(error) for error in errors), coefficients))
        previous, places = places, alternating_extremes(errors, terms + 1)
        if places == previous or len(places) <= terms:
            break
    return min(attempts)[1]


def fit(problem: Problem) -> tuple[list[float], float]:
    """Rounds one coefficient at a time and refits the rest around it. Also gives log2 of the error that is left."""
    middle, radius = (problem.low + problem.high) / 2, (problem.high - problem.low) / 2
    grid = [middle - radius * mp.cospi((i + 0.5) / GRID_POINTS) for i in range(GRID_POINTS)]
    values = [problem.target(x) for x in grid]
    weights = [abs(problem.weight(x)) for x in grid]
    coefficients = []
    for terms in range(problem.terms, 0, -1):
        lowest = mp.fadd(remez(grid, values, weights, terms)[0], 0, prec=problem.bits)
        coefficients.append(float(lowest))
        values = [(value - lowest) / x for x, value in zip(grid, values, strict=True)]
        weights = [weight * abs(x) for x, weight in zip(grid, weights, strict=True)]
    return coefficients, float(mp.log(max(abs(v * w) for v, w in zip(values, weights, strict=True)), 2))


def odd(name: str, bits: int, terms: int, limit: float, function: Function) -> Problem:
    """function(x) = x + x^3 P(x^2) for |x| up to the limit."""

    def ratio(z: Real) -> Real:
        return function(mp.sqrt(z)) / mp.sqrt(z)

    return Problem(name, bits, terms, 0, limit**2, lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z))


def exponential(name: str, bits: int, terms: int) -> Problem:
    """exp(r) = 1 + r + r^2 P(r)."""
    return Problem(name, bits, terms, -0.3466, 0.3466, lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r))


def hyperbolic_cosine(name: str, bits: int, terms: int) -> Problem:
    """cosh(r) = 1 + r^2 P(r^2)."""
    return Problem(name, bits, terms, 0, 0.3466**2, lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, lambda z: z)


def log_ratio(z: Real) -> Real:
    """log((1 + s) / (1 - s)) / s, where z = s^2."""
    return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def problems() -> list[Problem]:
    log_end = 0.1716**2
    return [
        exponential("exp_f64", 53, 11),
        exponential("exp_f32", 24, 5),
        odd("sinh_f64", 53, 5, 0.3466, mp.sinh),
        odd("sinh_f32", 24, 3, 0.3466, mp.sinh),
        hyperbolic_cosine("cosh_f64", 53, 6),
        hyperbolic_cosine("cosh_f32", 24, 3),
        odd("tanh_f64", 53, 11, 0.625, mp.tanh),
        odd("tanh_f32", 24, 5, 0.625, mp.tanh),
        Problem("log_f64", 53, 7, 0, log_end, lambda z: (log_ratio(z) - 2) / z, lambda z: z / 2),
        Problem("log_f32", 24, 3, 0, log_end, lambda z: (log_ratio(z) - 2) / z, lambda z: z / 2),
        Problem("pow_f64 log", 53, 8, 0, log_end, lambda z: (log_ratio(z) - 2 - 2 * z / 3) / z**2, lambda z: z**2 / 2),
        Problem("pow_f32 log2", 53, 5, 0, log_end, lambda z: log_ratio(z) / mp.ln2, lambda z: mp.ln2 / 2),
        Problem("pow_f32 exp2", 53, 6, -0.5, 0.5, lambda r: (2**r - 1) / r, lambda r: r / 2**r),
        odd("sin_f64", 53, 6, 0.7855, mp.sin),
        Problem("cos_f64", 53, 6, 0, 0.7855**2, lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, lambda z: z**2),
        odd("sin_f32", 53, 4, 1.5709, mp.sin),
        odd("atan_f64", 53, 13, 0.5501, mp.atan),
        odd("atan_f32", 24, 6, 0.5501, mp.atan),
        odd("asin_f64", 53, 12, 0.5, mp.asin),
        odd("asin_f32", 24, 5, 0.5, mp.asin),
    ]


def main() -> None:
    mp.prec = 256
    for problem in problems():
        coefficients, error = fit(problem)
        texts = [repr(c) if problem.bits == 53 else f"{c:.9g}" for c in coefficients]
        print(f"{problem.name} (relative error 2^{error:.1f}): {', '.join(texts)}")


if __name__ == "__main__":
    main()
