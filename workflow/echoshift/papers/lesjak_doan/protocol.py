"""What the forecast experiments share: the split of a series, the models, and the scoring."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.forecast.horizon import horizons, iterate
from echoshift.forecast.network import ForecastSettings, Network, Wanted, train
from echoshift.models.pod import OneStepModel, lifted, pod

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Protocol:
    """Lengths are in Lyapunov times, except the washout, which is in samples."""

    training: float
    washout: int
    starts: int
    spacing: float
    limit: float
    threshold: float


class Setup:
    """A series cut into training data, test starts and validation starts, which share no row.

    Realizations take the series' members in turn, so that they differ in data as in reservoir.
    """

    def __init__(self, series: xr.Dataset, protocol: dict[str, Any], realization: int = 0) -> None:
        attrs = series.attrs
        if not attrs.get("chaotic"):
            raise ValueError(
                f"the {attrs['system']} series is not known to be chaotic (λ = "
                f"{attrs.get('lyapunov_exponent', np.nan):.2g}), so a Lyapunov time means nothing"
            )
        self.protocol, self._attrs = Protocol(**protocol), attrs
        self._reduced: dict[int, tuple[OneStepModel, Array, float]] = {}
        self.member = realization % series.sizes["member"]
        self.values = series.state[self.member].values
        self.step = float(attrs["lyapunov_exponent"] * attrs["interval"])  # In Lyapunov times.
        self.training = self.values[: self.protocol.washout + self.rows(self.protocol.training) + 1]
        self.norm = float(np.sqrt((self.training**2).sum(axis=1).mean()))
        self.test = self._starts_after(len(self.training))

    def rows(self, lyapunov_times: float) -> int:
        return max(1, round(lyapunov_times / self.step))

    def _starts_after(self, row: int) -> Rows:
        protocol = self.protocol
        starts = row + protocol.washout + self.rows(protocol.spacing) * np.arange(protocol.starts)
        if (end := starts[-1] + self.rows(protocol.limit)) >= len(self.values):
            raise ValueError(
                f"the {self._attrs['system']} series is too short: give it a duration of at least "
                f"{1.02 * end * self._attrs['interval']:.0f}"
            )
        return starts

    @property
    def validation(self) -> Rows:
        return self._starts_after(int(self.test[-1]) + self.rows(self.protocol.limit) + 1)

    def reduced_model(self, modes: int) -> tuple[OneStepModel, Array, float]:
        """The Galerkin model on the training data's POD modes, those modes, and their energy."""
        if modes not in self._reduced:
            self._reduced[modes] = self._project(modes)
        return self._reduced[modes]

    def _project(self, modes: int) -> tuple[OneStepModel, Array, float]:
        module = import_module(f"echoshift.systems.{self._attrs['system']}")
        basis, share = pod(self.training, modes)
        return (
            module.dynamics(**json.loads(self._attrs["constants"])).galerkin(basis),
            basis,
            share,
        )

    def hybrid_parts(self, model: str, modes: int) -> tuple[OneStepModel | None, Array | None]:
        if model == "esn":
            return None, None
        reduced, basis, _ = self.reduced_model(modes)
        return (reduced, basis) if model == "hybrid_a" else (lifted(reduced, basis), None)

    def train(
        self, parts: tuple[Any, Any], settings: dict[str, Any], seed: tuple[int, ...]
    ) -> Network:
        return train(
            [self.training], ForecastSettings(**settings), seed, self.protocol.washout, *parts
        )

    def forecasts(self, network: Network, starts: Rows, wanted: Wanted = None) -> Iterator[Array]:
        histories = self.values[starts[:, None] + np.arange(-self.protocol.washout, 1)]
        return network.run(histories, wanted)

    def reduced_forecasts(self, modes: int, starts: Rows, _: Wanted = None) -> Iterator[Array]:
        reduced, basis = self.reduced_model(modes)[:2]
        return iterate(lifted(reduced, basis), self.values[starts])

    def score(
        self, run: Callable[[Wanted], Iterator[Array]], starts: Rows
    ) -> tuple[Array, NDArray[np.bool_]]:
        """Horizons in Lyapunov times, and which of them are censored."""
        tolerance, limit = self.protocol.threshold * self.norm, self.rows(self.protocol.limit)
        steps, censored = horizons(run, self.values, starts, tolerance, limit)
        return steps.astype(float) * self.step, censored

    def test_horizons(self, network: Network) -> tuple[Array, NDArray[np.bool_]]:
        return self.score(partial(self.forecasts, network, self.test), self.test)


def horizon_variables(dimensions: str, scores: Any) -> dict[str, tuple[str, Any, str]]:
    """For `labelled`, from nested lists of what `Setup.score` returns."""
    both = np.array(scores)
    return {
        "horizon": (dimensions, both[..., 0, :], "prediction horizon in Lyapunov times"),
        "censored": (dimensions, both[..., 1, :] > 0, "the error never crossed the threshold"),
    }
