"""Blocked cross-validation: folds are contiguous, since neighbouring samples are correlated."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array, Block, Regression

Rows = NDArray[np.intp]


def fold_of(samples: Rows, edges: Rows) -> Rows:
    """Fold k holds the samples from `edges[k]` up to `edges[k + 1]`."""
    return np.searchsorted(edges, samples, side="right") - 1


@dataclass(frozen=True)
class Folds:
    """One regression for each fold, and the states of a few samples to validate on."""

    parts: list[Regression]
    kept: Array

    @classmethod
    def of(cls, blocks: Iterable[tuple[Array, Block]], edges: Rows, keep: Rows) -> Folds:
        """From consecutive blocks of (states, samples). `keep` lists sample numbers in order."""
        parts: dict[int, Regression] = {}
        kept, done = [], 0
        for states, (features, targets) in blocks:
            for fold, (start, stop) in enumerate(pairwise((edges - done).clip(0, len(states)))):
                if start < stop:
                    block = features[start:stop], targets[start:stop]
                    parts[fold] = Regression.of([block], parts.get(fold))
            kept.append(states[keep[(done <= keep) & (keep < done + len(states))] - done])
            done += len(states)
        return cls(list(parts.values()), np.vstack(kept))

    def without(self, fold: int) -> Regression:
        return Regression.pooled([*self.parts[:fold], *self.parts[fold + 1 :]])

    def whole(self) -> Regression:
        return Regression.pooled(self.parts)
