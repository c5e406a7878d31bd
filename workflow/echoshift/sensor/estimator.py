"""The soft sensor as a scikit-learn estimator."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from echoshift.recordings.cleaning import Missing, without_codes
from echoshift.recordings.forms import Data, Layout, in_order_of, is_flat, require_time, shaped_like
from echoshift.recordings.recording import Recording
from echoshift.recordings.runs import Runs
from echoshift.recordings.training import in_rows_of
from echoshift.sensor import model_file
from echoshift.sensor.model import MOST_INPUTS, MOST_OUTPUTS, Sensor, Settings
from echoshift.sensor.prediction import Answer, at_labels, whole_answer
from echoshift.sensor.report import Tested, summary
from echoshift.sensor.source import MEMBERS, SIZE
from echoshift.sensor.stream import Stream
from echoshift.sensor.validation import Validation


class SeriesESN(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The soft sensor for series. `echoshift.TransferESN` adds fields, and lists the parameters."""

    def __init__(
        self,
        mu: float | None = None,
        members: int = MEMBERS,
        size: int = SIZE,
        washout: int | None = None,
        seed: int = 0,
        missing: Missing = None,
        predict_warm_up: bool = False,
        time: str | None = None,
        runs: str | None = None,
    ) -> None:
        self.mu, self.members, self.size, self.washout = mu, members, size, washout
        self.seed, self.missing, self.predict_warm_up = seed, missing, predict_warm_up
        self.time, self.runs = time, runs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.multi_output = True
        return tags

    def _take(self, sensor: Sensor) -> Self:
        self.sensor_, self.similarity_, self.washout_ = sensor, sensor.similarity, sensor.washout
        self.validation_: dict[str, Validation] = dict(
            zip(sensor.outputs.names, sensor.validations, strict=False)
        )
        self.n_features_in_ = len(sensor.inputs.columns)
        self.__dict__.pop("feature_names_in_", None)
        if sensor.inputs.named:
            self.feature_names_in_ = np.array(sensor.inputs.names, object)
        return self

    def sensor(self) -> Sensor:
        """Return what was fitted. Only `missing` and `predict_warm_up` act without a new fit."""
        check_is_fitted(self)
        live: dict[str, Any] = {"missing": self.missing, "predict_warm_up": self.predict_warm_up}
        return replace(self.sensor_, settings=self.sensor_.settings._replace(**live))

    def fit(self, X: Data, y: Data) -> Self:
        """Learn the source, and forget any earlier target. Predictions then reuse it as it is."""
        if y is None:
            raise ValueError("TransferESN requires y to be passed, but the target y is None")
        runs = Runs(X, self.runs, required=True)
        X, y = runs.split(X), runs.split(y)
        layouts = (
            Layout.of(X, "X", MOST_INPUTS, self.time),
            Layout.of(y, "y", MOST_OUTPUTS, self.time),
        )
        require_time(inputs := layouts[0].read(X), self.time)
        outputs, settings = in_order_of(inputs, layouts[1].read(y)), Settings(**self.get_params())
        return self._take(Sensor.fit(inputs, outputs, layouts, is_flat(y), settings))

    def _read(self, X: Data, y: Data) -> tuple[list[Recording], list[Recording]]:
        sensor = self.sensor()
        runs = Runs(X, sensor.settings.runs)
        if (
            isinstance(X, np.ndarray)
            and (count := X.shape[-1] if X.ndim > 1 else 1) != self.n_features_in_
        ):
            raise ValueError(
                f"X has {count} features, but TransferESN is expecting {self.n_features_in_} "
                "features as input. Reshape your data to (time, column)"
            )
        inputs = sensor.inputs.read(runs.split(X))
        return inputs, [] if y is None else in_order_of(inputs, sensor.outputs.read(runs.split(y)))

    def _adapted(self, X: Data, y: Data, keep: bool) -> Self:
        sensor = self.sensor()
        sensor = replace(sensor, settings=sensor.settings._replace(mu=self.mu))
        return clone(self)._take(sensor.adapt(*self._read(X, y), keep))

    def adapt(self, X: Data, y: Data) -> Self:
        """Adapt the source's model to a target. Any earlier target is left out.

        Parameters
        ----------
        X : data of shape (time, input)
            The target's inputs, in the source's columns.
        y : data of shape (time, output) or (time,)
            The target's outputs, with NaN where they were not measured. At least 20 are needed.

        Returns
        -------
        TransferESN
            A new model. This one is unchanged, so one source can serve many targets.

        Examples
        --------
        >>> from echoshift import TransferESN
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> adapted = model.adapt(u[:60], 3 * u[:60])
        >>> round(adapted.score(u, 3 * u), 6), round(model.score(u, 2 * u + 1), 6)
        (1.0, 1.0)
        """
        return self._adapted(X, y, keep=False)

    def update(self, X: Data, y: Data) -> Self:
        """Adapt to further labels of the target, together with all the earlier ones.

        Parameters
        ----------
        X : data of shape (time, input)
            The new rows' inputs. If their times continue the earlier rows', one row is enough.
        y : data of shape (time, output) or (time,)
            The new rows' outputs.

        Returns
        -------
        TransferESN
            A new model. Its `stream` can go on from a stream of this one.

        Examples
        --------
        >>> from echoshift import TransferESN
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> model = model.adapt(u[:60], 3 * u[:60]).update(u[60:120], 3 * u[60:120])
        >>> model.validation_["y0"].rows > 60
        True
        """
        return self._adapted(X, y, keep=True)

    def stream(self, after: Stream | str | PathLike[str] | None = None) -> Stream:
        """Return a stream for one live recording, which may go on `after` an earlier one."""
        return Stream(self.sensor(), after)

    def _answers(self, X: Data, measured: Data = None) -> list[Answer]:
        sensor = self.sensor()
        inputs, outputs = self._read(X, measured)
        if measured is None:
            return [whole_answer(sensor, each) for each in inputs]
        if len(outputs) != len(inputs):
            raise ValueError(f"X has {len(inputs)} sequences, but `measured` has {len(outputs)}")
        return [
            whole_answer(sensor, own, without_codes(in_rows_of(own, given), self.missing))
            for own, given in zip(inputs, outputs, strict=True)
        ]

    def _shaped(self, X: Data, answers: list[Answer], part: str) -> Data:
        """Return one part of the answers in the form of X, and in the order of its rows."""
        sensor, runs = self.sensor_, Runs(X, self.sensor_.settings.runs)
        arrays = (getattr(a, part)[:: -1 if a.rows.was_reversed else 1] for a in answers)
        names, flat = (
            ([part], True) if part == "extrapolated" else (sensor.outputs.names, sensor.flat)
        )
        results = [each.reshape(len(each), -1) for each in arrays]
        return runs.in_rows(shaped_like(runs.split(X), results, names, flat))

    def predict(self, X: Data, measured: Data = None) -> Data:
        """Return the outputs for each row of X, in the same form."""
        return self._shaped(X, self._answers(X, measured), "value")

    def predict_band(self, X: Data, measured: Data = None) -> tuple[Data, Data]:
        """Return the low and high edges of a band that should hold 90% of the true values."""
        found = self._answers(X, measured)
        return self._shaped(X, found, "low"), self._shaped(X, found, "high")

    def extrapolated(self, X: Data) -> Data:
        """Return which rows have unfamiliar inputs, or rest on one that was filled in."""
        return self._shaped(X, self._answers(X), "extrapolated")

    def score(self, X: Data, y: Data) -> float:
        """Return R² over the rows that have both a prediction and a value."""
        sensor = self.sensor()
        truth, value, _, _ = at_labels(sensor, *self._read(X, y))
        return float(
            np.mean(1 - np.nanmean((value - truth) ** 2, axis=0) / np.nanvar(truth, axis=0))
        )

    def report(self, X: Data = None, y: Data = None) -> str:
        """Return what `echoshift fit` prints. X and y are held-out recordings."""
        sensor = self.sensor()
        if X is None:
            return summary(sensor)
        return summary(sensor, Tested.of(sensor, *self._read(X, y)))

    def save(self, path: str | PathLike[str]) -> None:
        model_file.write(Path(path), self.sensor())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        sensor = model_file.read(Path(path))
        return cls(*sensor.settings)._take(sensor)
