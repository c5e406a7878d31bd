"""A published Taylor-Green decay: time, energy, dissipation rate and perhaps more, by position."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.recordings.cells import numbers
from echoshift.recordings.table import Table


def read_decay(table: Path) -> xr.Dataset:
    try:
        text = Table.open(table)
        if len(text.names) < 3:
            raise ValueError("it needs three columns: time, energy and dissipation rate")
        rows = pd.concat(text.chunks()).dropna(how="all")
        time, energy, dissipation = (numbers(rows[column], text.separator) for column in range(3))
        if not (np.isfinite([time, energy, dissipation]).all() and (np.diff(time) > 0).all()):
            raise ValueError("its first column must be a rising time, and no value may be missing")
        if not (time[0] == 0 and np.isclose(energy[0], 0.125)):
            raise ValueError("its first row must be t = 0 and K = 0.125, in that order")
        if not (dissipation < energy[0] / 2).all():
            raise ValueError("its third column must be the dissipation rate, not the enstrophy")
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None
    return xr.Dataset(
        {
            "energy": ("time", energy, {"long_name": "kinetic energy K"}),
            "dissipation": ("time", dissipation, {"long_name": "energy dissipation rate ε"}),
        },
        coords={"time": ("time", time, {"long_name": "time"})},
    )
