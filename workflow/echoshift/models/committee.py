"""Several models that answer together."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.models.analogues import Analogues
from echoshift.models.feedback import Feedback
from echoshift.models.flow import Flow
from echoshift.models.state_space import StateSpace

Model = Feedback | StateSpace | Analogues | Flow
"""Each has `forecast`, which takes `outputs` that are NaN where they are to be forecast, after
`memory` complete rows, and `inputs` for all rows. Both are shaped (start, time, column)."""


class Committee(NamedTuple):
    """Each member is a weighted sum of the models. Their disagreement widens a sensor's band."""

    models: Sequence[Model]
    gains: Array  # (member, model, output)

    @classmethod
    def of(cls, draws: Sequence[Model], members: int, outputs: int) -> Committee:
        """Give each member one of the random draws. With fewer draws, each serves several."""
        serves = np.arange(members)[:, None] % len(draws) == np.arange(len(draws))
        return cls(list(draws), np.repeat(serves[..., None], outputs, axis=2).astype(float))

    @classmethod
    def mixed(cls, parts: Iterable[Committee], weights: Array) -> Committee:
        """Add committees with weights shaped (committee, member, output), without idle models."""
        parts = list(parts)
        models = [model for part in parts for model in part.models]
        pairs = zip(parts, weights, strict=True)
        gains = np.hstack([part.gains * own[:, None] for part, own in pairs])
        used = gains.any(axis=(0, 2))
        return cls(list(compress(models, used)), gains.compress(used, axis=1))

    def first_draw(self) -> Committee:
        """Return a committee of the first model alone, which is quicker to run."""
        return Committee.of(self.models[:1], len(self.gains), self.gains.shape[2])
