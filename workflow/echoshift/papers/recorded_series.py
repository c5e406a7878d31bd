"""A user's file as a series of the workflow, in the form that a simulated one has."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.fields.field import Field
from echoshift.fields.grid import surveyed
from echoshift.fields.names import expanded, has_field
from echoshift.fields.opening import opened
from echoshift.files.labelled import labelled
from echoshift.messages import notes
from echoshift.recordings.cleaning import Missing, cleaned
from echoshift.recordings.columns import Column
from echoshift.recordings.options import Reading, split_options
from echoshift.recordings.reading import read_whole
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import on_grid

Entry = dict[str, Any]
OWN_KEYS = "file", "state", "lyapunov_exponent", "missing", "variables", *Reading._fields
"""Any other key of a series' entry is its system, or a constant of that system's equations."""


def _columns(file: Path, names: list[str], how: Reading, missing: Missing) -> list[Recording]:
    """Return each run, with a column for each name or for each point of a field."""
    if not has_field(file, names, how):
        return cleaned(read_whole([file], list(map(Column.of, names)), how), missing)
    field = Field.of(opened(file, names, how.time), how.time, how.runs, missing)
    grid = surveyed(field, seed=0)[0]
    scales = grid.scales[grid.owners]
    return [run.holding(scales * np.vstack(list(grid.blocks(run)))) for run in grid.runs(field)]


def _evenly(file: Path, runs: list[Recording]) -> tuple[Array, float]:
    """Return values shaped (member, time, column), and their interval."""
    sampling = Sampling.of(runs)
    grids = [on_grid(each, sampling)[1] for each in runs]
    if (rows := min(map(len, grids))) < max(map(len, grids)):
        notes.warning("%s: its runs differ in length, so each is cut to %d rows.", file, rows)
    if np.isnan(values := np.array([each[:rows] for each in grids])).any():
        raise ValueError(f"{file} has gaps that are too long to bridge: give its parts as runs")
    return values, float(f"{sampling.interval:.6g}")


def read_series(name: str, entry: Entry) -> xr.Dataset:
    """Return the entry's `variables` on (member, time), and its `state` with components too."""
    file, missing, parts = Path(entry["file"]), entry.get("missing"), {}
    if not file.exists():
        raise ValueError(f"there is no file {file}")
    how, interval = split_options(entry, missing)[0], entry.get("interval", 1)
    (state,) = expanded(file, how, np.atleast_1d(entry.get("state", [])).tolist())
    for names in filter(None, (entry["variables"], state)):
        runs = _columns(file, names, how, missing)
        values, own = _evenly(file, runs)
        interval = own if runs[0].clock and not runs[0].clock.counts else interval
        if names is state:
            parts["state"] = "member time component", values, "state"
        elif values.shape[-1] != len(names):
            raise ValueError(f"the μ-sweep needs series, but {', '.join(names)} lie in space")
        else:
            parts |= {n: ("member time", values[..., k], n) for k, n in enumerate(names)}
    if not parts:
        raise ValueError("no experiment uses it, and it names no `state`")
    members, rows = values.shape[:2]
    constants = {k: v for k, v in entry.items() if k not in (*OWN_KEYS, "system")}
    exponent = entry.get("lyapunov_exponent", np.nan)
    return labelled(
        member=("member", np.arange(members), "independent run"),
        time=("time", np.round(np.arange(rows) * interval, 12), "time"),
        **parts,
    ).assign_attrs(
        system=entry.get("system", name),
        constants=json.dumps(constants | {"interval": interval} if "system" in entry else {}),
        inferred=int("system" not in entry),
        interval=interval,
        lyapunov_exponent=exponent,
        lyapunov_error=0.0,
        chaotic=int(exponent > 0),
    )


def measured(name: str, entry: Entry) -> Entry:
    """Return the entry with the size of its recording, which the config's checks need."""
    found = read_series(name, entry)
    interval, sizes = found.attrs["interval"], found.sizes
    duration = round((sizes["time"] - 1) * interval, 12)
    size = {"interval": interval, "duration": duration, "members": sizes["member"]}
    return {"system": "recorded"} | entry | size | {"points": sizes.get("component", 1)}
