"""A field's forecaster: a reduced or a local model, whichever forecasts held-out data better."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.fields.basis import Decomposition
from echoshift.fields.field import Field, Run
from echoshift.fields.grid import Grid, surveyed
from echoshift.fields.lattice import Lattice
from echoshift.fields.local_fitting import Learner, TooFewRowsError
from echoshift.fields.local_forecaster import LocalForecaster, resized
from echoshift.fields.outlook import FieldOutlook, ratio, score
from echoshift.fields.reduced import MOST_MODES, Given, Reduced
from echoshift.forecast.backtest import MOST_STARTS, Backtest
from echoshift.forecast.estimator import MOST_COMPONENTS, MOST_VALUES, require_room
from echoshift.forecast.histories import read_inputs
from echoshift.forecast.report import history_sentence, horizon_sentence, skill_table
from echoshift.forecast.skill import Skill
from echoshift.machine import working
from echoshift.recordings.forms import Data, Layout
from echoshift.recordings.runs import Runs
from echoshift.recordings.sampling import SAME_RATE, Sampling

Model = Reduced | LocalForecaster
NEARLY_ALL, FEW_MODES = 1e-4, 16  # So little of the variance is left by a flow of low rank.
FILLING_MODES = 32  # That a local model keeps, to fill gaps in a history.
FEWEST_ROWS = 60  # With fewer, the modes' coefficients are too short a series to learn.


def _split(inputs: Data, runs: str | None) -> Data:
    return Runs(inputs, runs).split(inputs)


def _chosen(given: Given, sample: Array) -> Model:
    """Try first the kind of model that is likelier to win, since it may spare the other's search.

    A local model has no place for known inputs, so with those only the modes are tried.
    """
    suits = given.inputs is None and Lattice.suits(given.grid)
    lattice = Lattice.of(given.grid, sample) if suits else None
    modes, long_enough = (
        Decomposition.of(sample, MOST_MODES),
        sum(map(len, given.runs)) >= FEWEST_ROWS,
    )
    rank, found = modes.rank_for(NEARLY_ALL), list[Model]()
    if not lattice or (long_enough and rank <= FEW_MODES):
        found += filter(None, [Reduced.fit(given, modes, None)])
        skill = found[0].skill
        if not lattice or score(skill.leads, skill.rmse[0, :, 0] ** 2) < NEARLY_ALL:
            return found[0]
    # Uneven times leave a local model too few rows. The modes can still be interpolated.
    with working("fitting a local model"), suppress(*[TooFewRowsError] * long_enough):
        found.append(Learner(given, lattice, modes.basis(min(rank, FILLING_MODES)), sample).fit())
    if long_enough and rank > FEW_MODES:
        found += filter(None, [Reduced.fit(given, modes, found[0].skill if found else None)])
    return found[ratio(found[-1].skill, found[0].skill) < 1]


@dataclass(frozen=True, eq=False)
class FieldForecaster:
    grid: Grid
    sampling: Sampling
    known: Layout | None  # Of the inputs.
    model: Model
    source: FieldForecaster | None = None  # That it was adapted from.

    @classmethod
    def fit(
        cls, field: Field, inputs: Data, runs: str | None, washout: int | None, seed: int
    ) -> FieldForecaster:
        (grid, sample), inputs = surveyed(field, seed), _split(inputs, runs)
        known = None if inputs is None else Layout.of(inputs, "inputs", MOST_COMPONENTS)
        sampling = Sampling.of(field.clocks)
        given = Given(grid, grid.runs(field), sampling, inputs, known, washout, seed)
        return cls(grid, sampling, known, _chosen(given, sample))

    def adapted(
        self,
        field: Field,
        inputs: Data,
        runs: str | None,
        washout: int | None,
        seed: int,
        mu: float | None,
    ) -> FieldForecaster:
        if mu is not None and not mu >= 0:
            raise ValueError(f"μ must be zero or more, not {mu}")
        source = self.source or self
        grid, model, first = source.grid, source.model, field.runs[0]
        if isinstance(model, LocalForecaster) and not grid.matched(first):
            grid = resized(grid, first, any_spacing=True)[0]
        own = grid.runs(field)
        given = Given(grid, own, self.sampling, _split(inputs, runs), self.known, washout, seed)
        read_inputs(given.inputs, self.known, field.clocks)
        sample = grid.sample(own, seed)
        if isinstance(model, LocalForecaster):
            modes, lattice = (
                Decomposition.of(sample, FILLING_MODES),
                Lattice.on(grid, model.endings),
            )
            with working("adapting a local model"):
                learner = Learner(given, lattice, modes.basis(modes.rank_for(NEARLY_ALL)), sample)
                return replace(source, grid=grid, model=learner.adapted(model, mu), source=source)
        found = replace(source, model=model.adapted(given, sample, mu), source=source)
        assert isinstance(found.model, Reduced)
        # The target may have structures that the source's modes lack.
        if (
            mu in (None, 0)
            and found.model.basis.remainders.mean() > 2 * model.basis.remainders.mean()
        ):
            own_model = _chosen(given, sample)
            if ratio(own_model.skill, found.model.skill) < 1:
                return replace(found, model=_as_scratch(own_model))
        return found

    @property
    def skill(self) -> Skill:
        """In the user's units, or in each variable's deviation if their units differ."""
        return self.model.skill._replace(rmse=self.model.skill.rmse * self.grid.unit)

    def _require_interval(self, run: Run) -> None:
        """Only the modes are interpolated in time."""
        wanted, own = self.sampling.interval_for(run.clock), Sampling.of([run.clock])
        if isinstance(self.model, Reduced) or not wanted or len(run) < 2 or self.sampling.calendar:
            return
        if not np.isclose(own.interval, wanted, SAME_RATE, 0):
            raise ValueError(
                f"the history is sampled every {own.interval:.6g}, and the model's data were "
                f"every {wanted:.6g}"
            )

    def runs_of(self, field: Field) -> list[Run]:
        for run in field.runs:
            self._require_interval(run)
        return self.grid.runs(field) if isinstance(self.model, Reduced) else field.runs

    def outlooks(
        self, field: Field, steps: int, inputs: Data, runs: str | None
    ) -> list[FieldOutlook]:
        require_room(steps * sum(len(Grid.of(run.data).valid) for run in field.runs))
        known = read_inputs(_split(inputs, runs), self.known, field.clocks)
        pairs = zip(self.runs_of(field), known, strict=True)
        return [self.model.outlook(self.grid, run, own, steps) for run, own in pairs]

    def datasets(
        self, field: Field, outlooks: Sequence[FieldOutlook], part: Callable[[FieldOutlook], Array]
    ) -> list[xr.Dataset]:
        """Return one Dataset for each part of the field, with its points in that part's order.

        `part` gives values shaped (step, value), or (sample, step, value).
        """
        waiting, found = list(outlooks), []
        frames = field.following(self.sampling, len(outlooks[0].values))
        for frame, history in zip(frames, field.parts, strict=True):
            own = [waiting.pop(0) for _ in range(frame.sizes.get("member", 1))]
            values, grid = np.stack(list(map(part, own)), axis=-3), own[0].grid
            if values.ndim > 3:
                frame = frame.expand_dims(sample=len(values))
            answer = grid.dataset(frame, values)
            answer = answer.rename(
                {grid.names[0]: next(iter(history))} if len(history) == 1 else {}
            )
            found.append(_in_order_of(answer, history))
        return found

    def backtest(self, field: Field, steps: int, inputs: Data, runs: str | None) -> Backtest:
        known = read_inputs(_split(inputs, runs), self.known, field.clocks)
        needed = self.model.washout + steps
        places = [
            (run, own, int(end) + 1 - steps)
            for run, own in zip(self.runs_of(field), known, strict=True)
            for end in np.flatnonzero(run.ages(self.sampling) + 1 >= needed)
        ]
        if not places:
            raise ValueError(f"a test needs {needed} snapshots without a gap")
        require_room(values := steps * len(Grid.of(places[0][0].data).valid))
        count = min(MOST_STARTS, len(places), max(MOST_VALUES // values, 1))
        squares, covered, broken = [], [], 0
        for run, own, row in (
            places[k] for k in np.linspace(0, len(places) - 1, count).astype(int)
        ):
            found = self.model.outlook(self.grid, run.until(row), own and own[: row + steps], steps)
            rows = found.grid.read(found.grid.matched(run) or run, slice(row - 1, row + steps))
            errors = found.values - rows[1:]
            squares.append(np.nanmean(np.square([errors, rows[:1] - rows[1:]]), axis=-1))
            covered.append((abs(errors) <= found.half_widths())[np.isfinite(errors)].mean())
            broken += not found.sound[-1]
        rmse, persistence = self.grid.unit * np.sqrt(np.nanmean(squares, axis=0))[..., None]
        return Backtest(count, rmse, persistence, np.array([np.mean(covered)]), broken)

    def report(self) -> str:
        skill = self.skill
        lines = [f"{self.grid.subject}: RMSE of held-out forecasts", *skill_table(skill, 0)]
        lines += [horizon_sentence(skill)]
        if skill.breakdowns:
            lines += [f"{skill.breakdowns:.0%} of its long runs broke down."]
        lines += self.model.described()
        return "\n".join([*lines, history_sentence(self.model.washout, "snapshot")])


def _as_scratch(model: Model) -> Model:
    if isinstance(model, Reduced):
        return replace(model, tuned=replace(model.tuned, origin="scratch"))
    return replace(model, origin="scratch")


def _in_order_of(answer: xr.Dataset, history: xr.Dataset) -> xr.Dataset:
    """Return the answer with the history's own coordinates of space, in their order."""
    grid = Grid.of(history)
    for name, axis in grid.axes.items():
        if name in answer.coords and not np.array_equal(answer[name], axis.values):
            ranks = np.argsort(axis.values, kind="stable").argsort()
            answer = answer.isel({name: answer[name].values.argsort(kind="stable")[ranks]})
    shared = {
        c.name: history[c.name].variable
        for c in grid.coordinates
        if set(c.dims) <= set(answer.dims)
    }
    return answer.assign_coords(shared)
