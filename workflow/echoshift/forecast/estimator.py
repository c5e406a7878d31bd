"""Closed-loop forecasts of users' own series."""

from collections.abc import Sequence
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from echoshift.esn.readout import Array
from echoshift.forecast import fitting, histories, model_file
from echoshift.forecast.backtest import MOST_STARTS, Backtest
from echoshift.forecast.fixed import Fixed
from echoshift.forecast.network import ForecastSettings
from echoshift.forecast.outlook import Outlook
from echoshift.forecast.report import summary
from echoshift.forecast.tuned import Tuned
from echoshift.models.pod import OneStepModel
from echoshift.recordings.cleaning import Missing, cleaned
from echoshift.recordings.continuation import continued, following, with_samples
from echoshift.recordings.forms import (
    Data,
    Layout,
    is_flat,
    is_several,
    require_time,
    shaped_like,
)
from echoshift.recordings.recording import Recording
from echoshift.recordings.runs import Runs
from echoshift.recordings.training import on_grid, screened

MOST_COMPONENTS = 10_000  # Larger fields should be reduced by POD first.
MOST_VALUES = 50_000_000  # Of one call's forecasts. With the band, they take a few GB.


def require_room(values: int) -> None:
    if values > MOST_VALUES:
        raise ValueError(f"that is over {MOST_VALUES:,} values: ask for fewer steps or samples")


