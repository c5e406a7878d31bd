"""How one output fared on held-out rows."""

from dataclasses import dataclass, field

import numpy as np

from echoshift.esn.labels import Labels
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.sensor.band import Band


@dataclass(frozen=True, eq=False)
class Sweep:
    """The reservoirs' candidates, shaped (view, prior, rate, ...)."""

    views: list[str]
    priors: list[str]
    rates: Array
    fold_errors: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Validation:
    """In the user's units. The first method is the model itself, and the others are its rivals."""

    errors: dict[str, float]  # Mean squares, by method.
    rows: int
    measured: Array
    predicted: Array
    half_width: Array
    choice: str  # What has the most weight in the model.
    method_folds: dict[str, Array] = field(default_factory=dict)  # The mean square in each fold.
    sweep: Sweep | None = None
    passing_offset: float = 0.0  # In the measured rows, and left out of the model on purpose.
    unvisited: float = 0.0  # The share of the source's range that lies far from all labels.

    @classmethod
    def of(
        cls,
        labels: Labels,
        held_out: dict[str, Array],
        band: Band,
        inputs: Scaling,
        output: Scaling,
        choice: str,
    ) -> Validation:
        """From each method's scaled predictions, shaped (member, row)."""
        means = {method: each.mean(axis=0) for method, each in held_out.items()}
        model, scale = next(iter(held_out.values())), output.scale.item()
        return cls(
            {
                name: float(np.mean((each - labels.measured) ** 2)) * scale**2
                for name, each in means.items()
            },
            labels.count,
            output.undo(labels.measured),
            output.undo(model.mean(axis=0)),
            band.half_widths(model, inputs.undo(labels.inputs)) * scale,
            choice,
            {name: labels.fold_errors(each) * scale**2 for name, each in means.items()},
        )
