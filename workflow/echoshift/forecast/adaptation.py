"""Transfer for the paper's fixed forecaster, with μ chosen on the target's own data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.cross_validation import Folds, fold_of
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment, timescale
from echoshift.forecast.network import Network
from echoshift.tasks.forecasts import Forecasts

RATES = np.array([*np.logspace(-12, 0, 7), np.inf])  # The error is flat over a decade or two of μ.
FEWEST_ROWS = 12
CHANCE = 25  # Within one stretch of smooth data, a correction interpolates and seems to learn.
STARTS, LOOK_AHEAD = 12, 20  # Forecasts in each fold, and steps enough to show an instability.


class TargetData:
    """Target series as a trained network sees them, ready for any number of adaptations."""

    def __init__(self, network: Network, sequences: Sequence[Array], washout: int) -> None:
        self._network = network
        sequences = [series for series in sequences if len(series) > washout + 1]
        rows = sum(len(series) - 1 - washout for series in sequences)
        if rows < FEWEST_ROWS:
            raise ValueError(f"too few rows: {rows} are left after washouts of {washout}")
        slowness = timescale([Segment.on_grid(each[:, :0], each) for each in sequences])
        self._chance = CHANCE * slowness / rows  # The log of a gain that is no real one.
        edges = np.linspace(0, rows, Forecasts.fold_count + 1).astype(int)
        row_folds = fold_of(np.arange(rows), edges)
        sequence_of = np.repeat(
            np.arange(len(sequences)), [len(s) - 1 - washout for s in sequences]
        )
        self._following = np.vstack([series[washout + 1 :] for series in sequences])

        # A trial starts from a row's state and must end within that row's fold and sequence.
        segment = np.cumsum(np.diff(row_folds + sequence_of, prepend=0) > 0)
        self._steps = min(LOOK_AHEAD, int(np.bincount(segment).max()) // 2)
        whole = np.flatnonzero(segment[: rows - self._steps] == segment[self._steps :])
        chosen = np.linspace(0, len(whole) - 1, Forecasts.fold_count * STARTS).astype(int)
        self._starts = np.unique(whole[chosen])
        self._start_folds = row_folds[self._starts]

        blocks = (block for series in sequences for block in network.driven(series, washout))
        folds = Folds.of(blocks, edges, keep=self._starts)
        self._states, self._all = folds.kept.T, folds.whole()
        self._without = [folds.without(fold) for fold in range(Forecasts.fold_count)]

    def validation_errors(self, prior: Array | None) -> Array:
        """For each of RATES, the mean log error of short forecasts within held-out folds."""
        errors, cap = np.zeros(len(RATES)), 10 * self._following.var(axis=0).sum()
        for fold in np.unique(self._start_folds):
            held = self._start_folds == fold
            starts = self._starts[held]
            truth = self._following[starts + np.arange(1, self._steps + 1)[:, None]]
            for index, readout in enumerate(self._without[fold].readouts(RATES, prior)):
                trial = replace(self._network, readout=readout)
                run = trial.run_from(self._states[:, held], self._following[starts])
                residuals = ((np.array([next(run) for _ in truth]) - truth) ** 2).sum(axis=2)
                errors[index] += np.log(np.fmin(residuals, cap).mean(axis=0) + 1e-300).sum()
        return errors / len(self._starts)

    def adapt(self, prior: Array | None, mu: float | None = None) -> tuple[Network, float]:
        """The network with a readout pulled toward `prior`, and the μ that was used."""
        if mu is None:
            errors = self.validation_errors(prior)
            if prior is not None:  # The source stands, unless a change gains more than by chance.
                errors[np.isfinite(RATES)] += self._chance
            mu = float(RATES[errors.argmin()])
        return replace(self._network, readout=self._all.readouts([mu], prior)[0]), mu
