"""Where a forecast leaves what the data have shown, and where it breaks down.

Each row is judged by the history and the rows up to it, so no verdict depends on later steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.esn.scaling import FAMILIAR
from echoshift.esn.segments import Segment
from echoshift.models.committee import Model
from echoshift.models.coordinates import Coordinates
from echoshift.tasks.forecasts import MARGIN

Flags = NDArray[np.bool_]
LINEAR_MARGIN = 1000  # Widths of the data's range. A linear model holds beyond it, or is unstable.


def _excess(values: Array, extremes: Array) -> Array:
    """Return how far any column has lain outside its extremes so far, in widths of that range."""
    (low, high), width = extremes, np.ptp(extremes, axis=0)
    outside = np.fmax(low - values, values - high) / np.where(width > 0, width, 1)
    return np.maximum.accumulate(np.fmax.reduce(outside, axis=-1, initial=0), axis=-1)


class Window(NamedTuple):
    """What a model is given for some runs, each shaped (run, time, column).

    The outputs are NaN in the last `steps` rows, and in any gap after the model's memory.
    """

    inputs: Array
    outputs: Array
    steps: int

    def repeated(self, count: int) -> Window:
        inputs, outputs = (np.repeat(each, count, axis=0) for each in self[:2])
        return Window(inputs, outputs, self.steps)


class Guard(NamedTuple):
    """What the data have shown, in a model's coordinates."""

    extremes: Segment  # The least and the greatest of each input and output.
    mean: Array  # Of each output.

    @classmethod
    def of(cls, segments: list[Segment]) -> Guard:
        parts = list(map(np.vstack, zip(*segments, strict=True)))
        extremes = Segment(*(np.array([part.min(axis=0), part.max(axis=0)]) for part in parts))
        return cls(extremes, parts[1].mean(axis=0))

    @property
    def bounds(self) -> Array:
        """A running model is held within these, far beyond any breakdown, to keep it finite."""
        low, high = self.extremes.outputs
        reach = LINEAR_MARGIN**2 * (high - low + 1)
        return np.array([low - reach, high + reach])

    def sound(self, model: Model, coordinates: Coordinates, window: Window, found: Array) -> Flags:
        """Return which of the window's steps come before any breakdown, shaped (run, step).

        The plausible range takes in the history, and widens with larger inputs and with a trend.
        """
        (low, high), past = self.extremes.outputs, window.outputs[:, : -window.steps]
        stretch = (high - low) * _excess(window.inputs, self.extremes.inputs)[..., None]
        stretch = stretch[:, -found.shape[1] :]
        if coordinates.slopes.any():
            leads = np.arange(1, found.shape[1] + 1)[:, None]
            stretch = stretch + leads * abs(coordinates.slopes) / coordinates.outputs.scale
        low = np.minimum(low - stretch, np.fmin.reduce(past, axis=1, keepdims=True))
        high = np.maximum(high + stretch, np.fmax.reduce(past, axis=1, keepdims=True))
        margin = (MARGIN if model.nodes else LINEAR_MARGIN) * (high - low) + 1e-9
        inside = ((low - margin < found) & (found < high + margin)).all(axis=-1)
        return np.logical_and.accumulate(inside, axis=1)[:, -window.steps :]

    def forecast(
        self, model: Model, coordinates: Coordinates, window: Window
    ) -> tuple[Array, Flags]:
        """Return the steps, and which are the model's own. The others are the data's mean."""
        found = model.forecast(coordinates, self.bounds, window.inputs, window.outputs)
        sound = self.sound(model, coordinates, window, found)
        return np.where(sound[..., None], found[:, -window.steps :], self.mean), sound

    def strangeness(self, window: Window) -> Array:
        """Return how far the history or the inputs have lain outside the data, at each step."""
        excesses = map(_excess, window[:2], self.extremes[:2])
        return np.maximum(*excesses)[:, -window.steps :]

    def familiar(self, window: Window, found: Array) -> Flags:
        """Return the steps up to which the history, the inputs and the forecast are familiar."""
        excess = np.maximum(self.strangeness(window), _excess(found, self.extremes.outputs))
        return excess <= FAMILIAR
