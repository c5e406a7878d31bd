"""Datasets whose every variable has a long name."""

from typing import Any

import xarray as xr


def labelled(**variables: tuple[str, Any, str]) -> xr.Dataset:
    """Each variable is (space-separated dimensions, values, long name)."""
    return xr.Dataset(
        {
            name: (dimensions.split(), values, {"long_name": long_name})
            for name, (dimensions, values, long_name) in variables.items()
        }
    )
