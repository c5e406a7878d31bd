"""The soft sensor, for series and for fields."""

from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import clone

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

    Attributes
    ----------
    validation_ : dict of str to Validation
        For each output, how the model and its rivals did on held-out rows.
    washout_ : int
        The rows that the model takes to warm up, at the start and after a gap.
    similarity_ : float
        From 0 to 1: how alike the target's inputs are to the source's.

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

    def fit(self, X: Data, y: Data) -> Self:
        """Learn the source, and forget any earlier target.

        Parameters
        ----------
        X : data of shape (time, input)
            The signals that are easy to measure.
        y : data of shape (time, output) or (time,)
            The signals to infer, with NaN where they were not measured.

        Returns
        -------
        TransferESN
            This estimator. Until it is adapted, it predicts as the source behaves.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> round(model.score(u, 2 * u + 1), 6)
        1.0
        """
        if y is None or not (is_field(X, self.runs) or is_field(y, self.runs)):
            super().fit(X, y)
            self.__dict__.pop("field_", None)
            return self
        return self._holding(FieldSensor.fit(X, y, Settings(**self.get_params())))

    def _read(self, X: Data, y: Data) -> tuple[list[Recording], list[Recording]]:
        return fitted.read(X, y) if (fitted := self._of_field()) else super()._read(X, y)

    def _adapted(self, X: Data, y: Data, keep: bool) -> Self:
        if not (fitted := self._of_field()):
            return super()._adapted(X, y, keep)
        return clone(self)._holding(fitted.adapted(X, y, keep))

    def stream(self, after: Stream | str | PathLike[str] | None = None) -> Stream:
        """Start a stream, which answers a live recording one row at a time.

        Parameters
        ----------
        after : Stream or path, optional
            An earlier stream to go on from, or the file that one was saved to. It may belong to an
            earlier model of the same columns, such as the one before an `update`.

        Returns
        -------
        Stream
            It gives the same values as `predict` does for the whole recording.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> stream = model.stream()
        >>> answers = [stream.step(row) for row in (0.0, 0.5, 1.0)]
        >>> round(answers[-1][0], 3)
        3.0
        """
        if self._of_field():
            raise ValueError("a model of a field has no stream: call predict with the latest rows")
        return super().stream(after)

    def predict(self, X: Data, measured: Data = None) -> Data:
        """Infer the outputs from the inputs.

        Parameters
        ----------
        X : data of shape (time, input)
            The inputs, with the columns that the model was fitted to.
        measured : data of shape (time, output), optional
            The outputs that have been measured, with NaN elsewhere. Each value is used from its own
            row on, to set the model's state and to correct its answer.

        Returns
        -------
        data of shape (time, output), or (time,) if y was
            In the form of X. The first `washout_` rows are NaN, unless an output has been measured.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> model.predict(np.array([0.0, 0.5, 1.0])).round(3).tolist()
        [nan, 2.0, 3.0]
        """
        if not (fitted := self._of_field()):
            return super().predict(X, measured)
        return fitted.shaped(fitted.answers(X, measured), "value")[0]

    def predict_band(self, X: Data, measured: Data = None) -> tuple[Data, Data]:
        """Give a band that should hold 90% of the true outputs.

        Parameters
        ----------
        X : data of shape (time, input)
            The inputs, with the columns that the model was fitted to.
        measured : data of shape (time, output), optional
            The outputs that have been measured, with NaN elsewhere. Each value is used from its own
            row on, to set the model's state and to correct its answer.

        Returns
        -------
        low, high : data of shape (time, output), or (time,) if y was
            The band's edges, in the form of X.

        Examples
        --------
        >>> u, noise = np.random.default_rng(0).normal(size=(2, 400))
        >>> low, high = TransferESN(members=1, size=10).fit(u, 5 * u + noise).predict_band(u)
        >>> round(np.nanmedian(high - low))  # For this noise, the exact width is 3.3.
        3
        """
        if not (fitted := self._of_field()):
            return super().predict_band(X, measured)
        low, high = fitted.shaped(fitted.answers(X, measured), "low", "high")
        return low, high

    def extrapolated(self, X: Data) -> Data:
        """Tell which rows of a prediction to distrust.

        A row is flagged if an input is out of the fitted range, stuck or unusually noisy, or if
        the answer rests on a missing input that was filled in.

        Parameters
        ----------
        X : data of shape (time, input)
            The inputs, with the columns that the model was fitted to.

        Returns
        -------
        data of bool, of shape (time,)
            In the form of X.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> model.extrapolated(np.array([0.0, 0.5, 8.0])).tolist()
        [False, False, True]
        """
        if not (fitted := self._of_field()):
            return super().extrapolated(X)
        return fitted.shaped(fitted.answers(X), "extrapolated")[0]

    def score(self, X: Data, y: Data) -> float:
        """Give R², over the rows that have both a prediction and a measured value.

        Parameters
        ----------
        X : data of shape (time, input)
            The inputs, with the columns that the model was fitted to.
        y : data of shape (time, output) or (time,)
            The measured outputs. The model does not see them.

        Returns
        -------
        float
            The mean over the outputs. For a field, it is one less the error over the variance.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> round(model.score(-u, 1 - 2 * u), 6)
        1.0
        """
        if (fitted := self._of_field()) and fitted.outputs:
            return float(1 - np.divide(*Scores.of(fitted, X, y)[:2]))
        return super().score(X, y)

    def report(self, X: Data = None, y: Data = None) -> str:
        """Describe how well the model does beside its rivals, as `echoshift fit` does.

        Parameters
        ----------
        X : data of shape (time, input), optional
            The inputs of a recording that was held out.
        y : data of shape (time, output) or (time,), optional
            Its outputs. The report then adds the error there, and the band's coverage.

        Returns
        -------
        str
            A few lines for each output.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> "A linear filter does as well." in model.report()
        True
        """
        if (fitted := self._of_field()) and fitted.outputs:
            return report(fitted, None if X is None else Scores.of(fitted, X, y))
        return super().report(X, y)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a NetCDF file. That holds rows of the source and the target too.

        Parameters
        ----------
        path : str or path
            An existing file is replaced only once the new one is complete.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> model.save("model.nc")
        """
        if fitted := self._of_field():
            model_file.write(Path(path), SENSOR, fitted)
        else:
            super().save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model that `save` or `echoshift fit` wrote, in this release or an earlier one.

        Parameters
        ----------
        path : str or path
            The model's file.

        Returns
        -------
        TransferESN
            It can predict, and be adapted again.

        Examples
        --------
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> TransferESN().fit(u, 2 * u + 1).save("model.nc")
        >>> round(TransferESN.load("model.nc").score(u, 2 * u + 1), 6)
        1.0
        """
        if not holds(Path(path), SENSOR):
            return super().load(path)
        fitted = model_file.read(Path(path), SENSOR)
        return cls(*fitted.sensor.settings)._holding(fitted)
