"""The forecaster, for series and for fields."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from echoshift.esn.readout import Array
from echoshift.estimators.threads import restoring_threads
from echoshift.fields import model_file
from echoshift.fields.field import Field, is_field
from echoshift.fields.forecasting import FieldForecaster
from echoshift.fields.kinds import FORECASTER, holds
from echoshift.fields.outlook import FieldOutlook
from echoshift.forecast.backtest import Backtest
from echoshift.forecast.estimator import SeriesForecaster
from echoshift.models.pod import OneStepModel
from echoshift.recordings.forms import Data


def _require_count(name: str, value: int) -> None:
    if not (isinstance(value, int | np.integer) and value >= 1):
        raise ValueError(f"{name} must be a whole number, at least 1, not {value}")


class Forecaster(SeriesForecaster):
    """Forecasts a series or a field from its own past, and from any known inputs.

    Parameters
    ----------
    settings : ForecastSettings, optional
        Without them, it chooses its model by closed-loop validation. With them it is the fixed
        reservoir of Lesjak & Doan, which takes no inputs, has no band and answers in arrays.
    model : callable, optional
        Advances states shaped (run, component) by one sampling interval, however roughly. With it
        the forecaster is Lesjak & Doan's hybrid B.
    basis : ndarray of shape (component, mode), optional
        Orthonormal columns. The forecaster then works on their coefficients, and so must `model`.
        This is their hybrid A.
    washout : int, optional
        The most rows that a history must have. With `settings`, it is the rows that only warm the
        reservoir up, 100 by default.
    seed : int
        Of the random nodes, and of `sample`.
    missing : number, str or list of them, optional
        Further codes for a missing value, or "none" to take every number as measured.
    time : str, optional
        The column or dimension that holds the time, or "none" to take the rows as evenly spaced.
        By default it is the index, or a column that holds dates or is called time.
    runs : str, optional
        The column, index level or dimension that tells independent runs apart. A table's forecasts
        then have it as the first level of their index.

    Notes
    -----
    A series is shaped (time, component), as NumPy, pandas or xarray data or a list of them. A field
    is xarray data with dimensions of space, or the path of a NetCDF file or a folder of snapshots.
    With `settings`, `model` or `basis`, the points along one dimension are a series' components.

    Examples
    --------
    >>> tone = np.sin(np.arange(600) / 5)
    >>> forecast = Forecaster().fit(tone[:500]).predict(tone[:500], steps=100)
    >>> bool(abs(forecast - tone[500:]).max() < 1e-6)
    True
    """

    def _of_field(self) -> FieldForecaster | None:
        return getattr(self, "field_", None)

    def _holding(self, fitted: FieldForecaster) -> Self:
        self.field_, self.mu_ = fitted, fitted.model.mu
        return self

    def _field(self, data: Data) -> Field:
        return Field.of(data, self.time, self.runs, self.missing)

    @restoring_threads()
    def fit(self, series: Data, inputs: Data = None) -> Self:
        """Learn the series or field, and forget any earlier target. `inputs` have the same rows."""
        own_model = any(each is not None for each in (self.settings, self.model, self.basis))
        if own_model or not is_field(series, self.runs):
            super().fit(series, inputs)
            self.__dict__.pop("field_", None)
            return self
        given = self._field(series), inputs, self.runs, self.washout, self.seed
        self._holding(FieldForecaster.fit(*given))
        for name in ("fitted_", "layout_", "inputs_"):
            self.__dict__.pop(name, None)
        return self

    @restoring_threads()
    def adapt(self, series: Data, mu: float | None = None, inputs: Data = None) -> Self:
        if not (fitted := self._of_field()):
            return super().adapt(series, mu, inputs)
        given = self._field(series), inputs, self.runs, self.washout, self.seed
        return clone(self)._holding(fitted.adapted(*given, mu))

    def outlooks(self, history: Data, steps: int, inputs: Data = None) -> list[Any]:
        if not (fitted := self._of_field()):
            return super().outlooks(history, steps, inputs)
        _require_count("steps", steps)
        return fitted.outlooks(self._field(history), steps, inputs, self.runs)

    def _fields(
        self, history: Data, steps: int, inputs: Data, *parts: Callable[[FieldOutlook], Array]
    ) -> list[Data]:
        """Forecast once, and return each of these parts of that in the history's form."""
        field, outlooks = (own := self._field(history)), self.outlooks(own, steps, inputs)
        return [field.in_its_form(self.field_.datasets(field, outlooks, part)) for part in parts]

    def forecasts(self, history: Data, steps: int, inputs: Data = None) -> list[Array]:
        if self._of_field():
            raise ValueError("for a field, call predict and predict_band")
        return super().forecasts(history, steps, inputs)

    def predict(self, history: Data, steps: int, inputs: Data = None) -> Data:
        if not self._of_field():
            return super().predict(history, steps, inputs)
        return self._fields(history, steps, inputs, lambda each: each.values)[0]

    def predict_band(self, history: Data, steps: int, inputs: Data = None) -> tuple[Data, Data]:
        if not self._of_field():
            return super().predict_band(history, steps, inputs)
        low, high = self._fields(history, steps, inputs, FieldOutlook.low, FieldOutlook.high)
        return low, high

    def extrapolated(self, history: Data, steps: int, inputs: Data = None) -> Data:
        if not self._of_field():
            return super().extrapolated(history, steps, inputs)
        return self._fields(history, steps, inputs, FieldOutlook.flags)[0]

    def sample(
        self, history: Data, steps: int, count: int, inputs: Data = None, seed: int | None = None
    ) -> Data:
        if not self._of_field():
            return super().sample(history, steps, count, inputs, seed)
        _require_count("count", count)
        seed = self.seed if seed is None else seed
        return self._fields(history, steps, inputs, lambda each: each.drawn(count, seed))[0]

    def smooth(self, series: Data, inputs: Data = None) -> Data:
        if self._of_field():
            raise ValueError("a field is not smoothed: fit a forecaster to some of its points")
        return super().smooth(series, inputs)

    def backtest(self, series: Data, steps: int, inputs: Data = None) -> Backtest:
        if not (fitted := self._of_field()):
            return super().backtest(series, steps, inputs)
        _require_count("steps", steps)
        return fitted.backtest(self._field(series), steps, inputs, self.runs)

    @property
    def horizon_(self) -> int:
        """The lead up to which held-out forecasts beat both persistence and the mean."""
        fitted = self._of_field()
        return fitted.skill.lead_over("persistence", "mean")[1] if fitted else super().horizon_

    def report(self) -> str:
        return fitted.report() if (fitted := self._of_field()) else super().report()

    def save(self, path: str | PathLike[str]) -> None:
        if not (fitted := self._of_field()):
            return super().save(path)
        contents = {"fitted": fitted, "parameters": self.get_params()}
        return model_file.write(Path(path), FORECASTER, contents)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        if not holds(Path(path), FORECASTER):
            return super().load(path, model)
        if model is not None:
            raise ValueError(f"{path} is no hybrid: pass no model")
        contents = model_file.read(Path(path), FORECASTER)
        return cls(**contents["parameters"])._holding(contents["fitted"])
