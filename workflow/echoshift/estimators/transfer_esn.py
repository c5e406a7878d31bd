"""The soft sensor, for series and for fields."""

from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import clone

from echoshift.estimators.threads import restoring_threads
from echoshift.fields import model_file
from echoshift.fields.field import is_field
from echoshift.fields.kinds import SENSOR, holds
from echoshift.fields.sensing import FieldSensor
from echoshift.fields.sensor_report import Scores, report, whole_validation
from echoshift.recordings.forms import Data
from echoshift.recordings.recording import Recording
from echoshift.sensor.estimator import SeriesESN
from echoshift.sensor.model import Settings
from echoshift.sensor.stream import Stream


class TransferESN(SeriesESN):
    """Infers a hard-to-measure output from inputs, by transfer from a source to a target.

    `fit` learns from a long source, such as a simulation. `adapt` corrects that with a short
    target, such as an experiment. Every setting of the model is chosen by cross-validation.

    Parameters
    ----------
    mu : float, optional
        A fixed transfer rate from 0 (target only) to inf (source only), in place of the search.
    members : int
        How many random draws of a model are averaged.
    size : int
        The nodes in each reservoir.
    washout : int, optional
        A limit on the rows that the model may take to warm up, for short targets.
    seed : int
        Of the random draws.
    missing : number, str or list of them, optional
        Further codes for a missing value, or "none" to take every number as measured.
    predict_warm_up : bool
        Whether to give rough values instead of NaN while the model warms up, as scikit-learn's
        named scorers need.
    time : str, optional
        The column or dimension that holds the time, or "none" to take the rows as evenly spaced.
        By default it is the index, or a column that holds dates or is called time.
    runs : str, optional
        The column, index level or dimension that tells independent runs apart.

    Notes
    -----
    X and y are shaped (time, column), as NumPy, pandas or xarray data, or lists of them for several
    sequences. A NaN in y marks a row that only drives the model. Either may be a field, which is
    xarray data with dimensions of space, or the path of a NetCDF file or a folder of snapshots.

    Examples
    --------
    >>> time = np.arange(3000) / 10
    >>> u = np.sin(time) + np.sin(0.37 * time)
    >>> model = TransferESN(members=2, size=30).fit(u, u**2).adapt(u[:300], 2 * u[:300] ** 2 + 1)
    >>> round(model.score(u, 2 * u**2 + 1), 3)
    1.0
    """

    def _of_field(self) -> FieldSensor | None:
        if not (fitted := getattr(self, "field_", None)):
            return None
        return fitted.with_settings(self.sensor().settings._replace(mu=self.mu))

    def _holding(self, fitted: FieldSensor) -> Self:
        self.field_ = fitted
        self._take(fitted.sensor)
        if fitted.outputs:
            self.validation_ = {", ".join(fitted.outputs.grid.names): whole_validation(fitted)}
        return self

    @restoring_threads()
    def fit(self, X: Data, y: Data) -> Self:
        if y is None or not (is_field(X, self.runs) or is_field(y, self.runs)):
            super().fit(X, y)
            self.__dict__.pop("field_", None)
            return self
        return self._holding(FieldSensor.fit(X, y, Settings(**self.get_params())))

    def _read(self, X: Data, y: Data) -> tuple[list[Recording], list[Recording]]:
        return fitted.read(X, y) if (fitted := self._of_field()) else super()._read(X, y)

    @restoring_threads()
    def _adapted(self, X: Data, y: Data, keep: bool) -> Self:
        if not (fitted := self._of_field()):
            return super()._adapted(X, y, keep)
        return clone(self)._holding(fitted.adapted(X, y, keep))

    def stream(self, after: Stream | str | PathLike[str] | None = None) -> Stream:
        if self._of_field():
            raise ValueError("a model of a field has no stream: call predict with the latest rows")
        return super().stream(after)

    def predict(self, X: Data, measured: Data = None) -> Data:
        if not (fitted := self._of_field()):
            return super().predict(X, measured)
        return fitted.shaped(fitted.answers(X, measured), "value")

    def predict_band(self, X: Data, measured: Data = None) -> tuple[Data, Data]:
        if not (fitted := self._of_field()):
            return super().predict_band(X, measured)
        answers = fitted.answers(X, measured)
        return fitted.shaped(answers, "low"), fitted.shaped(answers, "high")

    def extrapolated(self, X: Data) -> Data:
        if not (fitted := self._of_field()):
            return super().extrapolated(X)
        return fitted.shaped(fitted.answers(X), "extrapolated")

    def score(self, X: Data, y: Data) -> float:
        """R² over the rows that have both a prediction and a value.

        It is averaged over the outputs. That of a field is one less its error over its variance.
        """
        if (fitted := self._of_field()) and fitted.outputs:
            return float(1 - np.divide(*Scores.of(fitted, X, y)[:2]))
        return super().score(X, y)

    def report(self, X: Data = None, y: Data = None) -> str:
        if (fitted := self._of_field()) and fitted.outputs:
            return report(fitted, None if X is None else Scores.of(fitted, X, y))
        return super().report(X, y)

    def save(self, path: str | PathLike[str]) -> None:
        if not (fitted := self._of_field()):
            return super().save(path)
        return model_file.write(Path(path), SENSOR, fitted)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        if not holds(Path(path), SENSOR):
            return super().load(path)
        fitted = model_file.read(Path(path), SENSOR)
        return cls(*fitted.sensor.settings)._holding(fitted)
