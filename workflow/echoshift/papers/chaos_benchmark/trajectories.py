"""Trajectories of the ordinary differential equations in Gilpin's dysts package."""

import logging
import warnings
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.files.labelled import labelled
from echoshift.papers.chaos_benchmark.optional import required

log = logging.getLogger(__name__)
ROWS, ROWS_PER_PERIOD = 4000, 30
MOST_STEPS = 300_000  # Of the integrator. Only stiff or discontinuous equations need more.


def _trajectory(name: str) -> Array | None:
    steps = count()

    def budget(time: float, state: Array) -> float:
        if next(steps) > MOST_STEPS:
            raise TimeoutError
        return 1.0

    system = getattr(required("dysts.flows"), name)()
    # dysts' default, Radau, is far slower at the same tolerance of 1e-12. LSODA is for stiff ones.
    for method in ("DOP853", "LSODA"):
        try:
            with warnings.catch_warnings(action="ignore"):
                found = system.make_trajectory(
                    ROWS, pts_per_period=ROWS_PER_PERIOD, method=method, events=budget
                )
        except TimeoutError:
            found, steps = None, count()
        if found is not None and np.isfinite(found).all():
            return found
    log.warning("%s is left out: its integration does not finish.", name)
    return None


def trajectories(
    systems: Sequence[str], batch: int, batches: int, stored: Sequence[Path] = ()
) -> xr.Dataset:
    """Every `batches`th of the `systems`, or of all if none is named. Each is standardised.

    dysts integrates them, unless a `stored` .npz file has an array for each.
    """
    arrays = dict(np.load(stored[0])) if stored else {}
    known = arrays or required("dysts.systems").get_attractor_list("continuous_no_delay")
    if unknown := sorted(set(systems) - set(known)):
        source = stored[0] if stored else "dysts"
        raise ValueError(f"{source} has no system without delays called {', '.join(unknown)}")
    names = sorted(systems or known)[batch::batches]
    found = {name: arrays[name] if arrays else _trajectory(name) for name in names}
    return labelled(
        **{
            name: (
                f"time {name}_coordinate",
                Scaling.of(values).apply(values),
                "standardised state",
            )
            for name, values in found.items()
            if values is not None
        }
    )
