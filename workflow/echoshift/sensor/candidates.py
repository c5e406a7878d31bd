"""The readouts that adaptation chooses among, and their held-out errors.

A candidate is Inubushi & Goto's Eq. 3 with one choice each of

    view    inputs scaled as the source's were, or by the target's own mean and variance
    prior   the source readout; the same with its scale and offset refitted; or only an offset
    rate    μ
"""

import numpy as np

from echoshift.esn.readout import Array, Regression
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Flags
from echoshift.sensor.labels import Labels, features
from echoshift.sensor.source import SourceModel

VIEWS = ("source", "target")
PRIORS = ("source", "calibrated", "none")
REUSE = (0, 0, -1)  # The source's view and readout, at μ = ∞.
FOLDS = 5  # Each readout still learns from four fifths of a short target.
PROBES = 300  # Source rows on which the penalties are taken; they need only be rough.
SHARPNESS = 8  # A candidate's weight is its score to minus this power.
NEGLIGIBLE = 0.02  # A view with less weight is dropped, which halves the cost of predicting.


def _priors(fit: Regression, readout: Array) -> list[Array]:
    rows, targets = fit.triangles
    calibrated, offset = np.zeros((2, *readout.shape))
    constant = rows[:, -1]
    offset[-1] = constant @ targets / (constant @ constant)
    for output in range(readout.shape[1]):
        terms = np.column_stack([rows @ readout[:, output], constant])
        gain, shift = np.linalg.lstsq(terms, targets[:, output], rcond=1e-10)[0]
        calibrated[:, output] = gain * readout[:, output]
        calibrated[-1, output] += shift
    return [readout, calibrated, offset]


def weigh(errors: Array, allowed: Flags) -> Array:
    """From mean errors shaped (view, prior, rate)."""
    errors = np.where(allowed, errors, np.inf) + 1e-300
    weights = (errors.min() / errors) ** SHARPNESS
    weights[weights.sum(axis=(1, 2)) < NEGLIGIBLE * weights.sum()] = 0
    return weights / weights.sum()


def _probed(reservoir: Reservoir, pieces: Array, washout: int) -> Array:
    rows = np.linspace(washout, pieces.shape[1] - 1, PROBES // len(pieces)).astype(int)
    return np.vstack([features(reservoir.drive(piece)[rows], piece[rows]) for piece in pieces])


class Candidates:
    """Every candidate's readouts and held-out errors, for outputs that share their rows."""

    def __init__(
        self,
        source: SourceModel,
        views: list[Scaling],
        labels: Labels,
        columns: list[int],
        rates: Array,
        probes: Array,
    ) -> None:
        self.labels, self.rates = labels, rates
        paths, kept, probed = [], [], []
        for scaling in views:
            for reservoir, readout in zip(
                source.reservoirs, source.readouts[..., columns], strict=True
            ):
                folds = labels.respond(reservoir, scaling)
                fits = [*map(folds.without, range(FOLDS)), folds.whole()]
                paths.append(
                    [[fit.readouts(rates, p) for p in _priors(fit, readout)] for fit in fits]
                )
                kept.append(folds.kept)
                probed.append(_probed(reservoir, scaling.apply(probes), source.washout))
        grid = len(views), len(source.reservoirs)
        # (view, reservoir, then: fold or all, prior, rate, feature, output; or: row, feature)
        self._paths = np.reshape(paths, grid + np.shape(paths[0]))
        self._kept = np.reshape(kept, grid + kept[0].shape)
        self._probed = np.reshape(probed, grid + probed[0].shape)
        self._held = [labels.kept_folds == fold for fold in range(FOLDS)]

    def fold_errors(self, output: int) -> tuple[Array, Array]:
        """The ensemble's mean square and mean residual, shaped (view, prior, rate, fold)."""
        errors, offsets = [], []
        for fold, held in enumerate(self._held):
            paths, rows = self._paths[:, :, fold, ..., output], self._kept[:, :, None, held]
            predicted = (paths @ rows.swapaxes(-1, -2)).mean(axis=1)
            residuals = predicted - self.labels.kept_outputs[held, output]
            errors.append((residuals**2).mean(axis=-1))
            offsets.append(residuals.mean(axis=-1))
        return np.stack(errors, axis=-1), np.stack(offsets, axis=-1)

    def penalties(self, output: int) -> tuple[Array, Array]:
        """Two mean squares over the probes, each shaped (view, prior, rate).

        The instability is how much the answers vary between reservoirs and between folds.
        The departure is how far their mean lies from the source model's.
        """
        paths = self._paths[:, :, :FOLDS, ..., output]
        answers = paths.reshape(*paths.shape[:2], -1, paths.shape[-1]) @ self._probed.swapaxes(
            -1, -2
        )
        answers = answers.reshape(*paths.shape[:-1], -1)
        means = answers.mean(axis=(1, 2))
        return answers.var(axis=(1, 2)).mean(axis=-1), ((means - means[REUSE]) ** 2).mean(axis=-1)

    def blend(self, weights: Array, output: int, fold: int = FOLDS) -> Array:
        """Readouts (view, reservoir, feature), trained without `fold`; by default on every row."""
        return np.einsum("vpr,vmprf->vmf", weights, self._paths[:, :, fold, ..., output])

    def held_out(self, fold_weights: list[Array], output: int) -> Array:
        """Predictions (reservoir, row), by weights and readouts found without that row's fold."""
        predictions = np.empty(self._kept.shape[1:3])
        for fold, (held, weights) in enumerate(zip(self._held, fold_weights, strict=True)):
            readouts = self.blend(weights, output, fold)
            predictions[:, held] = np.einsum("vmnf,vmf->mn", self._kept[:, :, held], readouts)
        return predictions
