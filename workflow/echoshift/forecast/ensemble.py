"""Possible futures: a model's runs under random shocks.

A readout is shaken by its own one-step residuals, which it feeds back. A flow starts from a draw of
its filtered state, and has a draw of its weights and of both noises. Other models cannot be shaken.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from echoshift.esn.radial import RadialMap
from echoshift.esn.readout import Array
from echoshift.filtering.extended import free_runs
from echoshift.forecast.guard import Guard, Window
from echoshift.models.committee import Model
from echoshift.models.coordinates import Coordinates
from echoshift.models.feedback import Feedback
from echoshift.models.flow import Flow

BLOCK = 32  # Consecutive residuals are drawn together, which keeps their correlation.


def _with_shock_inputs(model: Feedback) -> Feedback:
    """Return the same model with one more input for each output, which is added to that output."""
    features, outputs = model.features, model.readout.shape[1]
    lags, fed_back = features.input_lags, outputs * features.output_lags
    inputs = (features.width - 1 - features.nodes - fed_back) // lags
    old = np.append(np.tile(np.arange(outputs + inputs) >= outputs, lags), [True] * fed_back)
    spread = sparse.eye_array(len(old), format="csr")[old]
    nodes = replace(features.reservoir, input_weights=features.reservoir.input_weights @ spread)
    features = replace(features, reservoir=nodes)
    if isinstance(features, RadialMap):
        features = replace(features, projection=features.projection @ spread)
    delayed = spread.T @ model.readout[features.nodes : -1] + np.eye(len(old), outputs)
    readout = np.vstack([model.readout[: features.nodes], delayed, model.readout[-1:]])
    return replace(model, features=features, readout=readout)


def _normal(random: np.random.Generator, runs: int, rows: int, deviations: Array) -> Array:
    """Rows are drawn in order, so the first ones do not depend on how many follow."""
    return deviations * random.standard_normal((rows, runs, len(deviations))).swapaxes(0, 1)


def _flow_members(flow: Flow, window: Window, gains: Array, random: np.random.Generator) -> Array:
    pasts = zip(*(each[:, : -window.steps] for each in window[:2]), strict=True)
    passages = [flow.history(*each) for each in pasts]
    states, covariances = (np.array([each[part][-1] for each in passages]) for part in (0, 1))
    runs, count = len(gains), len(gains) // len(states)
    values, vectors = np.linalg.eigh(covariances)
    roots = np.repeat(vectors * np.sqrt(values.clip(min=0))[:, None], count, axis=0)
    doubts = np.matvec(roots, random.standard_normal(roots.shape[:2]))
    weights = flow.weights + gains * random.choice(flow.draws, runs)
    process, noise = (
        _normal(own, runs, window.steps, np.sqrt(variances))
        for own, variances in zip(random.spawn(2), (flow.process, flow.noise), strict=True)
    )
    starts = np.repeat(states, count, axis=0) + gains[:, 0] * doubts
    inputs = np.repeat(window.inputs[:, -window.steps :], count, axis=0)
    found = free_runs(flow.features, weights, starts, inputs, np.ascontiguousarray(gains * process))
    return found[..., : len(flow.noise)] + noise


class Shocks(NamedTuple):
    """Each member's shocks are multiplied by one gain, which has a log-normal distribution."""

    residuals: Array  # (row, output): a readout's, one step ahead on held-out rows.
    log_gain: float = 0.0
    scatter: float = 0.0  # The deviation of the gain's logarithm.

    def _drawn(self, runs: int, rows: int, random: np.random.Generator) -> Array:
        """Return blocks of residuals, plus each run's own doubt about their mean."""
        count, centred = len(self.residuals), self.residuals - self.residuals.mean(axis=0)
        drifts = _normal(random, runs, 1, centred.std(axis=0) / np.sqrt(count))
        firsts = random.integers(count, size=(-(-rows // BLOCK), runs)).T
        chosen = (firsts[..., None] + np.arange(BLOCK)).reshape(runs, -1)[:, :rows]
        return centred[chosen % count] + drifts

    def members(
        self,
        model: Model,
        coordinates: Coordinates,
        guard: Guard,
        window: Window,
        count: int,
        seed: int,
    ) -> Array:
        """Return `count` futures, (run, member, step, output), with NaN after a breakdown."""
        random, many = np.random.default_rng([seed, 4]), window.repeated(count)
        gains = random.lognormal(self.log_gain, self.scatter, (len(many.inputs), 1, 1))
        if isinstance(model, Flow):
            found = _flow_members(model, window, gains, random)
        elif isinstance(model, Feedback) and len(self.residuals):
            shocks = gains * self._drawn(len(gains), many.inputs.shape[1], random)
            inputs = np.concatenate([shocks, many.inputs], axis=-1)
            shaken = _with_shock_inputs(model)
            found = shaken.forecast(coordinates, guard.bounds, inputs, many.outputs)
        else:
            calm = model.forecast(coordinates, guard.bounds, window.inputs, window.outputs)
            found = np.repeat(calm, count, axis=0)
        sound = guard.sound(model, coordinates, many, found)
        found = np.where(sound[..., None], found[:, -window.steps :], np.nan)
        return found.reshape(len(window.inputs), count, *found.shape[1:])
