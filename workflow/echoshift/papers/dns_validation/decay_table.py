"""A published Taylor-Green decay: time, energy, dissipation rate and perhaps more, by position."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.recordings.cells import NUMBER, numbers


def read_decay(table: Path) -> xr.Dataset:
    try:
        lines = table.read_text("utf-8-sig", errors="replace").replace('"', "").splitlines()
        rows = [
            re.split(r"[\s;|]+" if re.search(r"\d[\s;|]", line) else r"[,\s]+", line.strip())
            for line in lines
        ]
        rows = [row[:3] for row in rows if NUMBER.fullmatch(row[0])]
        if min(map(len, rows), default=0) < 3:
            raise ValueError("it needs three columns: time, energy and dissipation rate")
        columns = pd.DataFrame(rows).rename_axis("row").items()
        time, energy, dissipation = (numbers(column, ".") for _, column in columns)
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
