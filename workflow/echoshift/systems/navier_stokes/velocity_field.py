"""A user's initial velocity field."""

from os import PathLike
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from echoshift.files.netcdf import is_netcdf

Initial = NDArray[np.floating] | str | PathLike[str] | None
"""Values shaped (3, x, y, z), a NetCDF file of them, or None for random eddies."""


def as_field(initial: Initial) -> NDArray[np.floating] | None:
    return read_field(Path(initial)) if isinstance(initial, str | PathLike) else initial


def read_field(path: Path) -> NDArray[np.float64]:
    """u, v and w, shaped (3, x, y, z). Names may be in either case, and axes in any order."""
    if not is_netcdf(path):
        raise ValueError(f"{path} is not a NetCDF file")
    field = xr.load_dataset(path, engine="netcdf4", decode_times=False).squeeze(drop=True)
    field = field.rename({name: str(name).lower() for name in {*field.variables, *field.dims}})
    for name in "uvw":
        if name not in field.data_vars:
            found = ", ".join(map(str, field.data_vars)) or "nothing"
            raise ValueError(f"{path} must hold u, v and w; it holds {found}")
        if set(field[name].dims) != set("xyz"):
            raise ValueError(f"{name} in {path} must be on (x, y, z), not {field[name].dims}")
    field = field.sortby([axis for axis in "xyz" if axis in field.coords])
    for axis in "xyz":
        points = field[axis].values.astype(float)
        gaps = np.diff(points)
        if not np.allclose(gaps, gaps.mean(), rtol=1e-3):
            raise ValueError(f"the {axis} values in {path} are not evenly spaced")
        if np.isclose(points[-1] - points[0], 2 * np.pi, rtol=1e-4):
            raise ValueError(f"{axis} in {path} includes both ends of the box: leave out the last")
        cells = points[0] / gaps.mean()
        if np.isclose(gaps.mean() * len(points), 2 * np.pi, rtol=1e-4) and abs(cells) > 1e-3:
            # The force is fixed in space, so the origin matters.
            if abs(cells - round(cells)) > 1e-3:
                raise ValueError(f"{axis} in {path} must have a grid point at 0, as the solver has")
            field = field.roll({axis: round(cells)})
    return np.array([field[name].transpose(*"xyz").values for name in "uvw"], dtype=np.float64)
