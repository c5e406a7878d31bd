"""Fields written to NetCDF a block of snapshots at a time."""

from collections.abc import Iterable
from pathlib import Path

import netCDF4
import numpy as np
import xarray as xr

from echoshift.files import netcdf, provenance
from echoshift.recordings.writing import band_columns

FLAG = "extrapolated"


def require_netcdf(path: Path) -> None:
    if path.suffix.lower() != ".nc":
        raise ValueError(f"a field is written as NetCDF, so {path} must end in .nc")


def with_band(value: xr.Dataset, low: xr.Dataset, high: xr.Dataset) -> xr.Dataset:
    """Return each variable with the edges of its band, as NAME_low and NAME_high."""
    meanings, found = band_columns(list(map(str, value))), value.copy()
    for end, edge in (("_low", low), ("_high", high)):
        for name, array in edge.items():
            attributes = {"long_name": meanings[f"{name}{end}"]}
            attributes |= {key: text for key, text in array.attrs.items() if key == "units"}
            found[f"{name}{end}"] = array.drop_attrs(deep=False).assign_attrs(attributes)
    return found


def write_field(path: Path, flags: xr.DataArray, along: str, blocks: Iterable[xr.Dataset]) -> None:
    """Write blocks that follow each other `along` the time. `flags` has all of their times."""
    with netcdf.writing(path) as partial:
        done = 0
        for block in blocks:
            if not done:
                frame = xr.Dataset(coords=block.drop_dims(along).coords)
                frame[FLAG] = flags.astype("i1").assign_attrs(long_name="1 where it is in doubt")
                frame.attrs = provenance.attributes() | {"format_version": netcdf.FORMAT_VERSION}
                frame.drop_encoding().to_netcdf(partial, engine="netcdf4")
            with netCDF4.Dataset(partial, "a") as file:
                rows = slice(done, done := done + block.sizes[along])
                for name, array in block.items():
                    dims = list(map(str, array.dims))
                    if name not in file.variables:
                        for each in set(dims) - set(file.dimensions):
                            file.createDimension(each, array.sizes[each])
                        created = file.createVariable(str(name), "f8", dims, fill_value=np.nan)
                        created.setncatts({"long_name": str(name)} | array.attrs)
                    place = tuple(rows if each == along else slice(None) for each in dims)
                    file[str(name)][place] = array.values
