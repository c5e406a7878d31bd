"""The hyperparameter search of Lesjak & Doan: a coarse sweep, then a line search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

Point = dict[str, float]


@dataclass(frozen=True)
class Axis:
    """`step` is added to the value, or multiplies it if `logarithmic`. 0 means no line search."""

    name: str
    coarse: tuple[float, ...]
    step: float = 0.0
    logarithmic: bool = False
    lowest: float = 0.0
    highest: float = inf

    def neighbours(self, value: float, shrinkage: float) -> list[float]:
        if self.logarithmic:
            moved = [value * self.step ** (sign * shrinkage) for sign in (1, -1)]
        else:
            moved = [value + sign * shrinkage * self.step for sign in (1, -1)]
        return [float(f"{min(max(each, self.lowest), self.highest):.6g}") for each in moved]


def maximise(
    score: Callable[[Point], float], start: Point, axes: Sequence[Axis], steps: int, sweeps: int = 1
) -> Point:
    """The best point found. No point is scored twice, and a tie keeps the earlier one.

    First each axis in turn takes the best of its coarse values. Then each in turn gets `steps`
    tries of ± its step, which is halved whenever neither side is better.

    >>> maximise(lambda p: -abs(p["x"] - 2.25), {"x": 0}, [Axis("x", (1, 2, 3), step=0.5)], steps=2)
    {'x': 2.25}
    """
    known: dict[tuple[float, ...], float] = {}

    def merit(point: Point) -> float:
        key = tuple(point.values())
        if key not in known:
            known[key] = score(point)
        return known[key] if known[key] >= -inf else -inf  # NaN loses.

    def best_along(point: Point, name: str, values: Sequence[float]) -> Point:
        return max([point, *(point | {name: value} for value in values)], key=merit)

    best = start
    for axis in list(axes) * sweeps:
        best = best_along(best, axis.name, axis.coarse)
    for axis in axes:
        shrinkage = 1.0
        for _ in range(steps if axis.step else 0):
            moved = best_along(best, axis.name, axis.neighbours(best[axis.name], shrinkage))
            if moved is best:
                shrinkage /= 2
            best = moved
    return best
