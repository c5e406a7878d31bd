"""Closed-loop forecasts of users' own series."""

from copy import copy
from dataclasses import asdict, dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from echoshift.esn.estimator import Estimator
from echoshift.esn.readout import Array
from echoshift.forecast import model_file
from echoshift.forecast.adaptation import TargetData
from echoshift.forecast.network import ForecastSettings, train
from echoshift.forecast.pod import OneStepModel
from echoshift.recordings.forms import (
    Data,
    as_recordings,
    column_names,
    is_several,
    select,
)
from echoshift.recordings.recording import as_segments, common_interval

MOST_COMPONENTS = 10_000  # Larger fields should be reduced by POD first.


@dataclass(eq=False)
class Forecaster(Estimator):
    """Forecasts a series from its own past, with a reservoir alone or beside a model of yours.

    Series are shaped (time, component), as NumPy, pandas or xarray data or a list of them.

    model: any function that advances states shaped (run, component) by one sampling interval,
        however roughly. With it the forecaster is Lesjak & Doan's hybrid B.
    basis: orthonormal columns. The forecaster then works on the coefficients of these, and so must
        `model`: this is their hybrid A.
    washout: rows that only warm the reservoir up, at the start of each sequence.

    >>> circle = np.column_stack([np.sin(np.arange(600) / 5), np.cos(np.arange(600) / 5)])
    >>> forecaster = Forecaster(ForecastSettings(size=50)).fit(circle[:500])
    >>> bool(abs(forecaster.predict(circle[:500], steps=100) - circle[500:]).max() < 0.01)
    True
    """

    settings: ForecastSettings = ForecastSettings()  # noqa: RUF009 (it is frozen)
    model: OneStepModel | None = None
    basis: Array | None = None
    washout: int = 100
    seed: int = 0

    def fit(self, series: Data) -> Self:
        """Learn to take one step, and forget any earlier target."""
        if self.washout < 0:
            raise ValueError(f"washout must not be negative, not {self.washout}")
        names, named = column_names(as_recordings(series), "u", MOST_COMPONENTS)
        recordings = select(series, names, named)
        interval = common_interval(recordings)
        sequences = [segment.inputs for segment in as_segments(recordings, recordings)]
        basis = None if self.basis is None else np.ascontiguousarray(self.basis, np.float64)
        if basis is not None and (
            basis.ndim != 2
            or len(basis) != len(names)
            or not np.allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=1e-6)
        ):
            raise ValueError(f"basis must have orthonormal columns of length {len(names)}")
        self.network_ = train(
            sequences, self.settings, (self.seed, 0), self.washout, self.model, basis
        )
        self.source_readout_, self.mu_ = self.network_.readout, float("inf")
        self.names_, self.named_, self.interval_ = names, named, interval
        return self

    def adapt(self, series: Data, mu: float | None = None) -> Self:
        """Pull the source's readout toward a short series of a neighbouring system.

        By default μ is chosen on short forecasts within that series, and is left in `mu_`.
        This estimator is adapted, and a copy of it is returned, which later calls leave alone.
        """
        self._require_fitted()
        recordings = select(series, self.names_, self.named_)
        common_interval(recordings, self.interval_)
        sequences = [segment.inputs for segment in as_segments(recordings, recordings)]
        target = TargetData(self.network_, sequences, self.washout)
        self.network_, self.mu_ = target.adapt(self.source_readout_, mu)
        return copy(self)

    def predict(self, history: Data, steps: int) -> Array:
        """The `steps` rows that follow `history`, of which the last `washout` + 1 rows are read.

        The result is shaped (step, component), or (run, step, component) for several histories,
        which advance as one batch. A forecast that blows up is NaN from there on.
        """
        self._require_fitted()
        if steps < 1:
            raise ValueError(f"steps must be at least 1, not {steps}")
        recordings, rows = select(history, self.names_, self.named_), self.washout + 1
        common_interval(recordings, self.interval_)
        for recording in recordings:
            recent = recording.values[-rows:]
            if (
                len(recent) < rows
                or np.isnan(recent).any()
                or recording.restarts()[-rows:][1:].any()
            ):
                raise ValueError(
                    f"a history must end in {rows} rows without a gap or a missing value"
                )
        run = self.network_.run(np.array([each.values[-rows:] for each in recordings], order="C"))
        forecasts = np.stack(list(islice(run, steps)), axis=1)
        return forecasts if is_several(history) else forecasts[0]

    def save(self, path: str | PathLike[str]) -> None:
        """A hybrid's `model` is code, which is not saved: `load` needs it again."""
        self._require_fitted()
        metadata = {"settings": asdict(self.settings), "washout": self.washout, "seed": self.seed}
        metadata |= {name: getattr(self, name) for name in _LEARNT}
        model_file.write(Path(path), self.network_, metadata)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        network, metadata = model_file.read(Path(path), model)
        settings = ForecastSettings(**metadata["settings"])
        forecaster = cls(settings, model, network.basis, metadata["washout"], metadata["seed"])
        vars(forecaster).update({name: metadata[name] for name in _LEARNT}, network_=network)
        return forecaster


_LEARNT = ("source_readout_", "mu_", "names_", "named_", "interval_")
