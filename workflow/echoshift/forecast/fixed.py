"""The fixed forecaster of Lesjak & Doan, on users' recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.forecast.adaptation import TargetData
from echoshift.forecast.histories import last_rows
from echoshift.forecast.network import ForecastSettings, Network, train
from echoshift.models.pod import OneStepModel
from echoshift.recordings.cleaning import Missing
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_sequences

PAPER_WASHOUT = 100


@dataclass(frozen=True, eq=False)
class Fixed:
    network: Network
    source_readout: Array | None
    mu: float
    washout: int
    sampling: Sampling
    missing: Missing

    @staticmethod
    def warm_up_for(washout: int | None) -> int:
        return PAPER_WASHOUT if washout is None else washout

    @classmethod
    def fit(
        cls,
        recordings: Sequence[Recording],
        settings: ForecastSettings,
        model: OneStepModel | None,
        basis: Array | None,
        washout: int | None,
        seed: int,
        missing: Missing,
    ) -> Fixed:
        sampling, warm_up = Sampling.of(recordings), cls.warm_up_for(washout)
        sequences = as_sequences(recordings, sampling, missing)
        network = train(sequences, settings, (seed, 0), warm_up, model, basis)
        return cls(network, network.readout, np.inf, warm_up, sampling, missing)

    @property
    def scaling(self) -> Scaling:
        return self.network.scaling

    @property
    def basis(self) -> Array | None:
        return self.network.basis

    def adapted(self, recordings: Sequence[Recording], mu: float | None) -> Fixed:
        sequences = as_sequences(recordings, self.sampling, self.missing)
        network, mu = TargetData(self.network, sequences, self.washout).adapt(
            self.source_readout, mu
        )
        return replace(self, network=network, mu=mu)

    def forecast(self, histories: Sequence[Recording], steps: int) -> Array:
        """Return forecasts shaped (run, step, component), from the last `washout` + 1 rows."""
        recent = [last_rows(r, self.sampling, self.washout + 1, self.missing) for r in histories]
        return self.network.forecast(np.array(recent, order="C"), steps)
