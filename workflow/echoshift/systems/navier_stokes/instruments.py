"""What a run records beside its averages. None of it changes the flow. Quick to import."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.sampling import count_intervals, require_positive

MOST_PROBES = 4096  # For more, snapshots are cheaper.

Point = tuple[float, ...]


class Plane(NamedTuple):
    axis: str
    at: float

    @classmethod
    def of(cls, text: str) -> "Plane":
        axis, _, place = text.lower().replace(" ", "").partition("=")
        with suppress(ValueError):
            if axis in ("x", "y", "z") and isfinite(float(place)):
                return cls(axis, float(place))
        raise ValueError(f"write a plane as an axis and a place on it, such as z=0, not {text!r}")


def probe_variables(count: int) -> list[str]:
    return [f"{component}{index}" for index in range(count) for component in "uvw"]


@dataclass(frozen=True)
class Instruments:
    probes: tuple[Point, ...] = ()
    snapshots: Path | None = None  # A folder.
    snapshot_ticks: int = 0  # Sampling intervals from one snapshot to the next.

    @classmethod
    def of(
        cls,
        flow: Parameters,
        probes: Sequence[Sequence[float]] = (),
        snapshots: str | PathLike[str] | None = None,
        snapshot_every: float | None = None,
    ) -> "Instruments":
        points = tuple(tuple(map(float, point)) for point in probes)
        if len(points) > MOST_PROBES:
            raise ValueError(f"there may be {MOST_PROBES} probes at most: use snapshots for more")
        if wrong := [point for point in points if len(point) != 3 or not isfinite(sum(point))]:
            raise ValueError(f"a probe needs three finite numbers, x, y and z, not {wrong[0]}")
        if (snapshots is None) != (snapshot_every is None):
            raise ValueError("snapshots need both a folder and the time between them")
        if snapshots is None or snapshot_every is None:
            return cls(points)
        require_positive(snapshot_every=snapshot_every)
        try:
            return cls(points, Path(snapshots), count_intervals(snapshot_every, flow.interval))
        except ValueError:
            raise ValueError(
                f"snapshots must lie a whole number of intervals of {flow.interval:g} apart"
            ) from None

    def due(self, last_tick: int) -> range:
        return range(0, last_tick + 1, self.snapshot_ticks) if self.snapshots else range(0)

    def file(self, tick: int) -> Path:
        assert self.snapshots
        return self.snapshots / f"snapshot_{tick:09d}.nc"

    def missing(self, last_tick: int) -> list[int]:
        return [tick for tick in self.due(last_tick) if not self.file(tick).exists()]


def snapshot_bytes(flow: Parameters) -> int:
    return 3 * flow.grid**3 * (4 if flow.precision == "single" else 8) + 2**15
