"""The search of Lesjak & Doan's supplement (section 2.1), and a wider one."""

import hashlib
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.tuning import Axis, Point, maximise
from echoshift.files.journal import remembered
from echoshift.files.labelled import labelled
from echoshift.forecast.network import ForecastSettings
from echoshift.papers.lesjak_doan.inferred import setup_of
from echoshift.papers.lesjak_doan.protocol import horizon_variables

# The order is the supplement's. It gives no ranges, so these are ours; they cover its tables.
PAPER_START = {"input_scale": 0.5, "spectral_radius": 0.5, "degree": 3, "leak": 1, "ridge": 1e-4}
PAPER_AXES = (
    Axis("input_scale", (0.05, 0.1, 0.25, 0.5, 1.0), step=1.5, logarithmic=True),
    Axis("spectral_radius", (0.1, 0.3, 0.5, 0.7, 0.9), step=0.1),
    Axis("degree", (2, 3, 4, 5), step=0.5, lowest=1),
    Axis("leak", (0.4, 0.6, 0.8, 1.0), step=0.1, lowest=0.05, highest=1),
    Axis("ridge", (1e-5, 1e-4, 1e-3, 1e-2), step=3, logarithmic=True, lowest=1e-5),
)
WIDE_AXES = (
    Axis("bias_scale", (0, 0.5, 1.0), step=0.25),
    Axis("ridge", (1e-13, 1e-11, 1e-9, 1e-7, 1e-5), step=10, logarithmic=True),
    Axis("direct", (0, 1)),
    Axis("inputs_per_node", (1, 2, 6)),
    Axis("spectral_radius", (0.01, 0.1, 0.3, 0.6), step=1.7, logarithmic=True),
    Axis("input_scale", (0.03, 0.1, 0.3), step=1.7, logarithmic=True),
    Axis("leak", (1.0,)),
    Axis("noise", (0, 1e-5, 1e-3)),
)
# A point scores its worst over this many reservoirs. With a small ridge, settings that suit one
# reservoir can make most others unstable.
DRAWS = {"paper": 1, "wide": 4}


def search(
    series: xr.Dataset,
    protocol: dict[str, Any],
    model: str,
    modes: int,
    hyperparameters: dict[str, Any],
    kind: str,
    size: int,
    steps: int,
    seed: int,
    realizations: int,
    journal: str,
) -> xr.Dataset:
    """Maximise the mean horizon over the validation starts, then test what was found.

    The `paper` search starts afresh, and the `wide` one from the published settings. Both use
    reservoirs of their own, which are not among those tested.
    """
    setup = setup_of(series, protocol)
    parts, starts = setup.hybrid_parts(model, modes), setup.validation

    def validate(trial: tuple[Point, int]) -> float:
        point, draw = trial
        network = setup.train(parts, point | {"size": size}, (seed, realizations + draw))
        return float(setup.score(partial(setup.forecasts, network, starts), starts)[0].mean())

    recall = remembered(Path(journal), hashlib.sha256(setup.values.tobytes()).hexdigest(), validate)
    trace: list[tuple[Point, float]] = []

    def score(point: Point) -> float:
        best, worst = max((value for _, value in trace), default=0), np.inf
        for draw in range(DRAWS[kind]):
            if (worst := min(worst, recall((point, draw)))) <= best:
                break  # It has lost already.
        trace.append((point, worst))
        return worst

    defaults = {name: value for name, value in asdict(ForecastSettings()).items() if name != "size"}
    if kind == "paper":
        found = maximise(score, defaults | PAPER_START, PAPER_AXES, steps)
    else:
        found = maximise(score, defaults | hyperparameters, WIDE_AXES, steps, sweeps=2)
    choices = {"published": defaults | hyperparameters, "found": found}
    scores = [
        [
            setup.test_horizons(setup.train(parts, point | {"size": size}, (seed, realization)))
            for realization in range(realizations)
        ]
        for point in choices.values()
    ]
    values = np.array([list(point.values()) for point in choices.values()], float)
    tried = np.array([list(point.values()) for point, _ in trace], float)
    return labelled(
        setting=("setting", list(found), "hyperparameter"),
        choice=("choice", list(choices), "the supplement's settings, or those found"),
        values=("choice setting", values, "value of the hyperparameter"),
        tried=("trial setting", tried, "the values of each trial, in order"),
        validation=(
            "trial",
            [value for _, value in trace],
            "mean horizon of the validation starts",
        ),
        **horizon_variables("choice realization start", scores),
    ).assign_attrs(system=series.attrs["system"], model=model, modes=modes, kind=kind, size=size)