class SeriesForecaster(BaseEstimator):  # type: ignore[misc]
    """The forecaster of series. `echoshift.Forecaster` adds fields, and lists the parameters."""

    def __init__(
        self,
        settings: ForecastSettings | None = None,
        model: OneStepModel | None = None,
        basis: Array | None = None,
        washout: int | None = None,
        seed: int = 0,
        missing: Missing = None,
        time: str | None = None,
        runs: str | None = None,
    ) -> None:
        self.settings, self.model, self.basis = settings, model, basis
        self.washout, self.seed, self.missing = washout, seed, missing
        self.time, self.runs = time, runs

    def _checked_basis(self, rows: int) -> Array | None:
        if self.basis is None:
            return None
        basis = np.ascontiguousarray(self.basis, np.float64)
        if (
            basis.ndim != 2
            or len(basis) != rows
            or not np.allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=1e-6)
        ):
            raise ValueError(f"basis must have orthonormal columns of length {rows}")
        return basis

    def _take(self, layout: Layout, inputs: Layout | None, fitted: Tuned | Fixed) -> Self:
        self.layout_, self.inputs_, self.fitted_, self.mu_ = layout, inputs, fitted, fitted.mu
        return self

    def fit(self, series: Data, inputs: Data = None) -> Self:
        """Learn the series, and forget any earlier target. `inputs` have the same rows."""
        if (self.washout or 0) < 0:
            raise ValueError(f"washout must not be negative, not {self.washout}")
        if self.settings and inputs is not None:
            raise ValueError("the paper's fixed model takes no inputs: leave out the settings")
        runs = Runs(series, self.runs, required=True)
        series, inputs = runs.split(series), runs.split(inputs)
        layout = Layout.of(series, "u", MOST_COMPONENTS, self.time)
        known = None if inputs is None else Layout.of(inputs, "inputs", MOST_COMPONENTS, self.time)
        recordings, count = histories.with_inputs(series, inputs, layout, known), len(layout.names)
        require_time(recordings, self.time)
        options = self.model, self._checked_basis(count), self.washout, self.seed, self.missing
        if self.settings:
            return self._take(layout, known, Fixed.fit(recordings, self.settings, *options))
        return self._take(layout, known, fitting.fit(recordings, count, *options))

    def adapt(self, series: Data, mu: float | None = None, inputs: Data = None) -> Self:
        """Return a new forecaster for a target. One with `settings` is also adapted in place."""
        check_is_fitted(self)
        if mu is not None and not mu >= 0:
            raise ValueError(f"μ must be zero or more, not {mu}")
        recordings = self._series(series, inputs)
        if isinstance(self.fitted_, Fixed):
            return copy(self._take(self.layout_, None, self.fitted_.adapted(recordings, mu)))
        adapted = fitting.adapt(self.fitted_, recordings, mu, self.washout, self.seed)
        return copy(self)._take(self.layout_, self.inputs_, adapted)

    def _histories(self, history: Data, steps: int, count: int = 1) -> list[Recording]:
        check_is_fitted(self)
        recordings = self.layout_.read(Runs(history, self.runs).split(history))
        if not (isinstance(steps, int | np.integer) and steps >= 1):
            raise ValueError(f"steps must be a whole number, at least 1, not {steps}")
        require_room(count * steps * len(recordings) * len(self.layout_.names))
        return recordings

    def _tuned(self) -> Tuned:
        check_is_fitted(self)
        if not isinstance(self.fitted_, Tuned):
            raise ValueError(
                "the paper's fixed model has no band or report: leave out the settings"
            )
        return self.fitted_

    def outlooks(self, history: Data, steps: int, inputs: Data = None) -> list[Outlook]:
        """Return the forecast of each history, with its band and its flags."""
        recordings, tuned = self._histories(history, steps), self._tuned()
        inputs = Runs(history, self.runs).split(inputs)
        pairs = zip(
            recordings, histories.read_inputs(inputs, self.inputs_, recordings), strict=True
        )
        return tuned.outlooks([tuned.reader.read(own, known, steps) for own, known in pairs])

    def forecasts(self, history: Data, steps: int, inputs: Data = None) -> list[Array]:
        """Return each history's forecast and band, shaped (3, step, component)."""
        return [np.array([o.values, *o.band]) for o in self.outlooks(history, steps, inputs)]

    def _in_runs(self, history: Data, values: Sequence[Array]) -> Data:
        history = Runs(history, self.runs).split(history)
        recordings, sampling = self.layout_.read(history), self.fitted_.sampling
        rows = (following(each, sampling, len(values[0])) for each in recordings)
        return continued(history, list(zip(rows, values, strict=True)), self.layout_.names)

    def _shaped(self, history: Data, values: Sequence[Array]) -> Data:
        return Runs(history, self.runs).stacked(self._in_runs(history, values))

    def predict(self, history: Data, steps: int, inputs: Data = None) -> Data:
        """Return the `steps` rows that follow `history`, in its form and with their times."""
        check_is_fitted(self)
        if isinstance(self.fitted_, Tuned):
            return self._shaped(history, [o.values for o in self.outlooks(history, steps, inputs)])
        recordings = self._histories(history, steps)
        histories.read_inputs(inputs, self.inputs_, recordings)
        found = self.fitted_.forecast(recordings, steps)
        return found if len(found) > 1 or is_several(history) else found[0]

    def predict_band(self, history: Data, steps: int, inputs: Data = None) -> tuple[Data, Data]:
        """Return the low and high edges of a band that should hold 90% of the true values."""
        found = self.forecasts(history, steps, inputs)
        low, high = (self._shaped(history, [each[edge] for each in found]) for edge in (1, 2))
        return low, high

    def extrapolated(self, history: Data, steps: int, inputs: Data = None) -> Data:
        """Return, in the form of `predict`, whether each value should be distrusted."""
        found = self.outlooks(history, steps, inputs)
        width = len(self.layout_.names)
        return self._shaped(history, [np.tile(o.extrapolated[:, None], width) for o in found])

    def sample(
        self, history: Data, steps: int, count: int, inputs: Data = None, seed: int | None = None
    ) -> Data:
        """Return `count` possible futures, like `predict` but with a first axis `sample`."""
        if not (isinstance(count, int | np.integer) and count >= 1):
            raise ValueError(f"count must be a whole number, at least 1, not {count}")
        self._histories(history, steps, count)
        outlooks = self.outlooks(history, steps, inputs)
        found = np.stack(
            [o.samples(count, self.seed if seed is None else seed) for o in outlooks], 1
        )
        places = self._in_runs(history, list(np.arange(found[0].size).reshape(found.shape[1:])))
        return Runs(history, self.runs).stacked(with_samples(places, found.reshape(count, -1)))

    def _series(self, series: Data, inputs: Data) -> list[Recording]:
        check_is_fitted(self)
        runs = Runs(series, self.runs)
        return histories.with_inputs(
            runs.split(series), runs.split(inputs), self.layout_, self.inputs_
        )

    def smooth(self, series: Data, inputs: Data = None) -> Data:
        """Return the series without its measurement noise, in its own form."""
        from echoshift.forecast.smoothing import smoothed  # It needs scipy.signal, a slow import.

        recordings, tuned = self._series(series, inputs), self._tuned()
        names, found = self.layout_.names, []
        recordings = screened(recordings, len(names), self.missing)
        data = histories.to_learn(recordings, len(names), tuned.sampling)
        for recording, gridded in zip(recordings, data, strict=True):
            positions = on_grid(recording, tuned.sampling, gaps=False)[0]
            grid = smoothed(tuned, gridded)
            rows = np.arange(len(grid))
            own = np.column_stack([np.interp(positions, rows, each) for each in grid.T])
            found.append(own[:: -1 if recording.was_reversed else 1])
        runs = Runs(series, self.runs)
        return runs.in_rows(shaped_like(runs.split(series), found, names, is_flat(series)))

    def backtest(self, series: Data, steps: int, inputs: Data = None) -> Backtest:
        """Forecast `steps` rows from up to 40 starts in a series that was not fitted."""
        recordings, tuned = self._series(series, inputs), self._tuned()
        self._histories(series, steps, MOST_STARTS)
        recordings = cleaned(recordings, self.missing)
        data = histories.to_learn(recordings, len(self.layout_.names), tuned.sampling)
        return Backtest.of(tuned, data, steps)

    @property
    def horizon_(self) -> int:
        """The lead up to which held-out forecasts beat both persistence and the mean."""
        if not isinstance(getattr(self, "fitted_", None), Tuned):
            raise AttributeError("only a forecaster that has tuned itself has a horizon_")
        return self._tuned().horizon

    def report(self) -> str:
        """Return what `echoshift forecast` prints."""
        return summary(self._tuned(), self.layout_.columns)

    def save(self, path: str | PathLike[str]) -> None:
        """A hybrid's `model` is code, which is not saved: `load` needs it again."""
        check_is_fitted(self)
        names = "settings", "washout", "seed", "missing", "time", "runs"
        contents = {"layout": self.layout_, "inputs": self.inputs_, "fitted": self.fitted_}
        parameters = {name: getattr(self, name) for name in names}
        model_file.write(Path(path), contents | {"parameters": parameters}, self.model)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        contents = model_file.read(Path(path), model)
        parameters = contents.pop("parameters") | {"basis": contents["fitted"].basis}
        return cls(model=model, **parameters)._take(**contents)
