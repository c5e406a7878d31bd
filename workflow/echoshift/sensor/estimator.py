"""Transfer learning on users' own data."""

from copy import copy
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from echoshift.esn.estimator import Estimator
from echoshift.esn.scaling import is_constant
from echoshift.esn.segments import Segment
from echoshift.recordings.forms import (
    Data,
    as_recordings,
    column_names,
    is_flat,
    select,
    shaped_like,
)
from echoshift.recordings.recording import aligned, as_segments, common_interval
from echoshift.sensor import model_file
from echoshift.sensor.adaptation import Validation, adapt, reuse
from echoshift.sensor.ensemble import Ensemble, Prediction
from echoshift.sensor.similarity import similarity
from echoshift.sensor.source import RESERVOIRS, SIZE, fit_source

# Limits on memory and time, well above what the method is of use for.
MOST_INPUTS, MOST_OUTPUTS, LARGEST_SIZE, MOST_MEMBERS = 500, 100, 2000, 100


@dataclass(frozen=True)
class Columns:
    """What a model reads and gives. Without names in the data, columns go by position."""

    inputs: list[str]
    outputs: list[str]
    named_inputs: bool
    named_outputs: bool
    flat: bool
    interval: float | None


def _require_variation(segments: list[Segment], columns: Columns, domain: str) -> None:
    for part, names in enumerate((columns.inputs, columns.outputs)):
        for index, name in enumerate(names):
            values = np.concatenate([segment[part][:, index] for segment in segments])
            if np.isnan(values).all():
                raise ValueError(f"too few rows: {name!r} has no values in the {domain}")
            if is_constant(values):
                raise ValueError(f"{name!r} is constant in the {domain}, so it tells nothing")


@dataclass(eq=False)
class TransferESN(Estimator):
    """Infers a hard-to-measure output from inputs, by transfer from a source to a target.

    `fit` learns from a long source, such as a simulation. `adapt` corrects that with a short
    target, such as an experiment, choosing the transfer rate by cross-validation on it.
    X and y may be NumPy, pandas or xarray data, or lists of them for several sequences.
    A NaN in y marks a row that only drives the reservoirs; a NaN in X splits the sequence.

    mu: a fixed transfer rate from 0 (target only) to inf (source only), in place of the search.
    members: how many independent reservoirs are averaged.
    size: nodes in each reservoir.
    washout: a limit on the rows that the reservoirs may take to warm up, for short targets.

    >>> time = np.arange(3000) / 10
    >>> u = np.sin(time) + np.sin(0.37 * time)
    >>> model = TransferESN(members=2, size=30).fit(u, u**2).adapt(u[:300], 2 * u[:300] ** 2 + 1)
    >>> round(model.score(u, 2 * u**2 + 1), 3)
    1.0
    """

    mu: float | None = None
    members: int = RESERVOIRS
    size: int = SIZE
    washout: int | None = None
    seed: int = 0

    def _segments(self, X: Data, y: Data, columns: Columns) -> tuple[list[Segment], float | None]:
        inputs = select(X, columns.inputs, columns.named_inputs)
        interval = common_interval(inputs, columns.interval)
        return as_segments(inputs, select(y, columns.outputs, columns.named_outputs)), interval

    def fit(self, X: Data, y: Data) -> Self:
        """Learn the source, and forget any earlier target. Predictions then reuse it as it is."""
        if not (1 <= self.members <= MOST_MEMBERS and 1 <= self.size <= LARGEST_SIZE):
            raise ValueError(f"members must be 1 to {MOST_MEMBERS}, and size 1 to {LARGEST_SIZE}")
        if self.mu is not None and not self.mu >= 0:
            raise ValueError(f"mu must be zero or more, not {self.mu}")
        if self.washout is not None and self.washout < 1:
            raise ValueError(f"washout must be at least 1, not {self.washout}")
        inputs, named_inputs = column_names(as_recordings(X), "X", MOST_INPUTS)
        outputs, named_outputs = column_names(as_recordings(y), "y", MOST_OUTPUTS)
        shape = inputs, outputs, named_inputs, named_outputs, is_flat(y)
        segments, interval = self._segments(X, y, Columns(*shape, None))
        columns = Columns(*shape, interval)
        _require_variation(segments, columns, "source")
        source = fit_source(segments, self.size, self.members, self.seed, self.washout)
        self.ensemble_: Ensemble = reuse(source, segments)
        self.columns_, self.similarity_ = columns, 1.0
        self.validation_: dict[str, Validation] = {}
        return self

    def adapt(self, X: Data, y: Data) -> Self:
        """Adapt to a target, always starting from the source and never from an earlier target.

        This estimator is adapted, and a copy of it is returned, which later calls leave alone.
        """
        self._require_fitted()
        segments, _ = self._segments(X, y, self.columns_)
        _require_variation(segments, self.columns_, "target")
        source = self.ensemble_.source
        models, validations = adapt(source, segments, self.mu)
        self.ensemble_, self.similarity_ = models["transfer"], similarity(source, segments)
        self.validation_ = dict(zip(self.columns_.outputs, validations, strict=True))
        return copy(self)

    def _predict(self, X: Data) -> list[Prediction]:
        self._require_fitted()
        recordings = select(X, self.columns_.inputs, self.columns_.named_inputs)
        common_interval(recordings, self.columns_.interval)
        return [
            self.ensemble_.predict(each.values, each.reported_restarts())[0] for each in recordings
        ]

    def _shaped(self, X: Data, results: list[Data]) -> Data:
        return shaped_like(X, results, self.columns_.outputs, self.columns_.flat)

    def predict(self, X: Data) -> Data:
        """One row for each row of X, in the same form. NaN while the reservoirs warm up."""
        return self._shaped(X, [prediction.mean for prediction in self._predict(X)])

    def predict_band(self, X: Data) -> tuple[Data, Data]:
        """The low and high edges of a band that should hold 90% of the true values."""
        predictions = self._predict(X)
        low, high = ([prediction[edge] for prediction in predictions] for edge in (1, 2))
        return self._shaped(X, low), self._shaped(X, high)

    def score(self, X: Data, y: Data) -> float:
        """R² over the rows that have both a prediction and a value, averaged over the outputs."""
        predicted = np.vstack([prediction.mean for prediction in self._predict(X)])
        inputs = select(X, self.columns_.inputs, self.columns_.named_inputs)
        outputs = select(y, self.columns_.outputs, self.columns_.named_outputs)
        truth = np.vstack([aligned(*pair) for pair in zip(outputs, inputs, strict=True)])
        truth[np.isnan(predicted)] = np.nan
        errors = np.nanmean((predicted - truth) ** 2, axis=0)
        return float(np.mean(1 - errors / np.nanvar(truth, axis=0)))

    def save(self, path: str | PathLike[str]) -> None:
        self._require_fitted()
        metadata = {
            "parameters": self.get_params(),
            "columns": asdict(self.columns_),
            "similarity": self.similarity_,
            "validation": [asdict(each) for each in self.validation_.values()],
        }
        model_file.write(Path(path), self.ensemble_, metadata)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        ensemble, metadata = model_file.read(Path(path))
        model = cls(**metadata["parameters"])
        model.ensemble_, model.columns_ = ensemble, Columns(**metadata["columns"])
        model.similarity_ = metadata["similarity"]
        validations = (Validation(*each.values()) for each in metadata["validation"])
        model.validation_ = dict(zip(model.columns_.outputs, validations, strict=False))
        return model
