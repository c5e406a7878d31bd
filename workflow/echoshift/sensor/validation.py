"""How one output fared on held-out rows."""

from dataclasses import dataclass, field

from echoshift.esn.readout import Array


@dataclass(frozen=True, eq=False)
class Sweep:
    """One family's errors against the transfer rate, shaped (view, prior, rate, ...)."""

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
    choice: str  # What the model consists of.
    method_folds: dict[str, Array] = field(default_factory=dict)  # The mean square in each fold.
    sweep: Sweep | None = None
    places: Array | None = None  # The row of each of `measured`, counted through the data.
    started_error: float | None = None  # After measured outputs, if the start makes a difference.
    influences: Array | None = None  # The factor on the error if an input is scrambled, or 1.
    dead_times: Array | None = None  # Of each input, in rows.
    drift: float = 0.0  # The variance of errors that last too long for a short target to show.
    unvisited: float = 0.0  # The share of the source's rows whose inputs are far from the labels.
