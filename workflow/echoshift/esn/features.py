"""What a readout sees: reservoir states, delayed inputs, its own delayed outputs, and a constant.

    z(t) = [u(t), …, u(t - p + 1), y(t - 1), …, y(t - q)]
    x(t) = the reservoir's state after reading z(t)
    y(t) = wᵀ [x(t), z(t), 1]

With no nodes this is a linear filter: FIR if q = 0, and otherwise ARX. With p = 1 and q = 0 it is a
plain echo state network. With q > 0 and no recurrent weights it is a NARX model on random features.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from echoshift.esn.readout import Array
from echoshift.esn.reservoir import Reservoir

BLOCK_VALUES = 2**18  # Features at a time: few enough for the cache.


def _delayed(values: Array, lags: range, rows: slice) -> list[Array]:
    """Before the first row, a signal rests at zero."""
    first = rows.start - lags.stop
    padded = np.vstack(
        [np.zeros((max(-first, 0), values.shape[1])), values[max(first, 0) : rows.stop]]
    )
    return [padded[lags.stop - lag : len(padded) - lag] for lag in lags]


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """`reservoir` reads z, and may have no nodes. Signals are scaled, and shaped (time, column)."""

    reservoir: Reservoir
    input_lags: int = 1  # p
    output_lags: int = 0  # q

    @classmethod
    def linear(
        cls, inputs: int, input_lags: int, outputs: int = 0, output_lags: int = 0
    ) -> FeatureMap:
        weights = np.zeros((0, inputs * input_lags + outputs * output_lags))
        return cls(
            Reservoir(sparse.csr_array((0, 0)), weights, np.zeros(0)), input_lags, output_lags
        )

    @property
    def nodes(self) -> int:
        return self.reservoir.size

    @property
    def width(self) -> int:
        return self.nodes + self.reservoir.input_weights.shape[1] + 1

    def driven(self, inputs: Array, outputs: Array, skip: int = 0) -> Iterator[tuple[slice, Array]]:
        """The features from row `skip` on, a block at a time, with `outputs` fed back.

        A row that would feed back a missing output has features that are NaN.
        """
        size, block, state = self.reservoir.size, max(BLOCK_VALUES // self.width, 512), None
        # Only recurrent weights and a leak carry anything over from earlier rows.
        remembers = size and (self.reservoir.leak < 1 or self.reservoir.recurrent.size)
        for start in range(0 if remembers else skip, len(inputs), block):
            rows = slice(start, min(start + block, len(inputs)))
            features = np.empty((rows.stop - start, self.width))
            parts = _delayed(inputs, range(self.input_lags), rows)
            parts += (
                _delayed(outputs, range(1, self.output_lags + 1), rows) if self.output_lags else []
            )
            np.concatenate(parts, axis=1, out=features[:, size:-1])
            features[:, -1] = 1
            if size:
                features[:, :size] = self.reservoir.drive(
                    np.nan_to_num(features[:, size:-1]), state
                )
                state = features[-1, :size]
            if rows.stop > skip:
                yield slice(max(start, skip), rows.stop), features[max(skip - start, 0) :]
