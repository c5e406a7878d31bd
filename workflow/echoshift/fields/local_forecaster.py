"""A local model with all that its forecasts need: its grid's ends, its range and its errors."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import FAMILIAR
from echoshift.fields.basis import Basis
from echoshift.fields.field import Run
from echoshift.fields.grid import SAME_PLACE, Grid
from echoshift.fields.lattice import Lattice
from echoshift.fields.local import Local
from echoshift.fields.local_trials import guarded
from echoshift.fields.outlook import FieldOutlook
from echoshift.forecast.report import ORIGINS, settings_text
from echoshift.forecast.skill import Skill
from echoshift.messages import notes
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import MARGIN


def _spacings(grid: Grid) -> dict[str, float]:
    numeric = ((n, a.values) for n, a in grid.axes.items() if isinstance(a.values, np.ndarray))
    return {name: float(np.diff(values.astype(float)).mean()) for name, values in numeric}


def resized(home: Grid, run: Run, any_spacing: bool = False) -> tuple[Grid, Run]:
    """Return the grid of a run on other points than `home`, with the same axes and scales."""
    data = home.named(run).data.transpose(..., *home.variables[0].dims)
    ours, theirs = _spacings(home), _spacings(Grid.of(data))
    for name in ours.keys() & theirs.keys():
        if not (any_spacing or np.isclose(abs(theirs[name]), abs(ours[name]), SAME_PLACE, 0)):
            raise ValueError(
                f"the points along {name!r} are {abs(theirs[name]):.6g} apart, and the model's "
                f"were {abs(ours[name]):.6g}. Interpolate the field, or adapt the model to it"
            )
        data = data.isel({name: slice(None, None, 1 if theirs[name] * ours[name] > 0 else -1)})
    grid, run = replace(Grid.of(data), scales=home.scales), replace(run, data=data)
    recent = grid.read(run, slice(-grid.block_rows, None))
    grid = replace(grid, valid=~np.isnan(recent).all(axis=0))
    if not (grid.valid.any() and Lattice.suits(grid)):
        raise ValueError("the variables must have values on the same points, at least 4 each way")
    return grid, run


@dataclass(frozen=True, eq=False)
class LocalForecaster:
    model: Local
    settings: dict[str, float]
    origin: str  # fit, scratch, reuse or transfer.
    endings: list[str]
    sampling: Sampling
    basis: Basis  # It fills gaps in a history on the model's own grid.
    extremes: Array  # (2, variable)
    skill: Skill
    band: Skill  # The same, but after `adapt` it has later leads from the source.
    shock: float

    @property
    def mu(self) -> float:
        return {"transfer": self.settings["ridge"], "scratch": 0}.get(self.origin, np.inf)

    @property
    def washout(self) -> int:
        return self.model.delays

    def described(self) -> list[str]:
        axes = ", ".join(self.endings)
        return [
            f"Model: a local one, whose weights all points share{ORIGINS[self.origin]} "
            f"({settings_text(self.settings)}).",
            f"The grid's ends are taken to be {axes}. It serves any grid of the same spacing.",
        ]

    def _recent(self, grid: Grid, run: Run, own_grid: bool) -> tuple[Array, bool]:
        """Return the snapshots to start from, and whether a gap in them had to be filled."""
        delays = self.model.delays
        if run.ages(self.sampling)[-1] + 1 < delays:
            raise ValueError(f"a history must end in {delays} snapshots at the model's interval")
        given = grid.read(run, -np.arange(1, delays + 1))
        if np.isnan(rows := self.basis.filled(given) if own_grid else given).any():
            raise ValueError("the history's last snapshots have gaps that cannot be filled")
        return rows.reshape(1, delays, len(grid.variables), -1), bool(np.isnan(given).any())

    def _excess(self, values: Array) -> Array:
        """Return how far each of (row, variable, point) lies beyond the data, in their range."""
        outside = np.fmax(self.extremes[0] - values.min(-1), values.max(-1) - self.extremes[1])
        return (outside / (np.ptp(self.extremes, axis=0) + 1e-300)).max(axis=-1)

    def outlook(self, home: Grid, run: Run, inputs: Recording | None, steps: int) -> FieldOutlook:
        matched = home.matched(run)
        grid, run = (home, matched) if matched else resized(home, run)
        lattice, (recent, filled) = (
            Lattice.on(grid, self.endings),
            self._recent(grid, run, bool(matched)),
        )

        def runs(count: int, shock: float = 0.0, seed: int = 0) -> Array:
            starts, found = (
                np.repeat(recent, count, axis=0),
                np.empty((steps, count, *recent.shape[2:])),
            )
            path = guarded(self.model, lattice, starts, self.extremes, shock, seed)
            for step, values in enumerate(islice(path, steps)):
                found[step] = values
            return found.swapaxes(0, 1)

        values, strangeness = runs(1)[0], max(self._excess(recent[0]).max(), 0)
        sound, mean = np.isfinite(values[:, 0, 0]), self.basis.mean.reshape(len(grid.variables), -1)
        values[~sound] = mean if matched else mean.mean(axis=1, keepdims=True)
        if strangeness > MARGIN:
            notes.warning("A history lies far outside the range that was fitted.")
        if not sound[-1]:
            notes.warning(
                "The model broke down at step %d. From there on, the rows are the data's mean, "
                "and are marked as extrapolated.",
                sound.sum() + 1,
            )

        def half_widths() -> Array:
            opening = np.where(sound, min(strangeness / MARGIN, 1) ** 2, 1)[:, None]
            own = self.band.unexplained(np.arange(1.0, steps + 1))
            return np.maximum(own, opening * np.ptp(self.band.spread, axis=0) / 2)[:, grid.owners]

        def samples(count: int, seed: int) -> Array:
            return runs(count, self.shock, seed).reshape(count, steps, -1)

        excess = np.maximum.accumulate(np.maximum(self._excess(values), strangeness))
        doubtful = ~sound | (excess > FAMILIAR) | filled
        return FieldOutlook(grid, values.reshape(steps, -1), sound, doubtful, half_widths, samples)
