"""The measured series and fields that the forecaster is scored on, and what is asked of each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.decomposition import PCA

from echoshift.esn.readout import Array
from echoshift.papers.benchmark.measures import Measure, mae, mse, rmse
from echoshift.papers.benchmark.weather import hourly


class Task(NamedTuple):
    """A method learns the rows before the first start, and forecasts `steps` rows from each start.

    `series` is shaped (time, column). A `season` of 0 means that it has none. Errors are divided by
    `scale` before the `measure` is taken. A field is forecast through its `basis`.
    """

    series: Array
    starts: Sequence[int]
    steps: int
    season: int = 0
    measure: Measure = rmse
    scale: float = 1.0
    basis: Array | None = None

    @property
    def histories(self) -> list[Array]:
        """The rows before each start. A missing value is replaced by the last known one."""
        filled = pd.DataFrame(self.series).ffill().to_numpy()
        return [filled[:start] for start in self.starts]

    @property
    def truth(self) -> Array:
        """The rows that follow the starts, one start below the other."""
        return np.vstack([self.series[start : start + self.steps] for start in self.starts])


def _spread(first: int, last: int, count: int) -> list[int]:
    return np.linspace(first, last, count).astype(int).tolist()


def _hourly_task(series: Array, starts: Sequence[int]) -> Task:
    """The error is the MASE: the mean absolute error over that of repeating yesterday."""
    training = series[: starts[0]]
    return Task(series[:, None], starts, 48, 24, mae, mae(training[24:] - training[:-24]))


def _m4_hourly(folder: Path) -> Iterator[Task]:
    with np.load(folder / "series/m4-hourly.npz") as file:
        padded, tests = file["train"].astype(float), file["test"].astype(float)
    for row, test in zip(padded, tests, strict=True):
        training = row[~np.isnan(row)]
        yield _hourly_task(np.concatenate([training, test]), [len(training)])


def _weather(folder: Path) -> Iterator[Task]:
    year = hourly(folder, "JFK")
    for column in ("temp", "dewp", "wind_speed", "pressure"):
        yield _hourly_task(year[column].to_numpy(), _spread(6000, len(year) - 48, 40))


def _laser(folder: Path) -> Iterator[Task]:
    series = pd.read_csv(folder / "series/laser.csv")[["intensity"]].to_numpy(float)[:1100]
    yield Task(series, [1000], 100, measure=mse, scale=float(series[1000:].std()))


def _sunspots(folder: Path) -> Iterator[Task]:
    table = pd.read_csv(folder / "series/sunspots.csv")
    starts = table.index[table.year.between(1921, 1979)].tolist()
    yield Task(table[["sunspots"]].to_numpy(float), starts, 1, season=11)


def _river(folder: Path) -> Iterator[Task]:
    flow = pd.read_csv(folder / "river.csv")[["flow"]].to_numpy(float)
    yield Task(flow, _spread(730, len(flow) - 14, 40), 14, 365, scale=float(flow[:730].std()))


def _field(
    file: str, starts: Sequence[int], steps: int, season: int, modes: int, folder: Path
) -> Iterator[Task]:
    """Points that are ever NaN are land. The mean and the modes are those of the training rows."""
    field = xr.load_dataarray(folder / file).transpose("time", ...)
    snapshots = field.values.reshape(len(field), -1).astype(float)
    snapshots = snapshots[:, ~np.isnan(snapshots).any(axis=0)]
    pod = PCA(modes, svd_solver="full").fit(snapshots[: starts[0]])
    yield Task(snapshots - pod.mean_, starts, steps, season, basis=pod.components_.T)


SETS: dict[str, Callable[[Path], Iterator[Task]]] = {
    "m4_hourly": _m4_hourly,
    "laser": _laser,
    "sunspots": _sunspots,
    "river": _river,
    "weather": _weather,
    "air_field": partial(_field, "fields/temperature.nc", range(552, 721, 12), 24, 24, 20),
    "sea_field": partial(_field, "fields/sea-surface.nc", range(42, 52), 3, 12, 5),
}
