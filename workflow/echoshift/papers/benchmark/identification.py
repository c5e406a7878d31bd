"""System identification: the soft sensor learns a system from one recording, and runs freely.

The protocol is that of nonlinearbenchmark.org. A model may read the first outputs of a test to set
its state, and the error is the RMSE on all later rows.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array
from echoshift.papers.benchmark.linear import Recording, constant, fit_linear
from echoshift.papers.benchmark.measures import Answer, judged, mean_rmse, table, timed
from echoshift.sensor.estimator import SeriesESN

Run = Callable[[Array, Array], Answer]
"""Answers for a test's inputs, given its outputs with NaN after the first rows."""


class System(NamedTuple):
    """A set's data. With `relative`, each output's error is divided by its deviation."""

    training: Recording
    tests: dict[str, Recording]
    lead: int = 50
    relative: bool = False


def _stored(name: str, folder: Path, lead: int = 50, relative: bool = False) -> System:
    with np.load(folder / f"identification/{name}.npz") as file:
        training, test = (
            Recording(file[f"u_{part}"].astype(float), file[f"y_{part}"].astype(float))
            for part in ("train", "test")
        )
    return System(training, {"": test}, lead, relative)


def _silverbox(folder: Path) -> System:
    with np.load(folder / "silverbox.npz") as file:
        volts, millivolts = (
            file["u"].astype(float)[:, None],
            1000 * file["y"].astype(float)[:, None],
        )
    training, multisine, arrow = (
        Recording(volts[start:end], millivolts[start:end])
        for start, end in ((40_650, 105_712), (105_712, 127_400), (100, 40_575))
    )
    return System(training, {"multisine": multisine, "arrow": arrow})


def _tanks(folder: Path) -> System:
    data = pd.read_csv(folder / "cascaded-tanks.csv")
    training, test = (
        Recording(data[[f"u{part}"]].to_numpy(), data[[f"y{part}"]].to_numpy())
        for part in ("Est", "Val")
    )
    return System(training, {"": test})


SETS: dict[str, Callable[[Path], System]] = {
    "wiener_hammerstein": partial(_stored, "wiener-hammerstein"),
    "emps": partial(_stored, "emps", lead=20),
    "silverbox": _silverbox,
    "tanks": _tanks,
    "ced": partial(_stored, "ced"),
    "robot_arm": partial(_stored, "robot-arm"),
    "ball_and_beam": partial(_stored, "ballbeam"),
    "cstr": partial(_stored, "cstr", relative=True),
    "steam_generator": partial(_stored, "steam-generator", relative=True),
    "winding": partial(_stored, "winding", relative=True),
    "ph": partial(_stored, "ph", relative=True),
}


def _ours(system: System) -> Run:
    model = SeriesESN().fit(*system.training)
    return lambda inputs, measured: Answer(
        model.predict(inputs, measured=measured), *model.predict_band(inputs, measured=measured)
    )


def _linear(system: System) -> Run:
    return fit_linear([system.training], system.lead, measured=True).answer


def _constant(system: System) -> Run:
    return lambda inputs, _: constant(system.training.outputs, len(inputs))


APPROACHES = {"ours": _ours, "linear": _linear, "constant": _constant}


def tested(run: Run, system: System, test: Recording) -> dict[str, float]:
    """Return the scores of a free run that is shown only the test's first outputs."""
    shown = np.arange(len(test.outputs))[:, None] < system.lead
    answer = run(test.inputs, np.where(shown, test.outputs, np.nan))
    truth = np.where(shown, np.nan, test.outputs)
    scale = np.nanstd(truth, axis=0) if system.relative else 1.0
    return judged(answer, truth, system.training.outputs.mean(axis=0), mean_rmse, scale)


def score(name: str, folder: Path, approaches: Sequence[str] = tuple(APPROACHES)) -> pd.DataFrame:
    """Return a row for each test of the set and each approach. Its seconds are the fit's."""
    system, rows = SETS[name](folder), []
    for approach in approaches:
        run, seconds = timed(APPROACHES[approach], system)
        for case, test in system.tests.items():
            labels = {"case": case, "trial": 0, "approach": approach}
            rows.append(labels | tested(run, system, test) | {"seconds": seconds})
    return table(name, rows)
