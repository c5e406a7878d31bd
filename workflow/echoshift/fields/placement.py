"""Where to put a few sensors, so that a field can be rebuilt from them."""

import numpy as np
import xarray as xr

from echoshift.fields.basis import Decomposition
from echoshift.fields.field import Field
from echoshift.fields.grid import surveyed
from echoshift.recordings.forms import Data
from echoshift.sensor.model import MOST_INPUTS

MODES = 100
NOISE = 1e-4  # Of the field's mean variance. No sensor is exact, so none goes where little moves.


def place_sensors(
    field: Data, count: int, time: str | None = None, runs: str | None = None, seed: int = 0
) -> dict[str, xr.DataArray]:
    """Return the coordinates of good places to measure a field, the most telling first.

    Each sensor goes where it most lowers the error of a linear estimate of the whole field, given
    those before it. It is taken to measure every variable at its place.

    Parameters
    ----------
    field : DataArray, Dataset or path
        Snapshots on one to three dimensions of space. Points without values are never chosen.
    count : int
        The number of sensors.
    time, runs : str, optional
        The dimensions of time and of independent runs, if they are not called time and member.
    seed : int
        Of the draw of snapshots from a long recording.

    Returns
    -------
    dict of DataArray, each of shape (sensor,)
        One for each dimension of space, so that `field.sel(places)` is what the sensors measure.

    Examples
    --------
    >>> bump = np.exp(-((np.arange(20.0) - 7) ** 2))
    >>> field = xr.DataArray(np.outer(np.sin(np.arange(50)), bump), dims=("time", "x"))
    >>> place_sensors(field, 1)["x"].values.tolist()
    [7]
    """
    grid, sample = surveyed(Field.of(field, time, runs), seed)
    first, variables = grid.variables[0], len(grid.variables)
    masks = grid.valid.reshape(variables, -1) if grid.is_collocated else grid.valid[:0, None]
    if not (most := min(int(masks.sum()) // variables, MOST_INPUTS)) or not first.dims:
        raise ValueError("all the variables must lie on the same points in space")
    if not (isinstance(count, int | np.integer) and 1 <= count <= most):
        raise ValueError(f"count must be a whole number from 1 to {most}, not {count}")
    modes = Decomposition.of(sample, max(MODES, 2 * count * variables))
    # The covariance of the values is F Fᵀ, and each sensor takes its own part out of F.
    factor, chosen = modes.modes * np.sqrt(modes.energies), list[int]()
    noise = modes.basis(len(modes.energies)).remainders + NOISE * modes.variances.mean()
    for _ in range(count):
        told = np.einsum("vi,vi->v", factor @ (factor.T @ factor), factor)
        gains = (told / (np.square(factor).sum(axis=1) + noise)).reshape(variables, -1).sum(axis=0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        for value in chosen[-1] + len(gains) * np.arange(variables):
            own = factor[value].copy()
            total = own @ own + noise[value]
            factor -= np.outer(factor @ own, own) / (total + np.sqrt(total * noise[value]))
    places = np.argwhere(masks[0].reshape(first.shape))[chosen]
    return {
        name: xr.DataArray(
            np.asarray(grid.axes[name].values)[own] if name in grid.axes else own, dims="sensor"
        )
        for name, own in zip(first.dims, places.T, strict=True)
    }
