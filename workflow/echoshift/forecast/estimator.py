"""Closed-loop forecasts of users' own series."""

from copy import copy
from dataclasses import asdict, dataclass, replace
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
from echoshift.recordings.cleaning import cleaned
from echoshift.recordings.forms import Data, Layout, is_several
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_sequences, on_grid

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
        layout = Layout.of(series, "u", MOST_COMPONENTS)
        recordings, names = layout.read(series), layout.names
        sampling = Sampling.of(recordings)
        sequences = as_sequences(recordings, sampling)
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
        self.layout_, self.sampling_ = layout, sampling
        return self

    def adapt(self, series: Data, mu: float | None = None) -> Self:
        """Pull the source's readout toward a short series of a neighbouring system.

        By default μ is chosen on short forecasts within that series, and is left in `mu_`.
        This estimator is adapted, and a copy of it is returned, which later calls leave alone.
        """
        self._require_fitted()
        sequences = as_sequences(self.layout_.read(series), self.sampling_)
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
        recent, rows = [], self.washout + 1
        for recording in self.layout_.read(history):
            # Backward, so that the grid ends on the last row.
            (backward,) = cleaned([replace(recording[::-1], time=-recording.time[::-1])])
            recent.append(on_grid(backward, self.sampling_)[1][:rows][::-1])
            if len(recent[-1]) < rows or np.isnan(recent[-1]).any():
                raise ValueError(f"a history must end in {rows} rows without a gap")
        run = self.network_.run(np.array(recent, order="C"))
        forecasts = np.stack(list(islice(run, steps)), axis=1)
        return forecasts if is_several(history) else forecasts[0]

    def save(self, path: str | PathLike[str]) -> None:
        """A hybrid's `model` is code, which is not saved: `load` needs it again."""
        self._require_fitted()
        metadata = {"settings": asdict(self.settings), "washout": self.washout, "seed": self.seed}
        metadata |= {"source_readout_": self.source_readout_, "mu_": self.mu_}
        metadata |= {"layout": asdict(self.layout_), "sampling": self.sampling_}
        model_file.write(Path(path), self.network_, metadata)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        network, metadata = model_file.read(Path(path), model)
        settings = ForecastSettings(**metadata["settings"])
        forecaster = cls(settings, model, network.basis, metadata["washout"], metadata["seed"])
        forecaster.network_, forecaster.source_readout_ = network, metadata["source_readout_"]
        forecaster.layout_ = Layout.restored(**metadata["layout"])
        forecaster.sampling_, forecaster.mu_ = Sampling(*metadata["sampling"]), metadata["mu_"]
        return forecaster
