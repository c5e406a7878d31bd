"""Transfer for the soft sensor: a long source, and short labelled windows of a target.

ours     the source's model, adapted to the window
reuse    the source's model as it is
scratch  a model of the window alone
linear   the best linear model of the window alone

No model sees an output of a test, and all are scored on the same rows.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array
from echoshift.papers.benchmark import measured_pairs, simulated_pairs
from echoshift.papers.benchmark.linear import Linear, Recording, fit_linear
from echoshift.papers.benchmark.measures import Answer, judged, table, timed
from echoshift.papers.benchmark.pairs import Pair, Window, cut
from echoshift.sensor.estimator import SeriesESN
from echoshift.sensor.report import caveats, verdict

APPROACHES = ("ours", "reuse", "scratch", "linear")
Run = Callable[[Array], Answer]


def pair_of(name: str, folder: Path) -> Pair:
    """Return the pair's data. Only a measured pair needs the `folder`."""
    if name in simulated_pairs.PAIRS:
        return simulated_pairs.PAIRS[name]()
    return measured_pairs.PAIRS[name](folder)


def fitted(recordings: Sequence[Recording]) -> SeriesESN:
    inputs, outputs = map(list, zip(*recordings, strict=True))
    return SeriesESN(predict_warm_up=True).fit(inputs, outputs)


def answer(model: SeriesESN, inputs: Array, measured: Array | None = None) -> Answer:
    return Answer(model.predict(inputs, measured), *model.predict_band(inputs, measured))


def tested(run: Run, window: Window, lead: int) -> dict[str, float]:
    """Return the scores on all the window's tests together, without the first rows of each."""
    answers = [run(test.inputs) for test in window.tests]
    truth = np.vstack([cut(test, 0, lead=lead).outputs for test in window.tests])
    joined = Answer(*map(np.vstack, zip(*answers, strict=True)))
    return judged(joined, truth, np.nanmean(window.target.outputs, axis=0))


def _claims(model: SeriesESN) -> dict[str, float]:
    """Return what an adapted model's report says, to be set against the test."""
    outputs = model.validation_.values()
    return {
        "reported": float(np.sqrt(np.mean([each.errors["transfer"] for each in outputs]))),
        "warned": float(any(map(caveats, outputs))),
        "helps": float(any(verdict(each).startswith("Transfer helps") for each in outputs)),
    }


def score(name: str, folder: Path = Path(), approaches: Sequence[str] = APPROACHES) -> pd.DataFrame:
    """Return a row for each window and approach, with the RMSE as its error.

    The seconds are those of learning from the window, and for reuse those of the source's fit.
    """
    pair, rows = pair_of(name, folder), []
    source, source_seconds = timed(fitted, pair.source)
    learners: dict[str, Callable[[Recording], SeriesESN | Linear]] = {
        "ours": lambda target: source.adapt(*target),
        "reuse": lambda _: source,
        "scratch": lambda target: fitted([target]),
        "linear": lambda target: fit_linear([target], pair.lead, measured=False),
    }
    for trial, window in enumerate(pair.windows):
        for approach in approaches:
            model, seconds = timed(learners[approach], window.target)
            run = model.answer if isinstance(model, Linear) else partial(answer, model)
            labels = {"case": window.case, "trial": trial, "approach": approach}
            cost = {"seconds": source_seconds if approach == "reuse" else seconds}
            claims = _claims(model) if approach == "ours" and isinstance(model, SeriesESN) else {}
            rows.append(labels | tested(run, window, pair.lead) | cost | claims)
    return table(name, rows)
