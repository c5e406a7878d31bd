"""The forecaster, for series and for fields."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from echoshift.esn.readout import Array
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

    Attributes
    ----------
    mu_ : float
        The transfer rate that `adapt` used. 0 is the target alone, and inf the source alone.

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

    def fit(self, series: Data, inputs: Data = None) -> Self:
        """Learn a series or a field, and forget any earlier target.

        Parameters
        ----------
        series : data of shape (time, component) or (time,)
            What is to be forecast, with NaN in any gaps.
        inputs : data of shape (time, input), optional
            Signals that drive the series, and whose future will be known.

        Returns
        -------
        Forecaster
            This estimator.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> forecaster.predict(tone[:200], steps=3).shape
        (3,)
        """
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

    def adapt(self, series: Data, mu: float | None = None, inputs: Data = None) -> Self:
        """Adapt the model to a short series of a similar system.

        Parameters
        ----------
        series : data of shape (time, component) or (time,)
            The target, in the source's columns.
        mu : float, optional
            A fixed transfer rate, from 0 for the target alone to inf for the source alone. By
            default, forecasts within the target choose it.
        inputs : data of shape (time, input), optional
            The target's known inputs.

        Returns
        -------
        Forecaster
            A new forecaster. This one is unchanged, unless it has `settings`.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> faster = np.sin(np.arange(130) / 4)
        >>> forecast = forecaster.adapt(faster[:100]).predict(faster[:100], steps=30)
        >>> np.allclose(forecast, faster[100:], atol=1e-6)
        True
        """
        if not (fitted := self._of_field()):
            return super().adapt(series, mu, inputs)
        given = self._field(series), inputs, self.runs, self.washout, self.seed
        return clone(self)._holding(fitted.adapted(*given, mu))

    def outlooks(self, history: Data, steps: int, inputs: Data = None) -> list[Any]:
        """Forecast once, and give all that goes with each forecast as plain arrays.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        inputs : data of shape (time + steps, input), optional
            The known inputs, as for `predict`.

        Returns
        -------
        list
            For each run of the history, an object with `values` of shape (steps, component), and
            `extrapolated` of shape (steps,). For a series, its `band` has both edges.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> (outlook,) = forecaster.outlooks(tone[:200], steps=10)
        >>> outlook.values.shape, outlook.band.shape
        ((10, 1), (2, 10, 1))
        """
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
        """Give the forecast of a series together with its band, as plain arrays.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        inputs : data of shape (time + steps, input), optional
            The known inputs, as for `predict`.

        Returns
        -------
        list of ndarray of shape (3, steps, component)
            For each run of the history: the forecast, the band's low edge and its high edge.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> forecaster.forecasts(tone[:200], steps=10)[0].shape
        (3, 10, 1)
        """
        if self._of_field():
            raise ValueError("for a field, call predict and predict_band")
        return super().forecasts(history, steps, inputs)

    def predict(self, history: Data, steps: int, inputs: Data = None) -> Data:
        """Forecast the rows that follow a history.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        inputs : data of shape (time + steps, input), optional
            The known inputs, for the history's rows and then for the steps. Those of the steps
            alone will do if the history ends where the fitted series did.

        Returns
        -------
        data of shape (steps, component)
            In the history's form, and with the times that follow it. With `settings` it is an
            array, with a first axis for any runs, and is NaN from where it blows up.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> np.allclose(forecaster.predict(tone[:200], steps=100), tone[200:], atol=1e-6)
        True
        """
        if not self._of_field():
            return super().predict(history, steps, inputs)
        return self._fields(history, steps, inputs, lambda each: each.values)[0]

    def predict_band(self, history: Data, steps: int, inputs: Data = None) -> tuple[Data, Data]:
        """Give a band that should hold 90% of the future measurements.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        inputs : data of shape (time + steps, input), optional
            The known inputs, as for `predict`.

        Returns
        -------
        low, high : data of shape (steps, component)
            The band's edges, in the form of `predict`.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> low, high = forecaster.predict_band(tone[:200], steps=100)
        >>> bool(max(high - low) < 1e-3)  # A pure tone leaves no doubt.
        True
        """
        if not self._of_field():
            return super().predict_band(history, steps, inputs)
        low, high = self._fields(history, steps, inputs, FieldOutlook.low, FieldOutlook.high)
        return low, high

    def extrapolated(self, history: Data, steps: int, inputs: Data = None) -> Data:
        """Tell which values of a forecast to distrust.

        They are flagged from the first step at which the history, the inputs or the forecast have
        left the fitted range, or at which the model has broken down.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        inputs : data of shape (time + steps, input), optional
            The known inputs, as for `predict`.

        Returns
        -------
        data of bool, of shape (steps, component)
            In the form of `predict`.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> [bool(forecaster.extrapolated(size * tone, steps=5).any()) for size in (1, 1.5)]
        [False, True]
        """
        if not self._of_field():
            return super().extrapolated(history, steps, inputs)
        return self._fields(history, steps, inputs, FieldOutlook.flags)[0]

    def sample(
        self, history: Data, steps: int, count: int, inputs: Data = None, seed: int | None = None
    ) -> Data:
        """Draw possible futures, from which the chance of any event can be counted.

        They include the noise of the measurements. A future in which the model breaks down is NaN
        from there on.

        Parameters
        ----------
        history : data of shape (time, component)
            The rows before the forecast. The report says how many are needed.
        steps : int
            The rows to forecast, at the sampling interval.
        count : int
            How many futures to draw.
        inputs : data of shape (time + steps, input), optional
            The known inputs, as for `predict`.
        seed : int, optional
            Of the draws. By default it is the estimator's.

        Returns
        -------
        data of shape (count, steps, component)
            As from `predict`, with a first axis `sample`. For pandas, that is a level of the index.

        Examples
        --------
        >>> noise = np.random.default_rng(0).normal(size=500)
        >>> futures = Forecaster().fit(noise).sample(noise, steps=10, count=1000)
        >>> futures.shape, bool(0.1 < np.mean(futures > 1) < 0.2)  # The exact chance is 0.16.
        ((1000, 10), True)
        """
        if not self._of_field():
            return super().sample(history, steps, count, inputs, seed)
        _require_count("count", count)
        seed = self.seed if seed is None else seed
        return self._fields(history, steps, inputs, lambda each: each.drawn(count, seed))[0]

    def smooth(self, series: Data, inputs: Data = None) -> Data:
        """Take the measurement noise out of a series.

        Each row is estimated from the rows both before and after it, so this is no forecast.

        Parameters
        ----------
        series : data of shape (time, component) or (time,)
            A recording of the fitted system. It may not be a field.
        inputs : data of shape (time, input), optional
            Its known inputs.

        Returns
        -------
        data of shape (time, component) or (time,)
            In the form of `series`.

        Examples
        --------
        >>> tone = np.sin(np.arange(250) / 10)
        >>> noisy = tone + 0.1 * np.random.default_rng(0).normal(size=250)
        >>> bool(np.std(Forecaster().fit(noisy).smooth(noisy) - tone) < 0.05)
        True
        """
        if self._of_field():
            raise ValueError("a field is not smoothed: fit a forecaster to some of its points")
        return super().smooth(series, inputs)

    def backtest(self, series: Data, steps: int, inputs: Data = None) -> Backtest:
        """Forecast from up to 40 starts within a series that was not fitted.

        Parameters
        ----------
        series : data of shape (time, component) or (time,)
            The held-out recording.
        steps : int
            The length of each forecast.
        inputs : data of shape (time, input), optional
            Its known inputs.

        Returns
        -------
        Backtest
            Its `rmse`, and `persistence` for repeating the last row, have the shape (steps,
            component). It also has the band's `coverage`, and counts `starts` and `breakdowns`.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> test = forecaster.backtest(tone[200:], steps=10)
        >>> test.rmse.shape, bool((test.rmse < test.persistence).all())
        ((10, 1), True)
        """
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
        """Describe how held-out forecasts did beside their rivals, as `echoshift forecast` does.

        Returns
        -------
        str
            The errors at several leads, the model, and how its long runs compare with the data.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> forecaster.report().splitlines()[0]
        'u0: RMSE of held-out forecasts'
        """
        return fitted.report() if (fitted := self._of_field()) else super().report()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a NetCDF file. That holds rows of the fitted series too.

        Parameters
        ----------
        path : str or path
            An existing file is replaced only once the new one is complete.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> forecaster.save("forecaster.nc")
        """
        if fitted := self._of_field():
            contents = {"fitted": fitted, "parameters": self.get_params()}
            model_file.write(Path(path), FORECASTER, contents)
        else:
            super().save(path)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        """Read a model that `save` or `echoshift forecast --save` wrote.

        Parameters
        ----------
        path : str or path
            The model's file, from this release or an earlier one.
        model : callable, optional
            A hybrid's one-step model. That is code, so the file can only check that it is the same.

        Returns
        -------
        Forecaster
            It can forecast, and be adapted again.

        Examples
        --------
        >>> tone = np.sin(np.arange(300) / 5)
        >>> forecaster = Forecaster().fit(tone[:200])
        >>> forecaster.save("forecaster.nc")
        >>> Forecaster.load("forecaster.nc").horizon_ == forecaster.horizon_
        True
        """
        if not holds(Path(path), FORECASTER):
            return super().load(path, model)
        if model is not None:
            raise ValueError(f"{path} is no hybrid: pass no model")
        contents = model_file.read(Path(path), FORECASTER)
        return cls(**contents["parameters"])._holding(contents["fitted"])
