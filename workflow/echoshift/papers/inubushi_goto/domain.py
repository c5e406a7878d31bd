"""The inputs and the output of a series, prepared as Inubushi & Goto do."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array, Block
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling, is_constant
from echoshift.esn.storage import unpack
from echoshift.papers.inubushi_goto.spans import Span, Split, split

Names = str | list[str]


def standardised(series: xr.Dataset, name: str) -> Array:
    """A variable, shaped (member, time, 1), with zero mean and unit variance over the whole series.

    For a target's output this is knowledge that the paper has and a real user lacks.
    """
    timed = [str(key) for key, array in series.items() if set(array.dims) == {"member", "time"}]
    if name not in timed:
        raise ValueError(f"the series has no variable {name!r}; it has {', '.join(timed)}")
    values = series[name].transpose("member", "time").values[..., None]
    if not np.isfinite(values).all():
        raise ValueError(f"{name} has missing or infinite values")
    pooled = values.reshape(-1, 1)
    if is_constant(pooled, tolerance=1e-6):  # Spiralling into a fixed point never quite ends.
        raise ValueError(
            f"{name} is constant, so there is nothing to learn: is the system chaotic?"
        )
    return Scaling.of(pooled).apply(values)


class Domain:
    def __init__(self, series: xr.Dataset, input: Names, output: str) -> None:
        self.inputs = np.concatenate([standardised(series, n) for n in np.atleast_1d(input)], -1)
        self.outputs, self.interval = standardised(series, output), float(series.attrs["interval"])

    def reservoirs(self, drawn: xr.Dataset) -> list[Reservoir]:
        """The paper's one input has the same weight at every node. Several get random multiples."""
        found, count = unpack(drawn), self.inputs.shape[-1]
        for index, reservoir in enumerate(found if count > 1 else []):
            random = np.random.default_rng([drawn.attrs["seed"], index, count])
            mixing = random.standard_normal((reservoir.size, count)) / np.sqrt(count)
            found[index] = replace(reservoir, input_weights=reservoir.input_weights * mixing)
        return found

    def split(self, washout: float, length: float, window: float = 0, samples: int = 0) -> Split:
        members, rows, _ = self.inputs.shape
        return split(members, rows, self.interval, washout, length, window, samples)

    def blocks(self, reservoir: Reservoir, spans: Iterable[Span]) -> Iterator[Block]:
        """States and outputs. A state has just read the input of its own row."""
        for member, start, stop in spans:
            for rows, states in reservoir.stream(self.inputs[member, :stop], skip=start):
                yield states, self.outputs[member, rows]

    def each(self, reservoir: Reservoir, spans: Iterable[Span]) -> Iterator[Block]:
        """One block for each span, given in order, without driving any row twice."""
        current, row, state = None, 0, None
        for member, start, stop in spans:
            if member != current:
                current, row, state = member, 0, None
            driven = reservoir.stream(self.inputs[member, row:stop], start - row, state)
            states = np.concatenate([block for _, block in driven])
            row, state = stop, states[-1]
            yield states, self.outputs[member, start:stop]
