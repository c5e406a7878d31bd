"""The weight of each candidate. docs/soft-sensor.md gives each rule's formula and its effect.

Cross-validation shows how a candidate does near the labels. A few labels may cover only a corner of
the system's range, so the rules also count what it does on probes: inputs from all over the source.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array

NEGLIGIBLE = 0.02  # A group of networks with less weight is not worth its cost in every prediction.


class Rules(NamedTuple):
    """Zero turns a rule off, and an infinite sharpness picks the best candidate alone."""

    sharpness: float = 8  # A candidate whose risk is 10% higher gets half the weight.
    instability: float = 0.25
    trust: float = 1
    corner: float = 1
    drift: float = 1


@dataclass(frozen=True)
class Evidence:
    """What is known of each candidate, which is the first axis. In scaled units."""

    errors: Array  # (candidate, fold): the mean square of the held-out residuals.
    offsets: Array  # (candidate, fold): their mean.
    answers: Array  # (candidate, probe)
    instability: Array  # The variance of those answers between members and folds.
    groups: NDArray[np.intp]  # Candidates of one group share their networks.
    reuse: int  # The source model as it is.
    anchor: int  # The source model in the view that fits best.
    unvisited: NDArray[np.bool_]  # The probes that lie far from all labels.
    drift: float  # The variance of the source's own mean residual, over as many rows.

    def _risks(self, rules: Rules, folds: NDArray[np.bool_]) -> Array:
        errors, offsets = (each[:, folds].mean(axis=1) for each in (self.errors, self.offsets))
        # An offset of a size that the source shows on its own data will pass, and is forgiven.
        passing = offsets.clip(*np.array([-2, 2]) * (rules.drift * self.drift) ** 0.5)
        errors = (errors - 2 * passing * offsets + passing**2).clip(min=1e-300)
        # A source that fits the labels nearly as well as any candidate does, or as it fits its own
        # data, is not changed where there are none.
        trust = rules.trust * min(max(errors.min(), self.drift) / errors[self.reuse], 1) ** 2
        moved = np.mean((self.answers - self.answers[self.reuse]) ** 2, axis=1)
        risks = errors.clip(min=trust * self.drift) + trust * moved
        # Far from the labels, the best guess is the source plus the offset that lasts.
        expected = self.answers[self.anchor] - (offsets - passing)[self.anchor]
        risks += rules.corner * np.mean(self.unvisited * (self.answers - expected) ** 2, axis=1)
        return risks * (1 + self.instability / risks) ** rules.instability

    def weigh(
        self, allowed: NDArray[np.bool_], rules: Rules, folds: NDArray[np.bool_]
    ) -> tuple[Array, float]:
        """The weights by these folds, and the part of their offset from the source that passes."""
        risks = np.nan_to_num(np.where(allowed, self._risks(rules, folds), np.inf), nan=np.inf)
        weights = allowed * (risks.min() / risks) ** rules.sharpness
        shares = np.bincount(self.groups, weights) / weights.sum()
        weights[shares[self.groups] < NEGLIGIBLE] = 0
        weights /= weights.sum()
        if not (drift := rules.drift * self.drift):
            return weights, 0.0
        offsets = self.offsets[:, folds].mean(axis=1)
        learnt = weights @ offsets - offsets[self.reuse]
        return weights, float(learnt * np.exp(-(learnt**2) / (2 * 3**2 * drift)))
