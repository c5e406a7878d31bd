"""Transfer learning on users' own data."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from echoshift.esn.estimator import Estimator
from echoshift.esn.interpolation import interpolate
from echoshift.esn.scaling import is_constant
from echoshift.esn.segments import Segment
from echoshift.recordings.cleaning import Missing, cleaned
from echoshift.recordings.forms import Data, Layout, is_flat, shaped_like
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_segments, label_positions
from echoshift.sensor import model_file
from echoshift.sensor.adaptation import Validation, adapt, reuse
from echoshift.sensor.ensemble import Ensemble
from echoshift.sensor.novelty import Envelope
from echoshift.sensor.prediction import Answer, answers
from echoshift.sensor.similarity import similarity
from echoshift.sensor.source import RESERVOIRS, SIZE, fit_source

# Limits on memory and time, well above what the method is of use for.
MOST_INPUTS, MOST_OUTPUTS, LARGEST_SIZE, MOST_MEMBERS = 500, 100, 2000, 100


def _require_variation(segments: list[Segment], layouts: Iterable[Layout], domain: str) -> None:
    for part, names in enumerate(layout.names for layout in layouts):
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
    A NaN in y marks a row that only drives the reservoirs; short runs of NaN in X are bridged.

    mu: a fixed transfer rate from 0 (target only) to inf (source only), in place of the search.
    members: how many independent reservoirs are averaged.
    size: nodes in each reservoir.
    washout: a limit on the rows that the reservoirs may take to warm up, for short targets.
    missing: further codes for a missing value, or "none" to take every number as measured.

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
    missing: Missing = None

    def fit(self, X: Data, y: Data) -> Self:
        """Learn the source, and forget any earlier target. Predictions then reuse it as it is."""
        if not (1 <= self.members <= MOST_MEMBERS and 1 <= self.size <= LARGEST_SIZE):
            raise ValueError(f"members must be 1 to {MOST_MEMBERS}, and size 1 to {LARGEST_SIZE}")
        if self.mu is not None and not self.mu >= 0:
            raise ValueError(f"mu must be zero or more, not {self.mu}")
        if self.washout is not None and self.washout < 1:
            raise ValueError(f"washout must be at least 1, not {self.washout}")
        layouts = Layout.of(X, "X", MOST_INPUTS), Layout.of(y, "y", MOST_OUTPUTS)
        inputs, outputs = layouts[0].read(X), layouts[1].read(y)
        sampling = Sampling.of(inputs)
        segments = as_segments(inputs, outputs, sampling, self.missing)
        _require_variation(segments, layouts, "source")
        source = fit_source(segments, self.size, self.members, self.seed, self.washout)
        self.ensemble_: Ensemble = reuse(source, segments)
        self.inputs_, self.outputs_, self.flat_, self.sampling_ = *layouts, is_flat(y), sampling
        self.envelope_ = self.source_envelope_ = Envelope.of([each.inputs for each in segments])
        self.validation_: dict[str, Validation] = {}
        self.similarity_ = 1.0
        return self

    def adapt(self, X: Data, y: Data) -> Self:
        self._require_fitted()
        segments = as_segments(
            self.inputs_.read(X), self.outputs_.read(y), self.sampling_, self.missing
        )
        _require_variation(segments, (self.inputs_, self.outputs_), "target")
        source = self.ensemble_.source
        models, validations = adapt(source, segments, self.mu)
        self.ensemble_, self.similarity_ = models["transfer"], similarity(source, segments)
        self.validation_ = dict(zip(self.outputs_.names, validations, strict=True))
        self.envelope_ = self.source_envelope_ | Envelope.of([each.inputs for each in segments])
        return copy(self)

    def answers(self, blocks: Iterable[Recording]) -> Iterator[Answer]:
        """For one sequence that comes a block at a time."""
        return answers(blocks, self.ensemble_, self.envelope_, self.sampling_, self.missing)

    def _answers(self, X: Data) -> list[Answer]:
        self._require_fitted()
        return [Answer.joined(list(self.answers([each]))) for each in self.inputs_.read(X)]

    def _shaped(self, X: Data, results: list[Data]) -> Data:
        return shaped_like(X, results, self.outputs_.names, self.flat_)

    def predict(self, X: Data) -> Data:
        """One row for each row of X, in the same form. NaN while the reservoirs warm up."""
        return self._shaped(X, [answer.value for answer in self._answers(X)])

    def predict_band(self, X: Data) -> tuple[Data, Data]:
        """The low and high edges of a band that should hold 90% of the true values."""
        found = self._answers(X)
        return self._shaped(X, [a.low for a in found]), self._shaped(X, [a.high for a in found])

    def extrapolated(self, X: Data) -> Data:
        """For each row, whether its inputs are unlike any that the model was fitted on."""
        flags = [answer.extrapolated[:, None] for answer in self._answers(X)]
        return shaped_like(X, flags, ["extrapolated"], flat=True)

    def score(self, X: Data, y: Data) -> float:
        """R² over the rows that have both a prediction and a value, averaged over the outputs."""
        outputs, predicted = cleaned(self.outputs_.read(y), self.missing), []
        for answer, labels in zip(self._answers(X), outputs, strict=True):
            nodes, rows = np.unique(answer.positions, return_index=True)
            at = label_positions(labels, answer.rows, answer.positions)
            predicted.append(interpolate(nodes[~np.isnan(nodes)], answer.value[rows], at))
        truth = np.vstack([each.values for each in outputs])
        truth[np.isnan(np.vstack(predicted))] = np.nan
        errors = np.nanmean((np.vstack(predicted) - truth) ** 2, axis=0)
        return float(np.mean(1 - errors / np.nanvar(truth, axis=0)))

    def save(self, path: str | PathLike[str]) -> None:
        self._require_fitted()
        metadata = {
            "parameters": self.get_params(),
            "layouts": [asdict(self.inputs_), asdict(self.outputs_)],
            "flat": self.flat_,
            "sampling": self.sampling_,
            "envelopes": [self.source_envelope_, self.envelope_],
            "similarity": self.similarity_,
            "validation": [asdict(each) for each in self.validation_.values()],
        }
        model_file.write(Path(path), self.ensemble_, metadata)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        ensemble, metadata = model_file.read(Path(path))
        model = cls(**metadata["parameters"])
        model.ensemble_, model.flat_ = ensemble, metadata["flat"]
        model.inputs_, model.outputs_ = (Layout.restored(**each) for each in metadata["layouts"])
        model.source_envelope_, model.envelope_ = (Envelope(*e) for e in metadata["envelopes"])
        model.sampling_, model.similarity_ = Sampling(*metadata["sampling"]), metadata["similarity"]
        validations = (Validation(*each.values()) for each in metadata["validation"])
        model.validation_ = dict(zip(model.outputs_.names, validations, strict=False))
        return model
