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
    """How one output fared on held-out rows, in its own units.

    Parameters
    ----------
    errors : dict of str to float
        The mean square error of each method. The first is the model, and the others are its rivals.
    rows : int
        The labelled rows that were scored.
    measured, predicted, half_width : ndarray of shape (row,)
        Up to 4,000 of the labels, with their held-out predictions and the band about those.
    choice : str
        What the model consists of.
    method_folds : dict of str to ndarray of shape (fold,)
        Each method's mean square error in each fold.
    sweep : Sweep, optional
        After an adaptation, the errors of Inubushi & Goto's Eq. 3 against its rate μ.
    places : ndarray of shape (row,), optional
        The row of each of `measured`, counted through the data.
    started_error : float, optional
        The mean square error after measured outputs, if the start makes a difference.
    influences : ndarray of shape (input,), optional
        The factor by which the error grows if an input is scrambled.
    dead_times : ndarray of shape (input,), optional
        The rows by which the model delays each input.
    drift : float
        The variance of errors that last too long for a short target to show.
    unvisited : float
        The share of the source's rows whose inputs lie far from the target's labels.

    Examples
    --------
    >>> from echoshift import TransferESN
    >>> u = np.random.default_rng(0).normal(size=200)
    >>> model = TransferESN().fit(u, 2 * u + 1)
    >>> list(model.validation_["y0"].errors)
    ['model', 'linear']
    """

    errors: dict[str, float]
    rows: int
    measured: Array
    predicted: Array
    half_width: Array
    choice: str
    method_folds: dict[str, Array] = field(default_factory=dict)
    sweep: Sweep | None = None
    places: Array | None = None
    started_error: float | None = None
    influences: Array | None = None
    dead_times: Array | None = None
    drift: float = 0.0
    unvisited: float = 0.0
